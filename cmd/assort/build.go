package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/nightly"
	"github.com/assort-dev/assort/tags"
	webapi "github.com/assort-dev/assort/web/api"
)

const (
	pollInterval  = 100 * time.Millisecond
	cancelTimeout = 15 * time.Second
)

func (c *cli) buildCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build",
		Short: "Read the sources, load and reconcile the engines, and publish",
		Args:  cobra.NoArgs,
	}
	day := cmd.Flags().String("day", "", "the business `DAY` to build, as YYYY-MM-DD (default today)")
	force := cmd.Flags().Bool("force", false, "publish even if a check would hold the build")
	skipSearch := cmd.Flags().Bool("skip-search", false, "make no search indices, as for a past day that a later build will replace")
	cmd.RunE = c.calling(app.Building, func(ctx context.Context, api *client.Client, _ []string) error {
		request := nightly.Request{Force: *force, SkipSearch: *skipSearch}
		if cmd.Flags().Changed("day") {
			request.Day = new(tags.Date)
			if err := request.Day.UnmarshalText([]byte(*day)); err != nil {
				return fmt.Errorf("--day: %w", err)
			}
		}
		return c.build(ctx, api, request)
	})
	return cmd
}

// build runs a build to its end and reports on it. Only a published one is a success.
func (c *cli) build(ctx context.Context, api *client.Client, request nightly.Request) error {
	var started webapi.StartedBuild
	if err := api.Do(ctx, "/builds", request, &started); err != nil {
		return err
	}
	build, answer, err := c.follow(ctx, api, started.ID)
	if ctx.Err() != nil {
		return cancelBuild(ctx, api, started.ID)
	}
	if err != nil {
		return err
	}
	if err := c.showBuild(ctx, api, answer); err != nil {
		return err
	}
	switch build.State {
	case meta.Held:
		return fmt.Errorf("build %d is held: %s\nTo publish it as it is: assort builds release %[1]d%[3]s", build.ID, build.Error, c.placeFlags())
	case meta.Failed:
		return fmt.Errorf("build %d failed: %s", build.ID, build.Error)
	}
	return nil
}

// follow tells of a build's stages until it ends.
func (c *cli) follow(ctx context.Context, api *client.Client, id int64) (*meta.Build, json.RawMessage, error) {
	defer c.progress.end()
	for ended, last := 0, ""; ; {
		var answer json.RawMessage
		var build meta.Build
		if err := api.Get(ctx, buildPath(id), &answer); err != nil {
			return nil, nil, err
		}
		if err := client.Decode(answer, &build); err != nil {
			return nil, nil, err
		}
		for ; ended < len(build.Stages); ended++ {
			say(c.progress, "%s: done in %.1f s", build.Stages[ended].Name, build.Stages[ended].Seconds)
		}
		if build.State != meta.Running {
			return &build, answer, nil
		}
		if build.Stage != last && c.progress.width() == 0 {
			say(c.progress, "%s...", build.Stage)
		}
		const steps = 1000
		if last = build.Stage; build.Fraction > 0 {
			c.progress.step(last, build.Progress, int64(build.Fraction*steps), steps)
		} else {
			c.progress.step(last, build.Progress, 0, unknown)
		}
		select {
		case <-ctx.Done():
			return nil, nil, context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
}

func cancelBuild(ctx context.Context, api *client.Client, id int64) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer cancel()
	var build meta.Build
	if err := api.Do(ctx, buildPath(id)+"/cancel", nil, &build); err != nil {
		return fmt.Errorf("cancel build %d: %w", id, err)
	}
	if build.State != meta.Failed {
		return fmt.Errorf("build %d was %s before it could be cancelled", id, build.State)
	}
	return fmt.Errorf("build %d was cancelled; what is served has not changed", id)
}

func buildPath(id int64) string { return fmt.Sprint("/builds/", id) }
