package main

import (
	"context"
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
		view     string
	)
	cmd := &cobra.Command{
		Use:   "query",
		Short: "Break products or their events down: measures, by dimensions",
		Long: `Break products, or the rows of a source or stream, down: measures, by dimensions.

` + measureHelp,
		Args: cobra.NoArgs,
	}
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) (err error) {
		if query.Measures, err = parseMeasures(measures); err != nil {
			return err
		}
		if cmd.Flags().Changed("limit") {
			query.Limit = &limit
		}
		if err := c.showBreakdown(ctx, api, query); err != nil || view == "" {
			return err
		}
		return saveView(ctx, api, view, query)
	})
	flags := cmd.Flags()
	flags.StringVar(&query.Source, "source", "", "the `NAME` of a source or stream (default products)")
	flags.StringVar(&query.Rule, "rule", "", "the `RULE` that picks the products (default all)")
	flags.StringVar(&query.Where, "where", "", "the `RULE` that picks the source's own rows")
	flags.StringVar(&query.From, "from", "", "the first `DAY`")
	flags.StringVar(&query.To, "to", "", "the last `DAY`")
	flags.StringSliceVar(&query.Dimensions, "by", nil, "the `NAMES` to group by: tags, columns, or time:hour, day, week, month, quarter or year")
	flags.StringArrayVar(&measures, "measure", nil, "the `MEASURES` of each group (default count)")
	flags.StringVar(&query.Having, "having", "", "the `RULE`, over the measures' names, that picks the groups")
	flags.StringSliceVar(&query.Sort, "sort", nil, "the `NAMES` of dimensions or measures to sort by, each with a leading - for descending")
	flags.IntVar(&limit, "limit", olap.DefaultLimit, "show `N` groups")
	flags.IntVar(&query.Top, "top", 0, "keep the best `N` values of the dimensions other than time, and show the rest as one")
	flags.BoolVar(&query.Fill, "fill", false, "show the periods that have no rows too")
	flags.StringVar(&query.Compare, "compare", "", "show an earlier `PERIOD` beside each measure: previous or year")
	flags.BoolVar(&query.Approximate, "approximate", false, "let distinct counts be estimated")
	flags.StringVar(&view, "save", "", "keep the query as a shared view of this `NAME`")
	poolFlags(cmd, &query.Pool, &query.Day)
	flags.StringVar(&query.Engine, "engine", "", "force one `ENGINE`: clickhouse or search")
	return cmd
}

func (c *cli) showBreakdown(ctx context.Context, api *client.Client, query olap.Query) error {
	return showAnswer(ctx, c, api, "/query", query, c.printBreakdown)
}

const measureHelp = `A measure is count, or FN:NAME or FN(NAME) with FN among count, sum, avg, min, max
and count_distinct, or percentile:NAME:P with P from 0 to 1, or A/B for the ratio of
two other measures. NAME= before it names it, and "where RULE" after the last in
a --measure picks that one's rows.`

var (
	measureRule = regexp.MustCompile(`(?is)\s+where\s+`)
	ratioParts  = regexp.MustCompile(`^(?:([^=:(]+)=)?([^=:(/]+)/([^=:(/]+)$`)
	// listedMeasure ends at a comma, unless that is within brackets.
	listedMeasure = regexp.MustCompile(`(?:\([^)]*\)|[^,])+`)
	// measureParts are the name, the function, and its arguments in either form.
	measureParts   = regexp.MustCompile(`^(?:([^=:(]+)=)?\s*(\w+)\s*(?::(.*)|\((.*)\))?$`)
	percentileArgs = regexp.MustCompile(`^(.*)[:,]\s*([^:,]*)$`)
)

func parseMeasures(lists []string) ([]olap.Measure, error) {
	var measures []olap.Measure
	for _, list := range lists {
		parts := append(measureRule.Split(list, 2), "")
		texts := listedMeasure.FindAllString(parts[0], -1)
		if len(texts) == 0 {
			texts = []string{list}
		}
		for i, text := range texts {
			measure, ok := parseMeasure(strings.TrimSpace(text))
			if i == len(texts)-1 {
				measure.Where = parts[1]
			}
			if !ok {
				return nil, fmt.Errorf("cannot read the measure %q; write it like count, sum:revenue, total=sum:revenue, percentile:price:0.9 or basket=total/count", text)
			}
			measures = append(measures, measure)
		}
	}
	return measures, nil
}

func parseMeasure(text string) (measure olap.Measure, ok bool) {
	if parts := ratioParts.FindStringSubmatch(text); parts != nil {
		return olap.Measure{Name: strings.TrimSpace(parts[1]), Fn: "ratio", Of: strings.TrimSpace(parts[2]), Per: strings.TrimSpace(parts[3])}, true
	}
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

func (c *cli) printBreakdown(answer *olap.Answer) {
	headings, rows := answer.Table("(missing)")
	for i, heading := range headings {
		if strings.HasSuffix(heading, " "+olap.Before) {
			headings[i] = olap.Before // it stands beside its measure
		}
	}
	printTable(c.out, headings, rows)
	if answer.Previous != nil {
		say(c.progress, "before is %s to %s", answer.Previous.From, answer.Previous.To)
	}
	if answer.Approximate {
		say(c.progress, "distinct counts are estimates")
	}
	if answer.Rollup != "" {
		say(c.progress, "read from the rollup of %s", answer.Rollup)
	}
	if answer.Truncated {
		say(c.progress, "there are more groups, which the total includes; --limit shows more")
	}
}
