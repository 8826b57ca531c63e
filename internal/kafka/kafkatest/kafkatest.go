// Package kafkatest gives tests a broker on loopback that speaks Kafka's protocol.
package kafkatest

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/assort-dev/assort/internal/kafka"
)

// Partitions is how many a Topic has.
const Partitions = 3

// Topic is a topic of a broker that stops when the test ends.
type Topic struct {
	Config   kafka.Config
	producer *kgo.Client
}

// Start makes a broker with one topic.
func Start(t testing.TB, topic string) *Topic {
	t.Helper()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(Partitions, topic))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	producer, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic(topic), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(producer.Close)
	return &Topic{kafka.Config{Brokers: cluster.ListenAddrs(), Topic: topic}, producer}
}

// Send adds records to the partitions that they name, dated now unless they have a Time.
func (topic *Topic) Send(t testing.TB, records ...kafka.Record) {
	t.Helper()
	sent := make([]*kgo.Record, len(records))
	for i, r := range records {
		sent[i] = &kgo.Record{Partition: r.Partition, Timestamp: r.Time, Key: r.Key, Value: r.Value}
	}
	if err := topic.producer.ProduceSync(t.Context(), sent...).FirstErr(); err != nil {
		t.Fatal(err)
	}
}
