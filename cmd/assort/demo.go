package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/demo"
	"github.com/assort-dev/assort/internal/nightly"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/tags"
	webapi "github.com/assort-dev/assort/web/api"
)

const (
	demoFolder = "assort-demo"
	// demoMark, in a data folder, says that a demo may publish there.
	demoMark = "demo"
	// demoPastMark says that the demo's pools and their history are complete.
	demoPastMark = "demo-history"
)

func (c *cli) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Make a sample shop, build it and serve it",
		Example: "  assort demo\n  assort demo --listen 127.0.0.1:9090",
		Args:    cobra.NoArgs,
	}
	address := listenFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		listener, err := app.Listen(*address)
		if err != nil {
			return err
		}
		defer listener.Close()
		today := tags.DateOf(time.Now().UTC())
		if err := c.writeDemo(today, cmd.Flags().Changed("config")); err != nil {
			return err
		}
		return c.serve(cmd.Context(), listener, func(ctx context.Context, server *app.App) error {
			api := client.New(func(context.Context) (client.Endpoint, error) { return server.Endpoint, nil })
			if err := c.buildDemoPast(ctx, api, today); err != nil {
				return err
			}
			if err := c.build(ctx, api, nightly.Request{Day: &today, Force: true}); err != nil {
				return err
			}
			token, err := server.Token(ctx, true)
			if err != nil {
				return err
			}
			path, err := server.SignInPath(ctx, "demo")
			if err == nil {
				c.welcome(app.URL(listener)+path, token)
			}
			return err
		})
	}
	return cmd
}

// buildDemoPast gives a demo its pools and their last few days. Once that has
// run to its end, the demo is left as its user has made it.
func (c *cli) buildDemoPast(ctx context.Context, api *client.Client, today tags.Date) error {
	mark := filepath.Join(c.options.DataDir(), demoPastMark)
	if _, err := os.Stat(mark); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	quiet := *c
	quiet.out, quiet.progress = io.Discard, io.Discard
	first := today - demo.HistoryDays
	for day := first; day < today; day++ {
		say(c.progress, "Building %s, so that the pools have a history...", day)
		if err := quiet.build(ctx, api, nightly.Request{Day: &day, Force: true}); err != nil {
			return err
		}
		if day == first {
			if err := publishDemoPools(ctx, api); err != nil {
				return err
			}
		}
	}
	return os.WriteFile(mark, nil, 0o600)
}

// publishDemoPools passes over those that an interrupted run has published.
func publishDemoPools(ctx context.Context, api *client.Client) error {
	var list webapi.PoolList
	if err := api.Get(ctx, "/pools", &list); err != nil {
		return err
	}
	for _, p := range demo.Pools {
		if slices.ContainsFunc(list.Pools, func(had pool.Summary) bool { return had.Name == p.Name && had.Published != nil }) {
			continue
		}
		err := api.Send(ctx, http.MethodPut, poolPath(p.Name), p.Draft, nil)
		if err == nil {
			err = api.Do(ctx, poolPath(p.Name)+"/publish", nil, nil)
		}
		if err != nil {
			return fmt.Errorf("publish the demo's pool %s: %w", p.Name, err)
		}
	}
	return nil
}

// writeDemo writes the shop, and points the options at it.
func (c *cli) writeDemo(today tags.Date, configGiven bool) error {
	beside := filepath.Dir(filepath.Clean(c.options.Data))
	if configGiven {
		beside = filepath.Dir(c.options.Config)
	}
	if err := checkDemoData(c.options.Data); err != nil {
		return err
	}
	// The place that --config names is used only if the shop may have it.
	asked := configGiven && filepath.Base(c.options.Config) == defaultConfig
	if !asked || demo.Write(beside, today) != nil {
		c.options.Config = filepath.Join(beside, demoFolder, defaultConfig)
		if err := demo.Write(filepath.Dir(c.options.Config), today); err != nil {
			return err
		}
	}
	say(c.progress, "The sample shop is in %s", filepath.Dir(c.options.Config))
	if err := os.MkdirAll(c.options.DataDir(), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(c.options.DataDir(), demoMark), nil, 0o600)
}

// checkDemoData keeps the sample shop from being published over a real one.
func checkDemoData(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, demoMark)); dir != "" && errors.Is(err, os.ErrNotExist) && app.HoldsData(dir) {
		return fmt.Errorf("%s holds your own builds; give the demo another folder with --data", dir)
	}
	return nil
}

func (c *cli) welcome(url, token string) {
	say(c.out, `
The demo is ready. Ctrl-C stops it.

  Open   %s
  Token  %s

Try these in another terminal:

  assort select "%s" --funnel%s
  assort query --by department --measure count,sum:revenue_30d%[4]s
  assort pools%[4]s
  assort pools diff best-sellers%[4]s
`, url, cmp.Or(token, "as set in "+app.TokenVariable), demo.Examples[0].Rule, c.placeFlags())
}
