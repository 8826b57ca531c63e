package bench

import (
	"math"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/meta"
)

// Report is what a run measured. Whatever it did not measure is zero, and left out of the JSON.
type Report struct {
	synthetic.Spec
	Cores    int    `json:"cores"`
	Platform string `json:"platform"`
	Checked  int    `json:"checked"` // questions whose answers agreed with the baseline's

	Figures []Figure `json:"figures"` // drawn from the fields below

	Assort        BuildCost    `json:"assort_build,omitzero"`
	Baseline      BuildCost    `json:"baseline_build,omitzero"`
	ServingMemory uint64       `json:"serving_memory,omitzero"` // peak resident bytes after the first build
	Timings       []Timing     `json:"timings,omitzero"`
	Rates         []Rate       `json:"rates,omitzero"`
	Pools         PoolCosts    `json:"pools,omitzero"`
	Live          LiveCosts    `json:"live,omitzero"`
	Traffic       TrafficCosts `json:"traffic,omitzero"`
	Streams       StreamRates  `json:"streams,omitzero"`
	WithServer    CommandTimes `json:"small_with_server,omitzero"`
	WithoutServer CommandTimes `json:"small_without_server,omitzero"`
}

// BuildCost is what it took to get from the files to both engines. Memory is peak resident bytes.
type BuildCost struct {
	Seconds          float64      `json:"seconds,omitzero"`
	TableSeconds     float64      `json:"table_seconds,omitzero"` // to merge and load with ClickHouse alone
	TableBytes       uint64       `json:"table_bytes,omitzero"`
	IndexBytes       uint64       `json:"index_bytes,omitzero"`
	FreshBytes       uint64       `json:"fresh_bytes,omitzero"` // in both engines, before the indices are compacted
	ServerMemory     uint64       `json:"server_memory,omitzero"`
	ClickHouseMemory uint64       `json:"clickhouse_memory,omitzero"`
	Stages           []meta.Stage `json:"stages,omitzero"`
}

// Timing is how long each engine took over the same questions, asked one at a time.
type Timing struct {
	Name         string         `json:"name"`
	Questions    int            `json:"questions"`
	MeanSelected float64        `json:"mean_selected"` // products
	Assort       Latency        `json:"assort"`
	ClickHouse   Latency        `json:"clickhouse,omitzero"`
	Search       Latency        `json:"search,omitzero"`
	Routes       map[string]int `json:"routes"` // how many of assort's answers each of its engines gave
}

// Rate is how repeated requests fared at one arrival rate.
type Rate struct {
	Name      string `json:"name"`
	PerSecond int    `json:"per_second"`
	Requests  int    `json:"requests"`
	Abandoned int    `json:"abandoned"`
	// FromDue counts from when a request should have gone out, so a queue cannot hide.
	FromDue     Latency `json:"from_due"`
	FromSending Latency `json:"from_sending"`
	// Lag is how late requests went out: the client's timer, or every connection being busy.
	Lag Latency `json:"lag"`
}

// CommandTimes is how long the commands ran on a small catalogue.
type CommandTimes struct {
	BuildSeconds float64 `json:"build_seconds"`
	Select       Latency `json:"select"`
}

// Latency sums up times, in milliseconds.
type Latency struct {
	Mean float64 `json:"mean_ms"`
	P50  float64 `json:"p50_ms"`
	P99  float64 `json:"p99_ms"`
}

// summarise takes percentiles by nearest rank, so each is a time that was measured.
func summarise(times []time.Duration) Latency {
	if len(times) == 0 {
		return Latency{}
	}
	sorted := slices.Sorted(slices.Values(times))
	var total time.Duration
	for _, t := range sorted {
		total += t
	}
	ms := func(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
	rank := func(percent int) float64 { return ms(sorted[int(math.Ceil(float64(percent*len(sorted))/100))-1]) }
	return Latency{Mean: ms(total) / float64(len(sorted)), P50: rank(50), P99: rank(99)}
}
