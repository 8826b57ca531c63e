package kafka

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// probe tells a quiet topic from one that is out of reach, which a poll does not.
func (c *Consumer) probe(ctx context.Context, client *kgo.Client) error {
	ctx, cancel := context.WithTimeout(ctx, quietSpell)
	defer cancel()
	_, err := findTopic(ctx, client, c.Status().Topic)
	return err
}

// Probe returns how many partitions the topic has. It joins no group, and creates nothing.
func (c Config) Probe(ctx context.Context) (partitions int, err error) {
	options, err := c.connection()
	if err != nil {
		return 0, err
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return 0, err
	}
	defer client.Close()
	return findTopic(ctx, client, c.Topic)
}

func findTopic(ctx context.Context, client *kgo.Client, name string) (partitions int, err error) {
	if err := client.Ping(ctx); err != nil {
		return 0, fmt.Errorf("reach the brokers: %w", err)
	}
	request, topic := kmsg.NewPtrMetadataRequest(), kmsg.NewMetadataRequestTopic()
	topic.Topic = &name
	request.Topics = append(request.Topics, topic)
	answer, err := request.RequestWith(ctx, client)
	if err == nil && len(answer.Topics) > 0 {
		partitions, err = len(answer.Topics[0].Partitions), kerr.ErrorForCode(answer.Topics[0].ErrorCode)
	}
	if err != nil {
		return 0, fmt.Errorf("find the topic %s: %w", name, err)
	}
	return partitions, nil
}
