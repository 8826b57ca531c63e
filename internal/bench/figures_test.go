package bench

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestFiguresAreHeldToTheirTargets(t *testing.T) {
	r := Report{
		Assort:        BuildCost{Seconds: 25, TableBytes: 10, IndexBytes: 6},
		Baseline:      BuildCost{Seconds: 100, TableBytes: 50, IndexBytes: 50},
		ServingMemory: 900e6,
		Timings: []Timing{
			{Name: "count", Assort: Latency{Mean: 1, P99: 10}, ClickHouse: Latency{Mean: 40, P99: 50}, Search: Latency{Mean: 15, P99: 500}},
			{Name: "funnel", Assort: Latency{Mean: 1}},
		},
		Rates: []Rate{{Name: "repeated", PerSecond: floorRate, FromDue: Latency{P99: 0.5}}, {Name: "repeated", PerSecond: goalRate, FromDue: Latency{P99: 2}, FromSending: Latency{P99: 0.5}}},
	}
	r.judge()
	got := map[string]string{}
	for _, f := range r.Figures {
		got[f.Name] = f.Met
	}
	want := map[string]string{
		"build, files to both engines": MetFloor, // exactly on it
		"disk, both engines":           Missed,
		"count, mean":                  MetFloor, // against the better engine
		"count, p99":                   Missed,
		"funnel, mean":                 "", // no baseline
		"repeated at 300/s, p99":       MetFloor,
		"repeated at 3000/s, p99":      Missed, // the wait to be sent counts
		"server memory, serving":       MetGoal,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPercentilesAreTimesThatWereMeasured(t *testing.T) {
	var times []time.Duration
	for i := range 200 {
		times = append(times, time.Duration(200-i)*time.Millisecond)
	}
	if got, want := summarise(times), (Latency{Mean: 100.5, P50: 100, P99: 198}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
