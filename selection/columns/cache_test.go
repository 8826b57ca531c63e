package columns_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns"
	"github.com/assort-dev/assort/tags"
)

const (
	products, shopTags = 40_000, 12
	// some is a size that holds the keys and about half of the tags.
	some, all = 1_900_000, 100_000_000
)

// load makes a day table whose tags t0, t1... each have 16 bits to remember.
func load(t *testing.T, db *clickhouse.DB, build int64) *generation.Generation {
	t.Helper()
	catalogue := tags.NewCatalogue(&tags.Tag{Name: "sku", Type: tags.String, Storage: tags.Storage{Column: generation.KeyColumn, Form: tags.Text}})
	catalogue.Key = "sku"
	values := []string{"toString(number) AS key"}
	for i := range shopTags {
		name := fmt.Sprint("t", i)
		catalogue.Add(&tags.Tag{
			Name: name, Type: tags.Int, Stats: tags.Stats{MinCode: 1, MaxCode: products},
			Storage: tags.Storage{Column: name, Form: tags.Steps, Bits: 16, Step: 1, Top: products},
		})
		values = append(values, fmt.Sprintf("toUInt16((number + %d) %% %d + 1) AS %s", 1000*i, products, name))
	}
	gen := &generation.Generation{Names: generation.Names{Instance: "test", Build: build}, Zone: generation.Zone{Location: time.UTC}, Products: products, Catalogue: catalogue}
	exec(t, db, "CREATE TABLE %s ENGINE = MergeTree ORDER BY number AS SELECT number, %s FROM (SELECT toUInt32(number) AS number FROM numbers(%d))",
		gen.Table(), strings.Join(values, ", "), products)
	return gen
}

func exec(t *testing.T, db *clickhouse.DB, format string, args ...any) {
	t.Helper()
	if err := db.Exec(t.Context(), fmt.Sprintf(format, args...)); err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, size columns.Bytes) (*columns.Cache, *clickhouse.DB, *generation.Generation) {
	t.Helper()
	t.Parallel()
	db := buildtest.Open(t)
	cache := columns.New(columns.Config{Size: size}, db)
	t.Cleanup(cache.Close)
	return cache, db, load(t, db, 1)
}

func settle(t *testing.T, cache *columns.Cache) columns.Stats {
	t.Helper()
	if err := cache.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	return cache.Stats()
}

// answers reports whether the cache answers for a tag, and checks the answer and the bound.
func answers(t *testing.T, cache *columns.Cache, gen *generation.Generation, tag int) bool {
	t.Helper()
	const want = 777
	cond := rule.Codes{Tag: gen.Catalogue.Lookup(fmt.Sprint("t", tag)), Spans: []rule.Span{{First: 1, Last: want}}}
	counts, err := cache.Counts(t.Context(), gen, []rule.Cond{cond})
	if stats := cache.Stats(); stats.Bytes > stats.Limit {
		t.Errorf("the cache holds %d bytes, past its limit of %d", stats.Bytes, stats.Limit)
	}
	if !errors.Is(err, selection.ErrUnsupported) && (err != nil || counts[0] != want) {
		t.Errorf("t%d counts %v, %v; want %d", tag, counts, err, want)
	}
	return err == nil
}

func TestWarmingLoadsEveryTagThatFits(t *testing.T) {
	cache, _, gen := open(t, all)
	if answers(t, cache, gen, 0) {
		t.Error("answered before it was warmed")
	}
	cache.Warm(gen)
	if stats := settle(t, cache); stats.Warming || stats.Columns != 1+shopTags {
		t.Errorf("after warming: %+v", stats)
	}
	for tag := range shopTags {
		if !answers(t, cache, gen, tag) {
			t.Errorf("declined t%d", tag)
		}
	}
}

func TestTheEndOfWarmingIsToldOnceIfTheKeysFit(t *testing.T) {
	for size, want := range map[columns.Bytes]int32{all: 1, 100_000: 0} {
		t.Run(fmt.Sprint(size, " bytes"), func(t *testing.T) {
			cache, _, gen := open(t, size)
			var calls atomic.Int32
			cache.Warmed = func(context.Context, *generation.Generation) { calls.Add(1) }
			cache.Warm(gen)
			for tag := range 2 {
				answers(t, cache, gen, tag)
				settle(t, cache)
			}
			if cache.Close(); calls.Load() != want {
				t.Errorf("told %d times, want %d", calls.Load(), want)
			}
		})
	}
}

func TestCacheTooSmallForTheKeysReadsNothing(t *testing.T) {
	for _, size := range []columns.Bytes{0, 100_000} {
		t.Run(fmt.Sprint(size, " bytes"), func(t *testing.T) {
			cache, _, gen := open(t, size)
			cache.Warm(gen)
			answered := answers(t, cache, gen, 0)
			if stats := settle(t, cache); answered || stats.Fills > 0 || stats.Bytes > 0 || stats.Warming {
				t.Errorf("answered: %t; %+v", answered, stats)
			}
		})
	}
}

func TestEvenUseOfMoreTagsThanFitEvictsNothing(t *testing.T) {
	cache, _, gen := open(t, some)
	cache.Warm(gen)
	before := settle(t, cache)
	for i := range 300 * shopTags {
		answers(t, cache, gen, i%shopTags)
	}
	if after := settle(t, cache); after.Hits == 0 || after.Misses == 0 || after.Fills != before.Fills {
		t.Errorf("before: %+v\nafter: %+v", before, after)
	}
}

func TestTagInUsePushesOthersOutAndIsWarmedFirstNextTime(t *testing.T) {
	const last = shopTags - 1
	cache, db, gen := open(t, some)
	cache.Warm(gen)
	settle(t, cache)
	if answers(t, cache, gen, last) {
		t.Fatal("every tag fits")
	}
	for range 20 {
		answers(t, cache, gen, last)
	}
	if stats := settle(t, cache); stats.Evictions == 0 || !answers(t, cache, gen, last) {
		t.Fatalf("the tag in use is not held: %+v", stats)
	}

	next, evictions := load(t, db, 2), cache.Stats().Evictions
	cache.Warm(next)
	if stats := settle(t, cache); stats.Evictions != evictions || !answers(t, cache, next, last) {
		t.Errorf("the next generation was not warmed with the tag in use: %+v", stats)
	}
	if answers(t, cache, gen, last) {
		t.Error("answered for the earlier generation")
	}
}

func TestTableThatLostOrDoubledARowIsNeverHeld(t *testing.T) {
	for name, damage := range map[string]string{
		"lost":    "ALTER TABLE %s DELETE WHERE number = 5 SETTINGS mutations_sync = 1",
		"doubled": "INSERT INTO %s SELECT * FROM %[1]s LIMIT 1",
	} {
		t.Run(name+" before the keys were read", func(t *testing.T) {
			cache, db, gen := open(t, all)
			exec(t, db, damage, gen.Table())
			cache.Warm(gen)
			if stats := settle(t, cache); stats.Columns > 0 || stats.Bytes > 0 {
				t.Errorf("%+v", stats)
			}
		})
		t.Run(name+" afterwards", func(t *testing.T) {
			cache, db, gen := open(t, all)
			cache.Warm(gen)
			settle(t, cache)
			exec(t, db, damage, gen.Table())
			search := []rule.Cond{rule.Match{Tag: gen.Catalogue.Lookup("sku"), Text: "5"}}
			for range 2 {
				if counts, err := cache.Counts(t.Context(), gen, search); err == nil {
					t.Errorf("counted %v", counts)
				}
				settle(t, cache)
			}
		})
	}
}

func TestAnswersStayRightWhileColumnsAndGenerationsChange(t *testing.T) {
	cache, db, first := open(t, some)
	gens, done := []*generation.Generation{first, load(t, db, 2)}, make(chan struct{})
	var askers sync.WaitGroup
	for asker := range 3 {
		askers.Go(func() {
			for i := 0; ; i++ {
				select {
				case <-done:
					return
				case <-time.After(time.Millisecond):
					answers(t, cache, gens[i%2], shopTags-1-asker)
				}
			}
		})
	}
	for i := range 6 {
		if cache.Warm(gens[i%2]); i%3 == 2 {
			settle(t, cache)
		}
	}
	hits := cache.Stats().Hits
	cache.Close()
	close(done)
	askers.Wait()
	if stats := cache.Stats(); hits == 0 || stats.Bytes != 0 {
		t.Errorf("%d hits, and after Close %+v", hits, stats)
	}
}
