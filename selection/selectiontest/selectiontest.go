// Package selectiontest serves small catalogues from the real engines, for the
// tests that hold every engine to the reference evaluator of package ruletest.
// It is for tests only.
package selectiontest

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assort-dev/assort/espush"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/keys"
	"github.com/assort-dev/assort/selection/searchengine"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

var (
	shops     = flag.Int("shops", 4, "how many random catalogues to load")
	firstShop = flag.Int("first-shop", 1, "the seed of the first random catalogue")
)

// Fixture is a shop in ClickHouse, and perhaps in the search engine.
type Fixture struct {
	Shop  *ruletest.Shop
	Gen   *generation.Generation
	Deps  selection.Deps
	Pools *Pools

	// These are set by Index.
	Search   *search.Client
	Children *espush.Children

	directory      *keys.Directory
	earlier, later *generation.Generation // than Gen, by a batch of live updates
}

// Route is one way to have a question answered.
type Route struct {
	Name   string
	Deps   selection.Deps
	Engine string // to force, if any
}

// Routes lists the ways that must all agree.
func (f *Fixture) Routes(t *testing.T) []Route {
	t.Helper()
	routes := []Route{{Name: "ClickHouse", Deps: f.Deps, Engine: selection.EngineClickHouse}}
	// Some statements take another shape for catalogues too large to test on. A
	// cluster would count its rows, and refuse the pretence.
	if f.Deps.DB.Lone() {
		large := *f.Gen
		large.Products = 1 << 30
		deps := selection.Deps{Generations: &Served{&large}, DB: f.Deps.DB, Pools: f.Pools.servedFrom(&large)}
		routes = append(routes, Route{Name: "ClickHouse as for a billion products", Deps: deps})
	}
	routes = append(routes, Route{Name: "the search engine", Deps: f.Deps, Engine: selection.EngineSearch})
	return append(routes, f.cacheRoutes(t)...)
}

// EachShop runs a subtest for each of a few seeded catalogues, with pools, in both engines.
// The first goes through a real build, onto a cluster of two shards. It and every other
// one after it have live updates. The flags -shops and -first-shop try others.
func EachShop(t *testing.T, test func(t *testing.T, f *Fixture, random *rand.Rand)) {
	for seed := *firstShop; seed < *firstShop+*shops; seed++ {
		load := Load
		if seed == *firstShop {
			load = buildOnShards
		}
		t.Run(fmt.Sprint("shop ", seed), func(t *testing.T) {
			t.Parallel()
			shop, random := ruletest.Shops().Example(seed), rand.New(rand.NewPCG(uint64(seed), 0))
			var live []string
			if (seed-*firstShop)%2 == 0 {
				live = chooseLive(shop, random)
			}
			f := load(t, shop, live...)
			f.Index(t)
			if live != nil {
				f.flow(t, random)
			}
			f.Shop.Pools = f.Shop.RandomPools().Example(seed)
			f.Publish(t, f.Shop.Pools...)
			test(t, f, random)
		})
	}
}

// Load writes a shop straight into a day table of its own, which is quicker
// than a build and uses every form of storage. It makes the named tags live.
func Load(t testing.TB, shop *ruletest.Shop, live ...string) *Fixture {
	t.Helper()
	db, gen := buildtest.Open(t), describe(shop, live)
	must(t, store(t.Context(), db, gen, shop))
	return newFixture(shop, db, gen)
}

func buildOnShards(t testing.TB, shop *ruletest.Shop, live ...string) *Fixture {
	t.Helper()
	config := widetable.Config{Tags: map[string]widetable.TagConfig{}, Products: widetable.Products{
		Input: widetable.Input{Path: "products.csv", Key: ruletest.Key}, Title: ruletest.Title, Category: []string{ruletest.Category},
	}}
	for name, declared := range shop.Types() {
		tag := widetable.TagConfig{Type: declared, Live: slices.Contains(live, name)}
		if declared == tags.List {
			tag.Separator = ruletest.Separator
		}
		config.Tags[name] = tag
	}
	db := buildtest.Connect(t, enginetest.Shards(t, 2))
	files := map[string]string{config.Products.Path: shop.CSV()}
	return newFixture(shop, db, buildtest.Build(t, db, buildtest.Shop{Config: config, Files: files, Day: shop.Day, Zone: shop.Zone}))
}

func newFixture(shop *ruletest.Shop, db *clickhouse.DB, gen *generation.Generation) *Fixture {
	pools := Pools{Published: selection.Published{}, frozen: map[string]*members.List{}}.servedFrom(gen)
	deps := selection.Deps{Generations: &Served{gen}, DB: db, Pools: pools}
	f := &Fixture{Shop: shop, Gen: gen, Deps: deps, Pools: pools, directory: keys.NewDirectory(db)}
	f.Deps.Live = f
	return f
}

// Index puts the shop into the search engine too, spread over two indices.
func (f *Fixture) Index(t *testing.T) {
	t.Helper()
	url, prefix := enginetest.Search(t)
	config := search.Config{URLs: []string{url}, Prefix: prefix, ProductsPerIndex: len(f.Shop.Rows)/2 + 1}
	client, err := search.Open(config)
	must(t, err)
	t.Cleanup(client.Close)
	espush.Plan(f.Gen, config)
	loaded := make(chan struct{})
	close(loaded)
	pusher := espush.New(client, f.Deps.DB)
	must(t, pusher.Push(t.Context(), f.Gen, loaded, func(uint64) {}))
	_, err = pusher.Reconcile(t.Context(), f.Gen, nil)
	must(t, err)
	f.Search, f.Children = client, espush.NewChildren(f.Deps.DB)
	f.Deps.Search = func(_ context.Context, wait bool) (selection.Engine, error) {
		return searchengine.WithChildren(client, f.Children, wait), nil
	}
}

// Pick draws up to most of the shop's columns, perhaps with repeats.
func (f *Fixture) Pick(random *rand.Rand, most int) []ruletest.Column {
	columns := make([]ruletest.Column, random.IntN(most+1))
	for i := range columns {
		columns[i] = f.Shop.Columns[random.IntN(len(f.Shop.Columns))]
	}
	return columns
}

// Served is a selection.Generations whose last generation is the current one.
type Served []*generation.Generation

// Current implements selection.Generations.
func (s *Served) Current(context.Context) (*generation.Generation, error) {
	if len(*s) == 0 {
		return nil, fault.Conflict("nothing has been built")
	}
	return (*s)[len(*s)-1], nil
}

// ByID implements selection.Generations.
func (s *Served) ByID(_ context.Context, build int64) (*generation.Generation, error) {
	for _, gen := range *s {
		if gen.Names.Build == build {
			return gen, nil
		}
	}
	return nil, fault.NotFound("no build %d", build)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
