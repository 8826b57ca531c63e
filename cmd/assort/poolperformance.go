package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/olap"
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
		return showAnswer(ctx, c, api, poolPath(args[0])+"/performance", request, c.printPerformance)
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
