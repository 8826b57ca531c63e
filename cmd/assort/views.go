package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/olap/views"
	webapi "github.com/assort-dev/assort/web/api"
)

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
		return showChange(ctx, c, api, http.MethodDelete, viewPath(view), nil, func(view *views.View) { say(c.out, "Deleted the view %s.", oneLine(view.Name)) })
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
