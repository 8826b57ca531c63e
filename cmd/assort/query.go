package main

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/olap"
)

func (c *cli) queryCommand() *cobra.Command {
	var (
		query    olap.Query
		measures []string
		limit    int
	)
	cmd := &cobra.Command{
		Use:   "query",
		Short: "Break a selection down: measures, by tags",
		Long: `Break a selection down: measures, by tags.

A measure is count, or FN:TAG or FN(TAG) with FN among count, sum, avg, min, max
and count_distinct, or percentile:TAG:P with P from 0 to 1. NAME= before it names it.`,
		Example: `  assort query --by department --measure count,sum:revenue --sort -sum_revenue
  assort query --rule "stock > 0" --by brand --measure p90=percentile:price:0.9`,
		Args: cobra.NoArgs,
	}
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) (err error) {
		if query.Measures, err = parseMeasures(measures); err != nil {
			return err
		}
		if cmd.Flags().Changed("limit") {
			query.Limit = &limit
		}
		var answer json.RawMessage
		if err := api.Ask(ctx, "/query", query, &answer); err != nil {
			return err
		}
		return show(c, answer, func(answer *olap.Answer) { c.printBreakdown(answer, len(query.Dimensions)) })
	})
	flags := cmd.Flags()
	flags.StringVar(&query.Rule, "rule", "", "the `RULE` that picks the products (default all)")
	flags.StringSliceVar(&query.Dimensions, "by", nil, "the `TAGS` to group by")
	flags.StringArrayVar(&measures, "measure", nil, "the `MEASURES` of each group (default count)")
	flags.StringSliceVar(&query.Sort, "sort", nil, "the `NAMES` of tags or measures to sort by, each with a leading - for descending")
	flags.IntVar(&limit, "limit", olap.DefaultLimit, "show `N` groups")
	poolFlags(cmd, &query.Pool, &query.Day)
	flags.StringVar(&query.Engine, "engine", "", "force one `ENGINE`: clickhouse or search")
	return cmd
}

var (
	// listedMeasure ends at a comma, unless that is within brackets.
	listedMeasure = regexp.MustCompile(`(?:\([^)]*\)|[^,])+`)
	// measureParts are the name, the function, and its arguments in either form.
	measureParts   = regexp.MustCompile(`^(?:([^=:(]+)=)?\s*(\w+)\s*(?::(.*)|\((.*)\))?$`)
	percentileArgs = regexp.MustCompile(`^(.*)[:,]\s*([^:,]*)$`)
)

func parseMeasures(lists []string) ([]olap.Measure, error) {
	var measures []olap.Measure
	for _, list := range lists {
		for _, text := range listedMeasure.FindAllString(list, -1) {
			measure, ok := parseMeasure(strings.TrimSpace(text))
			if !ok {
				return nil, fmt.Errorf("cannot read the measure %q; write it like count, sum:revenue, total=sum:revenue or percentile:price:0.9", text)
			}
			measures = append(measures, measure)
		}
	}
	return measures, nil
}

func parseMeasure(text string) (measure olap.Measure, ok bool) {
	parts := measureParts.FindStringSubmatch(text)
	if parts == nil {
		return measure, false
	}
	measure = olap.Measure{Name: strings.TrimSpace(parts[1]), Fn: strings.ToLower(parts[2]), Of: parts[3] + parts[4]}
	if measure.Fn == "percentile" {
		args := percentileArgs.FindStringSubmatch(measure.Of)
		if args == nil {
			return measure, false
		}
		p, err := strconv.ParseFloat(strings.TrimSpace(args[2]), 64)
		if err != nil {
			return measure, false
		}
		measure.Of, measure.P = args[1], &p
	}
	if measure.Of = strings.TrimSpace(measure.Of); measure.Fn == "count" && measure.Of == "*" {
		measure.Of = ""
	}
	return measure, true
}

func (c *cli) printBreakdown(answer *olap.Answer, dimensions int) {
	cells := func(values map[string]any) []any {
		row := make([]any, len(answer.Columns))
		for i, name := range answer.Columns {
			row[i] = values[name]
		}
		return row
	}
	var rows [][]any
	total := cells(answer.Total)
	if dimensions > 0 {
		total[0] = "(total)"
		for _, values := range answer.Rows {
			row := cells(values)
			for i := range dimensions {
				if row[i] == nil {
					row[i] = "(missing)"
				}
			}
			rows = append(rows, row)
		}
	}
	printTable(c.out, answer.Columns, append(rows, total))
	if answer.Truncated {
		say(c.progress, "there are more groups, which the total includes; --limit shows more")
	}
}
