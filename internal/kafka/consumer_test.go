package kafka_test

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/assort-dev/assort/internal/kafka"
	"github.com/assort-dev/assort/internal/kafka/kafkatest"
)

func run(t *testing.T, config kafka.Config, handle kafka.Handler) (c *kafka.Consumer, stop func()) {
	t.Helper()
	c, err := kafka.New(config, "group", handle, slog.New(slog.DiscardHandler))
	if err = errors.Join(err, config.Validate()); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { c.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return c, stop
}

func await(t *testing.T, c *kafka.Consumer, reached func(kafka.Status) bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !reached(c.Status()); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the consumer stays at %+v", c.Status())
		}
	}
}

func TestAnOffsetIsCommittedOnlyOnceItsRecordsAreHandled(t *testing.T) {
	t.Parallel()
	topic := kafkatest.Start(t, "t")
	var full atomic.Bool
	var handled []string
	handle := func(_ context.Context, records []kafka.Record) error {
		if full.Load() {
			return errors.New("the disk is full")
		}
		for _, r := range records {
			handled = append(handled, string(r.Value))
		}
		return nil
	}
	c, stop := run(t, topic.Config, handle)
	topic.Send(t, kafka.Record{Value: []byte("a")})
	await(t, c, func(s kafka.Status) bool { return s.Records == 1 })
	full.Store(true)
	topic.Send(t, kafka.Record{Value: []byte("b")})
	await(t, c, func(s kafka.Status) bool { return s.Error == "the disk is full" && s.Behind == 1 })
	stop()

	c, stop = run(t, topic.Config, handle)
	await(t, c, func(s kafka.Status) bool { return s.Error == "the disk is full" })
	full.Store(false)
	await(t, c, func(s kafka.Status) bool { return s.Records > 0 && s.Error == "" && s.Behind == 0 })
	stop()
	if got := strings.Join(handled, " "); got != "a b" {
		t.Errorf("handled %q, want a and b once each", got)
	}
}

func TestAConsumerSignsInOverTLSAndSaysWhatKeepsItOut(t *testing.T) {
	t.Parallel()
	issuer := httptest.NewTLSServer(nil) // for its certificate, which names loopback
	issuer.Close()
	caFile := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.TLS(&tls.Config{Certificates: issuer.TLS.Certificates}),
		kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-512", "ann", "right"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	for want, config := range map[string]kafka.Config{
		"find the topic absent": {CAFile: caFile, Password: "right"},
		"reach the brokers":     {CAFile: caFile, Password: "wrong"},
		"certificate":           {TLS: true, Password: "right"},
	} {
		config.Brokers, config.Topic, config.SASL, config.User = cluster.ListenAddrs(), "absent", "scram-sha-512", "ann"
		c, _ := run(t, config, nil)
		defer await(t, c, func(s kafka.Status) bool { return strings.Contains(s.Error, want) })
	}
}
