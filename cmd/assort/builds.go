package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/meta"
	webapi "github.com/assort-dev/assort/web/api"
)

func (c *cli) buildsCommand() *cobra.Command {
	cmd := c.listBuildsCommand()
	cmd.Use, cmd.Short = "builds", "List builds, read their reports, release one or roll one back"
	cmd.AddCommand(c.listBuildsCommand(), c.showBuildCommand(), c.releaseCommand(), c.rollbackCommand(), c.rejectsCommand())
	return cmd
}

func (c *cli) listBuildsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the latest builds", Args: cobra.NoArgs}
	limit := cmd.Flags().Int("limit", 20, "show `N` builds")
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) error {
		return showPath(ctx, c, api, fmt.Sprint("/builds?limit=", *limit), func(list *webapi.BuildList) {
			rows := make([][]any, len(list.Builds))
			for i, b := range list.Builds {
				rows[i] = []any{b.ID, b.Day, stateOf(b), count(b.Products), b.Started.Local().Format(time.DateTime), timeTaken(b), b.Error}
			}
			printTable(c.out, []string{"id", "day", "state", "products", "started", "took", "why"}, rows)
		})
	})
	return cmd
}

// chosenBuild returns the path of the build that args name, or else of the newest.
func chosenBuild(ctx context.Context, api *client.Client, args []string) (string, error) {
	if len(args) > 0 {
		id, err := strconv.ParseInt(args[0], 10, 64)
		if err != nil {
			return "", fmt.Errorf("%q is not a build's number; `assort builds` lists them", args[0])
		}
		return buildPath(id), nil
	}
	var list webapi.BuildList
	if err := api.Get(ctx, "/builds?limit=1", &list); err != nil {
		return "", err
	}
	if len(list.Builds) == 0 {
		return "", errors.New("there is no build yet; run `assort build`")
	}
	return buildPath(list.Builds[0].ID), nil
}

func (c *cli) showBuildCommand() *cobra.Command {
	return &cobra.Command{
		Use: "show [ID]", Short: "Print a build's report (default the newest)", Args: cobra.MaximumNArgs(1),
		RunE: c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
			path, err := chosenBuild(ctx, api, args)
			if err != nil {
				return err
			}
			var answer json.RawMessage
			if err := api.Get(ctx, path, &answer); err != nil {
				return err
			}
			if err := c.showBuild(ctx, api, answer); err != nil || c.json {
				return err
			}
			return show(c, answer, func(build *meta.Build) {
				if build.Error != "" {
					say(c.out, "%s", build.Error)
				}
			})
		}),
	}
}

func (c *cli) releaseCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "release ID", Short: "Publish a held build", Args: cobra.ExactArgs(1)}
	force := cmd.Flags().Bool("force", false, "release it even if another build has gone into service since it began")
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
		path, err := chosenBuild(ctx, api, args)
		if err != nil {
			return err
		}
		return c.switchBuild(ctx, api, path+"/release", webapi.Release{Force: *force})
	})
	return cmd
}

func (c *cli) rollbackCommand() *cobra.Command {
	return &cobra.Command{
		Use: "rollback", Short: "Serve the previous generation again", Args: cobra.NoArgs,
		RunE: c.calling(app.Changing, func(ctx context.Context, api *client.Client, _ []string) error {
			return c.switchBuild(ctx, api, "/builds/rollback", nil)
		}),
	}
}

func (c *cli) switchBuild(ctx context.Context, api *client.Client, path string, request any) error {
	return showChange(ctx, c, api, http.MethodPost, path, request, func(build *meta.Build) {
		say(c.out, "Serving build %d: %s on %s", build.ID, count(build.Products).of("product"), build.Day)
	})
}

func (c *cli) rejectsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rejects [ID]", Short: "Print the rows that a build rejected (default the newest)", Args: cobra.MaximumNArgs(1)}
	source := cmd.Flags().String("source", "", "only the rows of this `SOURCE`")
	out := cmd.Flags().String("out", "", "write them to a .csv, .tsv, .jsonl or .xlsx `FILE`")
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
		path, err := chosenBuild(ctx, api, args)
		if err != nil {
			return err
		}
		return c.download(ctx, api, path+"/rejects", url.Values{"source": {*source}}, *out)
	})
	return cmd
}
