package pool

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/widetable"
)

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail for this process
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkLiveRound times the round after a quarter of a second at 20,000 updates
// a second, of stock and price, in 200 pools of 100 to 100,000 of a million products
// and one of half of them. Every pool tests stock, and a quarter sort by price.
func BenchmarkLiveRound(b *testing.B) {
	const products, pools, batch = 1_000_000, 200, 5000
	s, random := newShop(b), rand.New(rand.NewPCG(1, 2))
	var csv strings.Builder
	csv.WriteString("sku,sales,lot,brand,stock,price")
	for i := range products {
		fmt.Fprintf(&csv, " k%d,%d,%d,b%d,%d,%d", i, random.IntN(100_000), random.IntN(10_000), random.IntN(2000), random.IntN(5), random.IntN(10_000))
	}
	s.sources.Tags = map[string]widetable.TagConfig{"stock": {Live: true}, "price": {Live: true}}
	s.build(csv.String())
	s.put("half", Definition{Rule: "stock > 0", Sort: []string{"-sales"}, Limit: new(products / 2)})
	for i := range pools {
		size, d := int(100*math.Pow(1000, float64(i)/(pools-1))), Definition{}
		lots := size / 80
		if i%2 == 1 {
			d.Sort, d.Limit, lots = []string{[]string{"-sales", "price"}[i/4%2]}, &size, 4*lots
		}
		if i%4 == 3 {
			d.Caps = []Cap{{Per: "brand", Max: max(3, size/1000)}}
		}
		d.Rule = fmt.Sprintf("stock > 0 and lot between %d and %d", i*20, i*20+lots)
		s.put(fmt.Sprint("campaign ", i), d)
	}
	s.running.Store(true)
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	_, _, preparing, err := s.liveTurn(s.ctx)
	check(b, err)
	runtime.GC()
	runtime.ReadMemStats(&after)

	var (
		times []time.Duration
		spent time.Duration
	)
	for b.Loop() {
		updates := make([]live.Update, batch)
		for i := range updates {
			updates[i] = live.Update{Key: fmt.Sprint("k", random.IntN(products)), Tags: map[string]any{"stock": random.Int64N(5), "price": random.Int64N(10_000)}}
		}
		s.update(updates...)
		pprof.SetGoroutineLabels(pprof.WithLabels(s.ctx, pprof.Labels("part", "round")))
		began := processorTime()
		_, _, took, err := s.liveTurn(s.ctx)
		check(b, err)
		times, spent = append(times, took), spent+processorTime()-began
		pprof.SetGoroutineLabels(s.ctx)
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms/round")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms/round")
	b.ReportMetric(spent.Seconds()*1000/float64(len(times)), "cpu-ms/round")
	b.ReportMetric(preparing.Seconds(), "s-to-prepare")
	b.ReportMetric((float64(after.HeapAlloc)-float64(before.HeapAlloc))/(1<<20), "MiB-tracking")
}
