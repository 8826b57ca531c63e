package live

import (
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/kafka"
	"github.com/assort-dev/assort/internal/kafka/kafkatest"
)

func TestKafkaRecordsWaitForABuildAndDoNoHarmASecondTime(t *testing.T) {
	topic := kafkatest.Start(t, "updates")
	sent := time.Now().Add(-time.Minute)
	topic.Send(t,
		kafka.Record{Time: sent, Value: []byte(update("a", "", `"stock": 1`))},
		kafka.Record{Time: sent, Value: []byte("\x00\xff")},
		kafka.Record{Time: sent, Partition: 1, Key: []byte("b"), Value: []byte(`{"tags": {"stock": 2}}`)},
		kafka.Record{Time: sent, Partition: 2, Value: []byte(`{"updates": [` + update("c", "", `"stock": 3`) + "," + update("c", "", `"stock": "x"`) + `]}`)})
	await := func(s *shop, reached func(*kafka.Status) bool) Status {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
			status, err := s.Status(t.Context())
			if s.must(err); reached(status.Kafka) {
				return status
			}
			if time.Now().After(deadline) {
				t.Fatalf("Kafka stays at %+v", status.Kafka)
			}
		}
	}
	allRead := func(k *kafka.Status) bool { return k.Records == 4 }
	s := newShop(t, Config{Kafka: topic.Config})
	s.must(s.Start())
	t.Cleanup(s.Close)
	await(s, func(k *kafka.Status) bool { return strings.Contains(k.Error, "no build") })
	s.build("2026-03-01", liveStock, "products.csv", "sku\na\nb\nc\n")
	await(s, allRead)
	s.send(1, 0, update("a", "", `"stock": 9`))
	s.Close()

	s.deps.Config.Kafka.Group = "one that starts over"
	again := s.another()
	s.must(again.Start())
	t.Cleanup(again.Close)
	status := await(again, allRead)
	again.want("stock", values{"a": "9", "b": "2", "c": "3"})
	bad, err := again.BadRecords(t.Context(), 10)
	s.must(err)
	reasons := values{}
	for _, record := range bad {
		reasons[record.Place] = record.Reason
	}
	if status.BadRecords != 2 || !strings.Contains(reasons["updates/0/1"], "not JSON") || !strings.Contains(reasons["updates/2/0[1]"], "whole number") {
		t.Errorf("counted %d bad records, and listed %q", status.BadRecords, reasons)
	}
}
