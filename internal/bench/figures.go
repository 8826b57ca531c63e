package bench

import (
	"fmt"

	"github.com/assort-dev/assort/internal/bench/workload"
)

// TargetProducts is the size, with the usual number of tags, that floors and goals are set for.
const TargetProducts = 1_000_000

const megabyte = 1e6

// The scales on which a figure is held to its floor and goal. Without one, assort's own value is.
const (
	Speedup = "speedup" // the baseline's value over assort's
	Percent = "percent" // assort's value as a share of the baseline's
)

// The verdicts.
const (
	MetGoal  = "goal"
	MetFloor = "floor"
	Missed   = "missed"
)

// Figure is one line of the benchmark's table.
type Figure struct {
	Name     string  `json:"name"`
	Unit     string  `json:"unit"`
	Assort   float64 `json:"assort"`
	Baseline float64 `json:"baseline,omitzero"`
	Scale    string  `json:"scale,omitzero"`
	Score    float64 `json:"score,omitzero"` // on the scale
	Floor    float64 `json:"floor,omitzero"`
	Goal     float64 `json:"goal,omitzero"`
	Met      string  `json:"met,omitzero"` // no verdict without a target, or without a baseline to compare with
	// AtMost says that a lower score is better.
	AtMost bool `json:"at_most,omitzero"`
}

// add judges a figure, if it was measured.
func (r *Report) add(f Figure) {
	switch {
	case f.Assort == 0:
		return
	case f.Scale == "":
		f.Score = f.Assort
	case f.Scale == Speedup:
		f.Score = f.Baseline / f.Assort
	case f.Baseline > 0:
		f.Score = 100 * f.Assort / f.Baseline
	}
	meets := func(target float64) bool {
		return target > 0 && (f.Score == target || f.Score < target == f.AtMost)
	}
	switch {
	case f.Score == 0 || f.Floor+f.Goal == 0:
	case meets(f.Goal):
		f.Met = MetGoal
	case meets(f.Floor):
		f.Met = MetFloor
	default:
		f.Met = Missed
	}
	r.Figures = append(r.Figures, f)
}

// judge draws the figures from the measurements.
func (r *Report) judge() {
	a, b := r.Assort, r.Baseline
	perSecond := func(seconds float64) float64 {
		if seconds == 0 {
			return 0
		}
		return float64(r.Products) / seconds
	}
	mb := func(bytes uint64) float64 { return float64(bytes) / megabyte }
	r.add(Figure{Name: "build, files to both engines", Unit: "s", Assort: a.Seconds, Baseline: b.Seconds, Scale: Speedup, Floor: 4, Goal: 6})
	r.add(Figure{Name: "disk, both engines", Unit: "MB", Assort: mb(a.TableBytes + a.IndexBytes), Baseline: mb(b.TableBytes + b.IndexBytes),
		Scale: Percent, Floor: 15, Goal: 12, AtMost: true})
	r.add(Figure{Name: "the same, until compacted", Unit: "MB", Assort: mb(a.FreshBytes), Baseline: mb(b.TableBytes + b.IndexBytes), Scale: Percent, AtMost: true})
	r.add(Figure{Name: "ClickHouse merge and load", Unit: "rows/s", Assort: perSecond(a.TableSeconds), Baseline: perSecond(b.TableSeconds), Floor: 35_000, Goal: 60_000})

	mean, p99 := func(l Latency) float64 { return l.Mean }, func(l Latency) float64 { return l.P99 }
	againstBetter := func(kind workload.Kind, name string, of func(Latency) float64, floor, goal float64) {
		t := r.timing(kind.String())
		r.add(Figure{Name: name, Unit: "ms", Assort: of(t.Assort), Baseline: min(of(t.ClickHouse), of(t.Search)), Scale: Speedup, Floor: floor, Goal: goal})
	}
	againstBetter(workload.Count, "count, mean", mean, 10, 20)
	againstBetter(workload.Count, "count, p99", p99, 10, 20)
	againstBetter(workload.Funnel, "funnel, mean", mean, 10, 30)
	againstBetter(workload.Text, "count with text, mean", mean, 1.5, 5)
	againstBetter(workload.Top, "count and top 20, mean", mean, 2, 5)
	againstBetter(workload.Breakdown, "breakdown, mean", mean, 2, 5)

	for _, rate := range r.Rates {
		f := Figure{Name: fmt.Sprintf("%s at %d/s, p99", rate.Name, rate.PerSecond), Unit: "ms", Assort: rate.FromDue.P99, Floor: 1, AtMost: true}
		if rate.PerSecond == goalRate {
			f.Floor, f.Goal = 0, 1
		}
		r.add(f)
	}
	r.judgeCampaigns()
	r.judgePools()
	r.judgeTraffic()
	r.judgeLive()
	r.judgeStreams()
	r.add(Figure{Name: "server memory, serving", Unit: "MB", Assort: mb(r.ServingMemory), Floor: 1500, Goal: 1000, AtMost: true})
	r.add(Figure{Name: "server memory, first build", Unit: "MB", Assort: mb(a.ServerMemory)})
	r.add(Figure{Name: "ClickHouse memory, build", Unit: "MB", Assort: mb(a.ClickHouseMemory), Baseline: mb(b.ClickHouseMemory)})

	// What is not yet in memory comes from ClickHouse, so that is the engine to keep up with.
	for _, name := range []string{unusedTag, afterRestart} {
		t := r.timing(name)
		r.add(Figure{Name: "first touch, " + name + ", mean", Unit: "ms", Assort: t.Assort.Mean, Baseline: t.ClickHouse.Mean, Scale: Speedup, Floor: 0.5})
	}
	r.add(Figure{Name: "count during a build, p99", Unit: "ms", Assort: r.timing(duringBuild).Assort.P99})
	r.add(Figure{Name: "small build, no server", Unit: "s", Assort: r.WithoutServer.BuildSeconds})
	r.add(Figure{Name: "small build, with server", Unit: "s", Assort: r.WithServer.BuildSeconds})
	r.add(Figure{Name: "small select, no server", Unit: "ms", Assort: r.WithoutServer.Select.Mean})
	r.add(Figure{Name: "small select, with server", Unit: "ms", Assort: r.WithServer.Select.Mean})
}

func (r *Report) timing(name string) Timing {
	for _, t := range r.Timings {
		if t.Name == name {
			return t
		}
	}
	return Timing{}
}
