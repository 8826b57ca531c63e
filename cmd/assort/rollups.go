package main

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/olap/rollup"
)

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
