package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/olap"
)

func (c *cli) sourcesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sources",
		Short: "List the sources and streams that can be queried, with their columns",
		Args:  cobra.NoArgs,
		RunE: c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) error {
			return showPath(ctx, c, api, "/sources", c.printSources)
		}),
	}
}

func (c *cli) printSources(list *olap.SourceList) {
	if len(list.Sources) == 0 {
		say(c.out, "There is nothing to query but products.")
	}
	for i, source := range list.Sources {
		about := count(source.Rows).of("row")
		if source.Kind == "stream" {
			about = "a stream"
		} else if source.Days > 0 {
			about += " from " + source.First + " to " + source.Last
		}
		if i > 0 {
			say(c.out, "")
		}
		say(c.out, "%s: %s", source.Name, about)
		rows := make([][]any, len(source.Columns))
		for i, column := range source.Columns {
			rows[i] = []any{column.Name, column.Type, column.Lookup}
		}
		printTable(c.out, []string{"column", "type", "lookup"}, rows)
	}
}
