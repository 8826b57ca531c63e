package main

import (
	"context"
	"errors"
	"log/slog"
	"net"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/config"
	"github.com/assort-dev/assort/internal/meta"
)

func listenFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("listen", "127.0.0.1:8080", "the `ADDRESS` to serve on")
}

func (c *cli) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the API and keep the build schedule",
		Args:  cobra.NoArgs,
	}
	address := listenFlag(cmd)
	check := cmd.Flags().Bool("check", false, "check the config and exit, starting nothing")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *check {
			_, err := config.Load(c.options.Config)
			if err == nil {
				say(c.out, "%s has no faults", c.options.Config)
			}
			return err
		}
		listener, err := app.Listen(*address)
		if err != nil {
			return err
		}
		defer listener.Close()
		c.options.Log = slog.New(slog.NewTextHandler(c.progress, nil))
		return c.serve(cmd.Context(), listener, func(ctx context.Context, server *app.App) error {
			token, err := server.Token(ctx, false)
			if token != "" {
				say(c.out, "The administrator's token, shown only now (`assort token` makes a fresh one):\n%s", token)
			}
			c.options.Log.Info("serving", "url", app.URL(listener))
			return err
		})
	}
	return cmd
}

// serve runs a server until a signal, which is no failure whenever it comes.
// Callers wait in the listener's queue until prepare is done.
func (c *cli) serve(ctx context.Context, listener net.Listener, prepare func(context.Context, *app.App) error) error {
	slog.SetDefault(c.options.Log)
	c.options.Listen = listener.Addr().String()
	server, err := app.OpenServer(ctx, c.options)
	if err == nil {
		if err = prepare(ctx, server); err == nil {
			err = server.Serve(ctx, listener)
		}
	}
	if ctx.Err() != nil {
		err = nil
	}
	if server != nil {
		err = errors.Join(err, server.Close())
	}
	if !errors.Is(err, meta.ErrReplaced) || ctx.Err() != nil {
		return err
	}
	c.options.Log.Warn("starting afresh, to join the servers that went on without this one", "reason", err)
	listener.Close()
	if listener, err = app.Listen(c.options.Listen); err != nil {
		return err
	}
	defer listener.Close()
	return c.serve(ctx, listener, prepare)
}
