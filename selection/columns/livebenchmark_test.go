package columns_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns"
	"github.com/assort-dev/assort/tags"
)

const (
	liveTags   = 50
	liveValues = 50_000
)

// flow stands in for the live log: it makes an overlay of random changes every 10 ms.
type flow struct {
	gen  atomic.Pointer[generation.Generation]
	live []*tags.Tag
}

func newFlow(b *testing.B, db *clickhouse.DB) *flow {
	key := &tags.Tag{Name: "sku", Type: tags.String, Storage: tags.Storage{Column: generation.KeyColumn, Form: tags.Text}}
	gen := &generation.Generation{Names: generation.Names{Instance: "flow", Build: 1}, Products: uint64(*benchProducts), Catalogue: tags.NewCatalogue(key)}
	gen.Catalogue.Key, gen.Zone.Location = key.Name, time.UTC
	f, values := &flow{}, ""
	for i := range liveTags {
		tag := &tags.Tag{Name: fmt.Sprint("t", i), Type: tags.Int, Storage: tags.Storage{Column: fmt.Sprint("t", i)}}
		tag.MakeLive()
		gen.Catalogue.Add(tag)
		f.live, values = append(f.live, tag), values+fmt.Sprintf(", %d + rand(%d) %% %d", tag.Storage.StepCode(0), i, liveValues)
	}
	must(b, chpush.Create(b.Context(), db, gen))
	must(b, db.Exec(b.Context(), fmt.Sprintf("INSERT INTO %s SELECT number, 0, 0, hex(intHash32(number)) || toString(number)%s FROM numbers(%d)", gen.Table(), values, gen.Products)))
	f.gen.Store(gen.With(&generation.Overlay{}))
	return f
}

// add appends one batch of changes, spread over the first tags.
func (f *flow) add(changes, spread int) *generation.Generation {
	gen := f.gen.Load()
	next := &generation.Overlay{Position: gen.Live.Position + 1, Tags: map[string]generation.Changes{}}
	for t, tag := range f.live {
		c := gen.Live.Of(tag)
		for i := 0; t < spread && i < changes/spread; i++ {
			c.Positions, c.Numbers = append(c.Positions, next.Position), append(c.Numbers, rand.Uint32N(uint32(gen.Products)))
			c.Codes = append(c.Codes, tag.Storage.StepCode(rand.Int64N(liveValues)))
		}
		next.Tags[tag.Storage.Column] = c
	}
	f.gen.Store(gen.With(next))
	return f.gen.Load()
}

func (f *flow) run(ctx context.Context, cache *columns.Cache, rate, spread int) {
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for began, sent, tick := time.Now(), 0, 0; ctx.Err() == nil; tick++ {
		<-ticker.C
		due := int(time.Since(began).Seconds()*float64(rate)) - sent
		gen := f.add(due, spread)
		if sent += due / spread * spread; tick%3 == 0 {
			cache.Advance(gen)
		}
	}
}

// unseen returns a rule of three ranges, of which the first is on a tag that changes.
func (f *flow) unseen(spread int) rule.Cond {
	var all rule.And
	for _, t := range []int{rand.IntN(spread), rand.IntN(liveTags), rand.IntN(liveTags)} {
		all = append(all, rule.Range{Tag: f.live[t], From: rand.Int64N(liveValues)})
	}
	return rule.Lower(all)
}

func percentiles(b *testing.B, ask func()) {
	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		ask()
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Microseconds()), "p50-µs")
	b.ReportMetric(float64(times[len(times)*9/10].Microseconds()), "p90-µs")
}

// BenchmarkLive asks about live tags while they change.
func BenchmarkLive(b *testing.B) {
	db := buildtest.Open(b)
	f := newFlow(b, db)
	cache := columns.New(columns.DefaultConfig(), db)
	defer cache.Close()
	cache.Warm(f.gen.Load())
	must(b, cache.Wait(b.Context()))
	count := func(b *testing.B, engine selection.Engine, spread int) {
		percentiles(b, func() {
			_, err := engine.Counts(b.Context(), f.gen.Load(), []rule.Cond{f.unseen(spread)})
			must(b, err)
		})
	}
	b.Run("ClickHouse/no changes", func(b *testing.B) { count(b, selection.DayTable{DB: db}, 1) })
	for _, load := range []struct{ rate, spread int }{{0, 1}, {20_000, liveTags}, {100_000, liveTags}, {20_000, 1}, {100_000, 1}} {
		ctx, stop := context.WithCancel(b.Context())
		var flowing sync.WaitGroup
		flowing.Go(func() { f.run(ctx, cache, load.rate, load.spread) })
		name := fmt.Sprintf("%d a second over %d tags", load.rate, load.spread)
		b.Run("count/"+name, func(b *testing.B) { count(b, cache, load.spread) })
		b.Run("among 3000/"+name, func(b *testing.B) {
			var (
				gen    *generation.Generation
				among  rule.Cond
				pinned time.Time
			)
			percentiles(b, func() {
				if time.Since(pinned) > 300*time.Millisecond { // as a round of pools does
					numbers := make([]uint32, 3000)
					for i := range numbers {
						numbers[i] = rand.Uint32N(uint32(*benchProducts))
					}
					gen, among, pinned = f.gen.Load(), rule.InSet(members.SetOf(numbers...)), time.Now()
				}
				_, err := cache.Matching(b.Context(), gen, rule.And{among, f.unseen(load.spread)})
				must(b, err)
			})
		})
		stop()
		flowing.Wait()
	}
	b.Logf("%d changes of the first tag; %+v", f.gen.Load().Live.Of(f.live[0]).Len(), cache.Stats())
	table := chpush.NewLiveTable(db)
	b.Run("ClickHouse/all changes sent", func(b *testing.B) { count(b, selection.DayTable{DB: db, Live: table}, 1) })
	must(b, table.Follow(b.Context(), f.gen.Load()))
	f.add(20_000, liveTags)
	b.Run("ClickHouse/a second behind", func(b *testing.B) { count(b, selection.DayTable{DB: db, Live: table}, 1) })
}
