package nightly

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"
	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

// shop is a data folder on the real engines, with 20 products and their stock.
// Its config and deps may be changed until open is called.
type shop struct {
	*Builder
	t      *testing.T
	config Config
	deps   Deps
	client *search.Client // set by withSearch

	mu        sync.Mutex
	published []int64
	log       strings.Builder
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantFault(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want %q with %q", err, kind, words)
	}
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func newShop(t *testing.T) *shop {
	t.Helper()
	db, err := clickhouse.Open(t.Context(), enginetest.ClickHouse(t))
	check(t, err)
	t.Cleanup(db.Close)
	s, dir := &shop{t: t}, t.TempDir()
	s.deps = Deps{
		DB: db, Base: dir, Scratch: filepath.Join(dir, "scratch"),
		Sources: widetable.Config{
			Products: widetable.Products{Input: widetable.Input{Path: "products.csv", Key: "id"}, Category: []string{"aisle"}},
			Sources:  []widetable.Source{{Name: "stock", Input: widetable.Input{Path: "stock/", Key: "id"}}},
		},
		OnPublish: func(gen *generation.Generation) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.published = append(s.published, gen.Names.Build)
		},
		Log: slog.New(slog.NewTextHandler(s, nil)),
	}
	s.write("products.csv", products(20))
	s.write("stock/0.csv", stock(20))
	return s
}

func products(n int) string {
	text := "id,aisle,price\n"
	for i := range n {
		text += fmt.Sprintf("p%d,%s,%d.50\n", i, []string{"Coffee", "Tea"}[i%2], i+1)
	}
	return text
}

func stock(n int) string {
	text := "id,units\n"
	for i := range n {
		text += fmt.Sprintf("p%d,%d\n", i, i+2)
	}
	return text
}

func (s *shop) write(name, text string) {
	path := filepath.Join(s.deps.Base, name)
	check(s.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(s.t, os.WriteFile(path, []byte(text), 0o600))
}

// Write receives the log.
func (s *shop) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(line)
}

func (s *shop) logged(words string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Contains(s.log.String(), words)
}

func (s *shop) withSearch() *shop {
	url, prefix := enginetest.Search(s.t)
	s.deps.SearchConfig = search.Config{URLs: []string{url}, Prefix: prefix}
	s.client = must(search.Open(s.deps.SearchConfig))
	s.deps.Search = func(context.Context, bool) (*search.Client, error) { return s.client, nil }
	return s
}

// pauseBuilds stops each build midway, with its tables made, until resume
// sends it on its way. await returns once one more build has got that far.
func (s *shop) pauseBuilds() (await func(), resume chan struct{}) {
	arrived := make(chan struct{}, 10)
	resume = make(chan struct{})
	s.deps.Search = func(ctx context.Context, wait bool) (*search.Client, error) {
		if wait {
			arrived <- struct{}{}
			select {
			case <-resume:
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
		return s.client, nil
	}
	return func() {
		eventually(s.t, "a build pauses", func() bool {
			if s.logged("build failed") && len(arrived) == 0 {
				s.t.Fatal(s.builds()[0].Error)
			}
			return len(arrived) > 0
		})
		<-arrived
	}, resume
}

// open starts a builder as a process of its own would, and makes it the shop's.
func (s *shop) open() *shop {
	store, err := meta.Open(s.t.Context(), filepath.Join(s.deps.Base, "meta.db"))
	check(s.t, err)
	s.t.Cleanup(func() { store.Close() })
	s.deps.Store = store
	s.Builder, err = New(s.config, s.deps)
	check(s.t, err)
	s.pace.report, s.pace.markers = 20*time.Millisecond, 20*time.Millisecond
	s.t.Cleanup(s.Close)
	return s
}

func on(day string) Request { return Request{Day: new(must(tags.ParseDate(day)))} }

func (s *shop) build(request Request, want meta.State) *meta.Build {
	s.t.Helper()
	id, err := s.Start(s.t.Context(), request)
	check(s.t, err)
	return s.ended(id, want)
}

func (s *shop) ended(id int64, want meta.State) *meta.Build {
	s.t.Helper()
	build, err := s.Wait(s.t.Context(), id)
	check(s.t, err)
	if build.State != want {
		s.t.Fatalf("build %d is %s, want %s: %s", id, build.State, want, build.Error)
	}
	return build
}

// wantServing also reads the table, to see that no sweep has taken it.
func (s *shop) wantServing(id int64, products uint64) {
	s.t.Helper()
	gen, err := s.deps.Store.Current(s.t.Context())
	check(s.t, err)
	var rows uint64
	check(s.t, s.deps.DB.Row(s.t.Context(), "SELECT count() FROM "+gen.Table(), &rows))
	if gen.Names.Build != id || rows != products {
		s.t.Errorf("serving build %d with %d products, want build %d with %d", gen.Names.Build, rows, id, products)
	}
}

// remains lists what the builds have on disk and in the engines, as "BUILD WHAT".
func (s *shop) remains() []string {
	found := map[string]bool{}
	var table string
	check(s.t, s.deps.DB.Each(s.t.Context(), "SHOW TABLES", func() error {
		if build, role, ok := generation.ParseTable(s.deps.Store.Instance(), table); ok {
			if strings.HasPrefix(role, generation.EventsRole) { // they come and go with the day table
				role = generation.DayRole
			}
			found[fmt.Sprint(build, " ", role)] = true
		}
		return nil
	}, &table))
	if s.client != nil {
		var indices map[string]struct{}
		check(s.t, s.client.Do(s.t.Context(), esapi.IndicesGetRequest{Index: []string{s.deps.SearchConfig.Prefix + "*"}}, &indices))
		for name := range indices {
			parts := strings.Split(name, "-")
			found[strings.TrimPrefix(parts[len(parts)-2], "b")+" index"] = true
		}
	}
	folders, _ := os.ReadDir(s.deps.Scratch)
	for _, folder := range folders {
		found[folder.Name()+" scratch"] = true
	}
	return slices.Sorted(maps.Keys(found))
}
