// Package kafka reads a topic as a member of a consumer group, and commits an
// offset only once a handler has made its records durable.
//
// Records therefore arrive at least once. What they mean, and making a second
// delivery harmless, is the handler's business.
package kafka

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// MaxBatch is the most records that a handler is given at once.
	MaxBatch = 20_000
	// sessionTimeout is how long the partitions of a killed server go unread.
	sessionTimeout = 10 * time.Second
	// quietSpell without a record is when the consumer checks that the brokers and the topic are there.
	quietSpell    = 2 * time.Second
	commitTimeout = 10 * time.Second
	firstPause    = 100 * time.Millisecond
	longestPause  = 5 * time.Second
)

// Record is one message of the topic.
type Record struct {
	Partition  int32
	Offset     int64
	Time       time.Time // its timestamp, which is the same at every delivery
	Key, Value []byte
}

// Handler makes records durable. Those of one partition are in order. After an
// error it is given the same records again, until it succeeds.
type Handler func(ctx context.Context, records []Record) error

// Status is how a consumer is doing.
type Status struct {
	Topic   string `json:"topic" doc:"The topic that is read."`
	Group   string `json:"group" doc:"The consumer group."`
	Records uint64 `json:"records" doc:"Records handled since this server started."`
	Behind  int64  `json:"behind" doc:"Records that wait in this server's partitions, as of its last fetch."`
	Error   string `json:"error,omitempty" doc:"What keeps it from reading now. It keeps trying."`
}

// Consumer reads one topic.
type Consumer struct {
	options []kgo.Opt
	handle  Handler
	log     *slog.Logger

	mu     sync.Mutex
	status Status
	behind map[int32]int64
}

// New returns a Consumer that has not yet connected. It joins group unless the config names one.
func New(config Config, group string, handle Handler, log *slog.Logger) (*Consumer, error) {
	config.Group = cmp.Or(config.Group, group)
	options, err := config.options()
	if err != nil {
		return nil, fmt.Errorf("kafka topic %s: %w", config.Topic, err)
	}
	c := &Consumer{handle: handle, log: log, status: Status{Topic: config.Topic, Group: config.Group}, behind: map[int32]int64{}}
	c.options = options
	c.options = append(c.options, kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(), kgo.OnPartitionsRevoked(c.forget), kgo.OnPartitionsLost(c.forget),
		kgo.SessionTimeout(sessionTimeout), kgo.HeartbeatInterval(sessionTimeout/5))
	return c, nil
}

// Run reads until ctx ends, through any failure.
func (c *Consumer) Run(ctx context.Context) {
	client, err := kgo.NewClient(c.options...)
	if c.report(ctx, err); err != nil {
		return
	}
	defer func() {
		client.AllowRebalance()
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), quietSpell)
		defer cancel()
		_ = client.LeaveGroupContext(leaving) // failing that, the session times out
		client.Close()
	}()
	for ctx.Err() == nil {
		c.report(ctx, c.poll(ctx, client))
		client.AllowRebalance()
	}
}

func (c *Consumer) poll(ctx context.Context, client *kgo.Client) error {
	waiting, cancel := context.WithTimeout(ctx, quietSpell)
	defer cancel()
	fetches := client.PollRecords(waiting, MaxBatch)
	records := make([]Record, 0, fetches.NumRecords())
	fetches.EachRecord(func(r *kgo.Record) {
		records = append(records, Record{Partition: r.Partition, Offset: r.Offset, Time: r.Timestamp, Key: r.Key, Value: r.Value})
	})
	if len(records) == 0 && waiting.Err() != nil {
		return c.probe(ctx, client)
	}
	if len(records) == 0 {
		return fetches.Err()
	}
	c.count(fetches, 0)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := c.handle(ctx, records)
		if err == nil {
			break
		}
		c.report(ctx, err)
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
	// What has been handled is committed even as the server stops.
	committing, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	err := client.CommitRecords(committing, fetches.Records()...)
	c.count(fetches, len(records))
	if err != nil {
		return fmt.Errorf("commit offsets: %w", err)
	}
	return fetches.Err()
}

// count notes what is left of each partition, before or after the records were handled.
func (c *Consumer) count(fetches kgo.Fetches, handled int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status.Records += uint64(handled)
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if len(p.Records) == 0 {
			return
		}
		next := p.Records[0].Offset
		if handled > 0 {
			next = p.Records[len(p.Records)-1].Offset + 1
		}
		c.behind[p.Partition] = max(0, p.HighWatermark-next)
	})
}

func (c *Consumer) forget(_ context.Context, _ *kgo.Client, taken map[string][]int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, partition := range taken[c.status.Topic] {
		delete(c.behind, partition)
	}
}

// report logs a failure once, however long it lasts.
func (c *Consumer) report(ctx context.Context, err error) {
	problem := ""
	if err != nil {
		problem = err.Error()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if problem != "" && c.status.Error == "" && ctx.Err() == nil {
		c.log.Warn("cannot read from Kafka; trying again", "topic", c.status.Topic, "error", err)
	}
	c.status.Error = problem
}

// Status returns how the consumer is doing.
func (c *Consumer) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	status := c.status
	for _, records := range c.behind {
		status.Behind += records
	}
	return status
}
