package advisor_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/espush"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/config"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/olap/advisor"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

type served struct {
	atomic.Pointer[generation.Generation]
}

func (s *served) Current(context.Context) (*generation.Generation, error) { return s.Load(), nil }

func (s *served) ByID(context.Context, int64) (*generation.Generation, error) { return s.Load(), nil }

func TestEverySuggestionCanBeAppliedAndIsThenNotMadeAgain(t *testing.T) {
	// The log is of a server of this test's own.
	engine := enginetest.Shards(t, 1)
	engine.Cluster = ""
	db, dir, generations := buildtest.Connect(t, engine), t.TempDir(), &served{}
	sales := "sku,at,shop,till\n"
	for i := range 200 {
		sales += fmt.Sprintf("%c,2026-03-09,s%d,t%d\n", 'a'+i%3, i%2, i%5)
	}
	files := map[string]string{"sales.csv": sales, "products.csv": "sku,brand,note\na,x,one\nb,x,two\nc,y,three\n"}
	source := map[string]any{"name": "sales", "path": "sales.csv", "key": "sku", "time": "at", "features": map[string]any{"lines": map[string]any{"fn": "count"}}}
	written := map[string]any{"products": map[string]any{"path": "products.csv", "key": "sku", "title": "note"}, "sources": []any{source}}
	day, _ := tags.ParseDate("2026-03-10")
	deps := selection.Deps{Generations: generations, DB: db}

	build := func() (*olap.Service, *advisor.Advisor) {
		text, _ := yaml.Marshal(written)
		if err := os.WriteFile(filepath.Join(dir, "assort.yaml"), text, 0o600); err != nil {
			t.Fatal(err)
		}
		settings, err := config.Load(filepath.Join(dir, "assort.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		gen := buildtest.Build(t, db, buildtest.Shop{Config: settings.Table, Files: files, Dir: dir, Day: day, Previous: generations.Load()})
		products := gen.Products
		gen.Products = 100_000_000 // so large that not every tag is indexed unasked
		espush.Plan(gen, settings.Search)
		gen.Products = products
		generations.Store(gen)
		rollups := rollup.New(settings.Rollups, db, generations, slog.Default())
		rollups.CatchUp(t.Context())
		service := olap.New(deps, olap.WithRollups(rollups))
		return service, &advisor.Advisor{DB: db, Generations: generations, Rollups: service.Rollups, Search: settings.Search}
	}
	query := func(service *olap.Service, where string) *olap.Answer {
		answer, err := service.Query(t.Context(), olap.Query{Source: "sales", Where: where, Dimensions: []string{"brand", "time:day"}})
		if err != nil {
			t.Fatal(err)
		}
		return answer
	}

	service, adviser := build()
	for i := range 2 {
		query(service, fmt.Sprintf("shop = 's%d'", i))
		query(service, fmt.Sprintf("shop = 's1' and till = 't%d'", i))
		if _, err := selection.New(deps).Select(t.Context(), selection.Request{Rule: fmt.Sprintf("note contains 'o' and lines > %d", 65+i)}); err != nil {
			t.Fatal(err)
		}
	}
	advice, err := adviser.Advise(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, s := range advice.Suggestions {
		got[s.Kind] += strings.Join(s.Names, " ")
		var lines map[string]any
		if err := yaml.Unmarshal([]byte(s.Config), &lines); err != nil || s.Evidence.Queries < 2 || s.Evidence.RowsRead == 0 {
			t.Fatalf("%+v: %v", s, err)
		}
		for section, value := range lines {
			if section != "sources" {
				written[section] = value
				continue
			}
			for setting, value := range value.([]any)[0].(map[string]any) {
				source[setting] = value
			}
		}
	}
	if !strings.Contains(got[advisor.Rollup], "brand shop till") {
		t.Errorf("the rollups suggested are by %q", got[advisor.Rollup])
	}
	delete(got, advisor.Rollup) // how many there are depends on which queries were slower
	if diff := cmp.Diff(map[string]string{advisor.SortKey: "shop", advisor.SkipIndex: "till", advisor.SearchIndex: "lines"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	service, adviser = build()
	if answer := query(service, "shop = 's1' and till = 't1'"); answer.Rollup == "" {
		t.Error("no rollup answered")
	}
	if advice, err = adviser.Advise(t.Context()); err != nil || len(advice.Suggestions) > 0 {
		t.Errorf("once applied: %+v, %v", advice, err)
	}

	t.Run("a frequent query, however it is spelt, is warmed after a build", func(t *testing.T) {
		service := olap.New(deps)
		query(service, "shop='s1'")
		query(service, " shop  =  's1' ")
		build()
		service.Headroom = headroom.Pressed("a server")
		go service.KeepWarm(t.Context())
		for deadline := time.Now().Add(time.Minute); service.AnswerStats().Computed < 2 && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		warmed := service.AnswerStats().Computed
		query(service, "shop = 's1'")
		if after := service.AnswerStats().Computed; warmed != 2 || after != 2 {
			t.Errorf("%d answers were computed by the end of warming, and %d after asking again", warmed, after)
		}
		if service.Headroom.Stats().Seconds["warming"] == 0 {
			t.Error("warming did not give way to a busy server")
		}
	})
}
