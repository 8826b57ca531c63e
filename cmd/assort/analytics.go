package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/olap/views"
	webapi "github.com/assort-dev/assort/web/api"
)

func (c *cli) performanceCommand() *cobra.Command {
	var (
		request  olap.PerformanceRequest
		measures []string
	)
	cmd := poolCommand("performance NAME", "Measure a pool by day, beside the rest of its categories")
	cmd.Long = cmd.Short + ".\n\n" + measureHelp
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) (err error) {
		if request.Measures, err = parseMeasures(measures); err != nil {
			return err
		}
		var answer json.RawMessage
		if err := api.Ask(ctx, poolPath(args[0])+"/performance", request, &answer); err != nil {
			return err
		}
		return show(c, answer, c.printPerformance)
	})
	flags := cmd.Flags()
	flags.StringVar(&request.Source, "source", "", "the `NAME` of a source or stream (default the only source with a time)")
	flags.StringVar(&request.From, "from", "", "the first `DAY` (default 29 days before --to)")
	flags.StringVar(&request.To, "to", "", "the last `DAY` (default the one being served)")
	flags.StringVar(&request.Where, "where", "", "the `RULE` that picks the source's own rows")
	flags.StringArrayVar(&measures, "measure", nil, "the `MEASURES` (default rows, visitors and amounts)")
	return cmd
}

func (c *cli) printPerformance(performance *olap.Performance) {
	if len(performance.Days) == 0 {
		say(c.out, "The pool has no snapshot on any of these days.")
		return
	}
	headings := []string{"day", "members"}
	for _, name := range performance.Columns {
		headings = append(headings, name, "(rest)")
	}
	line := func(sides olap.Sides, row ...any) []any {
		for _, name := range performance.Columns {
			row = append(row, sides.Pool[name], sides.Rest[name])
		}
		return row
	}
	var rows [][]any
	for _, day := range performance.Days {
		rows = append(rows, line(day.Sides, day.Day, count(day.Members)))
	}
	printTable(c.out, headings, append(rows, line(performance.Total, "(total)", nil)))
}

func (c *cli) rollupsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rollups", Short: "List the rollups, with their size and how many days each has", Args: cobra.NoArgs}
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) error {
		return showPath(ctx, c, api, "/rollups", func(status *rollup.Status) {
			var rows [][]any
			for _, r := range status.Rollups {
				rows = append(rows, []any{r.Name, fmt.Sprintf("%d of %d", r.Ready, r.Days), count(r.Cells), humanize.Bytes(r.Bytes)})
			}
			if len(rows) > 0 {
				printTable(c.out, []string{"rollup", "days", "cells", "size"}, rows)
			} else {
				say(c.out, "There are no rollups, so queries read raw rows.")
			}
			for _, problem := range status.Problems {
				say(c.progress, "%s", problem)
			}
		})
	})
	return cmd
}

func (c *cli) viewsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "views", Short: "List the saved views, which `assort query --save` adds to", Args: cobra.NoArgs}
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) error {
		return showPath(ctx, c, api, "/views", func(list *webapi.ViewList) {
			var rows [][]any
			for _, view := range list.Views {
				rows = append(rows, []any{view.Name, view.ID, view.Owner, view.Shared, view.Description})
			}
			printTable(c.out, []string{"view", "id", "owner", "shared", "description"}, rows)
		})
	})
	onView := func(use, short string, act func(ctx context.Context, api *client.Client, view *views.View) error) {
		cmd.AddCommand(&cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1),
			RunE: c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
				named, err := viewsNamed(ctx, api, args[0])
				if err == nil && (len(named) == 0 || len(named) > 1 && !named[0].Mine) {
					err = fmt.Errorf("%d views have the name or id %q; `assort views` lists them with their ids", len(named), args[0])
				}
				if err != nil {
					return err
				}
				return act(ctx, api, named[0])
			})})
	}
	onView("run NAME", "Answer a saved view's query", func(ctx context.Context, api *client.Client, view *views.View) error {
		return c.showBreakdown(ctx, api, view.Query)
	})
	onView("delete NAME", "Delete a saved view", func(ctx context.Context, api *client.Client, view *views.View) error {
		var answer json.RawMessage
		if err := api.Send(ctx, http.MethodDelete, viewPath(view), nil, &answer); err != nil {
			return err
		}
		return show(c, answer, func(view *views.View) { say(c.out, "Deleted the view %s.", oneLine(view.Name)) })
	})
	return cmd
}

func viewPath(view *views.View) string { return "/views/" + url.PathEscape(view.ID) }

// viewsNamed returns the views with a name or id, the caller's own first.
func viewsNamed(ctx context.Context, api *client.Client, name string) (named []*views.View, err error) {
	var list webapi.ViewList
	err = api.Get(ctx, "/views", &list)
	for _, view := range list.Views {
		if view.ID != name && !strings.EqualFold(view.Name, strings.TrimSpace(name)) {
			continue
		}
		if named = append(named, view); view.Mine {
			slices.Reverse(named)
		}
	}
	return named, err
}

// saveView shares a query under a name, in place of the caller's own view of that name.
func saveView(ctx context.Context, api *client.Client, name string, query olap.Query) error {
	named, err := viewsNamed(ctx, api, name)
	if err != nil {
		return err
	}
	method, path, draft := http.MethodPost, "/views", views.Draft{Name: name, Shared: true}
	if len(named) > 0 && named[0].Mine {
		method, path, draft = http.MethodPut, viewPath(named[0]), named[0].Draft
	}
	draft.Query = query
	return api.Send(ctx, method, path, draft, new(json.RawMessage))
}
