package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/demo"
	"github.com/assort-dev/assort/tags"
)

const (
	demoFolder = "assort-demo"
	// demoMark, in a data folder, says that a demo may publish there.
	demoMark = "demo"
	// demoUser is the admin who signs in, and the author of what the demo saves.
	demoUser = "demo"
)

func (c *cli) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Make a sample shop, build it and serve it",
		Args:  cobra.NoArgs,
	}
	address := listenFlag(cmd)
	days := cmd.Flags().Int("days", demo.HistoryDays, "build this many `DAYS` before today, as the pools' history")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *days < 0 || *days > demo.MostDays {
			return fmt.Errorf("--days is %d; use 0 to %d", *days, demo.MostDays)
		}
		listener, err := app.Listen(*address)
		if err != nil {
			return err
		}
		defer listener.Close()
		if err := c.placeDemo(cmd.Flags().Changed("config")); err != nil {
			return err
		}
		var trading sync.WaitGroup
		ctx, stop := context.WithCancel(cmd.Context())
		defer trading.Wait()
		defer stop()
		return c.serve(ctx, listener, func(ctx context.Context, server *app.App) error {
			shop := &demo.Keeper{
				API: client.New(func(context.Context) (client.Endpoint, error) { return server.EndpointAs(demoUser), nil }),
				Dir: filepath.Dir(c.options.Config), Data: c.options.DataDir(), Days: *days,
				Say: func(format string, args ...any) { say(c.progress, format, args...) },
			}
			if err := shop.Open(ctx, tags.DateOf(time.Now().UTC())); err != nil {
				return err
			}
			token, err := server.Token(ctx, true)
			if err != nil {
				return err
			}
			path, err := server.SignInPath(ctx, demoUser)
			if err != nil {
				return err
			}
			trading.Go(func() { shop.Trade(ctx) })
			c.welcome(app.URL(listener)+path, token)
			return nil
		})
	}
	return cmd
}

// placeDemo finds the shop a folder, and points the options at it.
func (c *cli) placeDemo(configGiven bool) error {
	beside := filepath.Dir(filepath.Clean(c.options.Data))
	if configGiven {
		beside = filepath.Dir(c.options.Config)
	}
	if err := checkDemoData(c.options.Data); err != nil {
		return err
	}
	// The place that --config names is used only if the shop may have it.
	asked := configGiven && filepath.Base(c.options.Config) == defaultConfig
	if !asked || demo.Claim(beside) != nil {
		c.options.Config = filepath.Join(beside, demoFolder, defaultConfig)
		if err := demo.Claim(filepath.Dir(c.options.Config)); err != nil {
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
The demo is ready, and its stock, prices, views and meters are moving. Ctrl-C stops it.

  Open   %s
  Token  %s

Try these in another terminal:

  assort select "%s" --funnel%s
  assort query --by department --measure count,sum:revenue_30d%[4]s
  assort pools%[4]s
  assort pools diff best-sellers%[4]s
  assort query --source meters --by time:day --measure sum:kwh,sum:litres%[4]s
`, url, cmp.Or(token, "as set in "+app.TokenVariable), demo.Examples[0].Rule, c.placeFlags())
}
