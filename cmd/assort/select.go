package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/sheet"
)

func (c *cli) selectCommand() *cobra.Command {
	var (
		request selection.Request
		limit   int
		out     string
		scored  scoreFlags
	)
	cmd := &cobra.Command{
		Use:   "select [RULE]",
		Short: "Count the products that match a rule, and show the first",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				return errors.New(`put the whole rule in double quotes, as in: assort select "price < 20"`)
			}
			return nil
		},
	}
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
		var err error
		if request.Rule, err = readRule(cmd, strings.Join(args, "")); err != nil {
			return err
		}
		if request.Score, err = scored.score(); err != nil {
			return err
		}
		if request.Score != nil && len(request.Sort) == 0 {
			request.Sort = []string{"-" + selection.ScoreName}
		}
		if cmd.Flags().Changed("limit") {
			request.Limit = &limit
		}
		if out != "" {
			return c.selectToFile(ctx, api, request, out)
		}
		// An answer does not say which tag is the key, and chosen columns may lack it.
		var catalogue selection.TagList
		if len(request.Columns) > 0 && !c.json {
			if err := api.Get(ctx, "/tags", &catalogue); err != nil {
				return err
			}
		}
		return showAnswer(ctx, c, api, "/select", request, func(answer *selection.Answer) { c.printSelection(answer, catalogue.Key) })
	})
	flags := cmd.Flags()
	flags.StringSliceVar(&request.Columns, "columns", nil, "the `TAGS` to show, or '*' for all")
	flags.StringSliceVar(&request.Sort, "sort", nil, "the `TAGS` to sort by, each with a leading - for descending")
	flags.IntVar(&limit, "limit", 0, "show `N` products, or with 0 only count (default 20, or with --out all)")
	flags.BoolVar(&request.Funnel, "funnel", false, "count what is left after each top-level and")
	scored.register(cmd)
	flags.BoolVar(&request.Shares, "shares", false, "with --score, show what each part adds")
	poolFlags(cmd, &request.Pool, &request.Day)
	flags.StringVar(&request.Engine, "engine", "", "force one `ENGINE`: clickhouse or search")
	flags.StringVar(&out, "out", "", "write the matches to a .csv, .tsv, .jsonl or .xlsx `FILE`")
	return cmd
}

func poolFlags(cmd *cobra.Command, pool, day *string) {
	cmd.Flags().StringVar(pool, "pool", "", "look only among the published members of this `POOL`")
	cmd.Flags().StringVar(day, "day", "", "with --pool, use its snapshot of this `DAY`, and that day's tags")
}

func (c *cli) printSelection(answer *selection.Answer, key string) {
	matches := count(answer.Count).of("product")
	if answer.Parents != nil {
		matches = count(answer.Count).of("variant") + " of " + count(*answer.Parents).of("parent")
	}
	say(c.out, "%s on %s", matches, answer.Day)
	if len(answer.Funnel) > 0 {
		steps := make([][]any, len(answer.Funnel))
		for i, step := range answer.Funnel {
			steps[i] = []any{count(step.Count), step.Condition}
		}
		say(c.out, "")
		printTable(c.out, []string{"left", "after"}, steps)
	}
	if len(answer.Items) == 0 {
		return
	}
	layout := sheet.LayoutOf(answer, key)
	rows := make([][]any, len(answer.Items))
	for i, item := range answer.Items {
		rows[i] = layout.Row(item)
	}
	say(c.out, "")
	printTable(c.out, layout.Headings, rows)
	if rest := answer.Count - uint64(len(rows)); rest > 0 {
		say(c.progress, "and %s more; --limit shows more, and --out FILE writes them all", count(rest))
	}
}

func (c *cli) selectToFile(ctx context.Context, api *client.Client, request selection.Request, path string) error {
	format, err := export.FormatOf(path)
	if err != nil {
		return err
	}
	if !slices.Contains(export.Untyped, format) {
		return export.ErrNeedsTypes
	}
	counting := request
	counting.Limit = new(0)
	var summary json.RawMessage
	if err := api.Ask(ctx, "/select", counting, &summary); err != nil {
		return err
	}
	if err := c.save(ctx, api, "/select/export?format="+string(format), request, path); err != nil {
		return err
	}
	say(c.progress, "wrote %s", path)
	return show(c, summary, func(answer *selection.Answer) { c.printSelection(answer, "") })
}
