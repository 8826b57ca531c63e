package demo

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/olap/views"
	"github.com/assort-dev/assort/pool/proposals"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/web/api"
)

func newKeeper(t *testing.T) *Keeper {
	engine, dir := enginetest.ClickHouse(t), t.TempDir()
	options := app.Options{Config: filepath.Join(dir, "assort.yaml"), Log: slog.New(slog.DiscardHandler)}
	must(t, os.WriteFile(options.Config, fmt.Appendf(nil, "%s\nsearch: {enabled: false}\nclickhouse: {addresses: %q, database: %q, user: %q, password: %q}\n",
		config, engine.Addresses, engine.Database, engine.User, engine.Password), 0o600))
	server, err := app.OpenServer(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	return &Keeper{
		API: client.New(func(context.Context) (client.Endpoint, error) { return server.Endpoint, nil }),
		Dir: dir, Data: options.DataDir(), Days: 1,
		Say: func(format string, args ...any) {
			if !strings.HasPrefix(format, "Building") {
				t.Errorf(format, args...)
			}
		},
	}
}

func TestTheShopOpensWholeAndAgainDaysLater(t *testing.T) {
	k, ctx, today := newKeeper(t), t.Context(), tags.DateOf(time.Now().UTC())
	must(t, k.Open(ctx, today-2))
	later := &Keeper{API: k.API, Dir: k.Dir, Data: k.Data, Days: HistoryDays, Say: k.Say}
	must(t, later.Open(ctx, today))

	t.Run("each day is built once, with only the planted flaws", func(t *testing.T) {
		for id := 1; id <= 4; id++ {
			var build meta.Build
			must(t, k.API.Get(ctx, fmt.Sprint("/builds/", id), &build))
			if build.Day != today-4+tags.Date(id) || len(build.Warnings) > 0 {
				t.Errorf("build %d is of %s, with the warnings %q", id, build.Day, build.Warnings)
			}
			for _, source := range build.Sources {
				flawed := source.Name == "products" || source.Name == "reviews" || source.Name == "orders"
				if (source.Rejected > 0) != flawed || source.Rejected > source.Rows/1000 || source.Unmatched > 0 {
					t.Errorf("build %d: %+v", id, source)
				}
			}
		}
	})
	t.Run("every example selects some products", func(t *testing.T) {
		for _, example := range Examples {
			var page struct{ Count int }
			must(t, k.API.Ask(ctx, "/select", object{"rule": example.Rule}, &page))
			if page.Count < 10 || page.Count > 4000 {
				t.Errorf("%s selects %d products", example.Rule, page.Count)
			}
		}
	})
	t.Run("every saved view has rows", func(t *testing.T) {
		var list struct{ Views []views.View }
		must(t, k.API.Get(ctx, "/views", &list))
		if len(list.Views) == 0 {
			t.Error("there is no view")
		}
		for _, view := range list.Views {
			var answer struct{ Rows []object }
			if must(t, k.API.Ask(ctx, "/query", view.Query, &answer)); len(answer.Rows) < 5 {
				t.Errorf("%s has the rows %v", view.Name, answer.Rows)
			}
		}
	})
	t.Run("proposals are in every state", func(t *testing.T) {
		var page proposals.ProposalPage
		must(t, k.API.Get(ctx, "/pools/"+promotion+"/proposals", &page))
		for _, state := range []string{"pending", "failed", "accepted", "rejected"} {
			if page.States[state] == 0 {
				t.Errorf("none is %s: %v", state, page.States)
			}
		}
	})
	t.Run("the check rejects one reading, and the spike and the reset add nothing", func(t *testing.T) {
		var list api.StreamList
		must(t, k.API.Get(ctx, "/streams", &list))
		if views, meters := list.Streams[0], list.Streams[1]; views.Rows == 0 || views.Rejected != 0 || meters.Rejected != 1 {
			t.Errorf("the streams are %+v", list.Streams)
		}
		var answer struct{ Total struct{ Most float64 } }
		must(t, k.API.Ask(ctx, "/query", object{"source": "meters", "measures": []object{{"name": "most", "fn": "max", "of": "kwh"}}}, &answer))
		if most := answer.Total.Most; most < 35 || most > 140 {
			t.Errorf("the most used between two readings is %v kWh", most)
		}
	})
}
