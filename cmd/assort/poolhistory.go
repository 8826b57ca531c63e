package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/snapshot"
	webapi "github.com/assort-dev/assort/web/api"
)

func (c *cli) explainCommand() *cobra.Command {
	cmd := poolCommand("explain NAME KEY", "Say why a product is, or was, in or out of a pool")
	snapshotFlags(cmd)
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
		query := parameters(cmd, "day", "revision")
		query.Set("key", args[1])
		return showPath(ctx, c, api, poolPath(args[0])+"/explain?"+query.Encode(), func(e *snapshot.Explanation) {
			place := "not in"
			if e.Member {
				place = fmt.Sprintf("number %s in", count(e.Rank))
			}
			say(c.out, "%s is %s %s on %s, by version %d\n%s", oneLine(e.Key), place, args[0], e.Day, e.Version, oneLine(e.Reason))
			if e.Proposal != nil {
				say(c.out, "Proposal: %s", describeProposed(e.Proposal))
			}
			c.printConditions("condition", e.Conditions)
			c.printConditions("required", e.Requires)
			c.printScored(e.Score)
		})
	})
	return cmd
}

func (c *cli) printConditions(heading string, conditions []snapshot.Condition) {
	if len(conditions) == 0 {
		return
	}
	rows := make([][]any, len(conditions))
	for i, condition := range conditions {
		rows[i] = []any{condition.Condition, "no", fieldText(condition.Value)}
		if condition.Passed {
			rows[i][1] = "yes"
		}
	}
	say(c.out, "")
	printTable(c.out, []string{heading, "passed", "value"}, rows)
}

func (c *cli) diffCommand() *cobra.Command {
	cmd := poolCommand("diff NAME", "List who joined and left a pool between two days, and why")
	flags := cmd.Flags()
	flags.String("from", "", "the earlier `DAY` (default the one with a snapshot before --to)")
	flags.String("to", "", "the later `DAY` (default the last with a snapshot)")
	flags.Int("from-revision", 0, "the earlier day's `REVISION` (default its latest)")
	flags.Int("to-revision", 0, "the later day's `REVISION` (default its latest)")
	flags.Int("limit", snapshot.DefaultDiffPage, "show `N` of each kind, or with 0 only count")
	flags.String("cursor", "", "go on from this `CURSOR`")
	return showPool(c, cmd, "/diff", func(diff *snapshot.Diff) {
		say(c.out, "From %s on %s to %s on %s: %s joined and %s left", count(diff.From.Count).of("member"), diff.From.Day,
			count(diff.To.Count), diff.To.Day, count(diff.AddedCount), count(diff.RemovedCount))
		if len(diff.Reasons) > 0 {
			rows := make([][]any, len(diff.Reasons))
			for i, move := range diff.Reasons {
				rows[i] = []any{sign(move.Member) + " " + move.Key, move.Reason}
			}
			say(c.out, "")
			printTable(c.out, []string{"  key", "why"}, rows)
		}
		if diff.Next != "" {
			say(c.progress, "There are more: --cursor %s", diff.Next)
		}
	}, "from", "to", "from-revision", "to-revision", "limit", "cursor")
}

func (c *cli) historyCommand() *cobra.Command {
	var request snapshot.HistoryRequest
	cmd := poolCommand("history NAME", "Show a pool's size, and any measures, day by day")
	cmd.Flags().StringVar(&request.From, "from", "", "the first `DAY` (default 30 days back)")
	cmd.Flags().StringVar(&request.To, "to", "", "the last `DAY` (default the last with a snapshot)")
	measures := cmd.Flags().StringArray("measure", nil, "`MEASURES` of each day's members, written as for assort query")
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) (err error) {
		if request.Measures, err = parseMeasures(*measures); err != nil {
			return err
		}
		return showAnswer(ctx, c, api, poolPath(args[0])+"/history", request, c.printHistory)
	})
	return cmd
}

func (c *cli) printHistory(history *snapshot.History) {
	measured := map[string]any{}
	for _, point := range history.Days {
		maps.Copy(measured, point.Measures)
	}
	names := slices.Sorted(maps.Keys(measured))
	rows := make([][]any, len(history.Days))
	for i, point := range history.Days {
		rows[i] = []any{point.Day, count(point.Version), count(point.Count), count(point.Joined), count(point.Left)}
		for _, name := range names {
			rows[i] = append(rows[i], point.Measures[name])
		}
		rows[i] = append(rows[i], strings.TrimSpace(point.Held+" "+point.Problem))
	}
	printTable(c.out, slices.Concat([]string{"day", "version", "members", "joined", "left"}, names, []string{""}), rows)
}

func (c *cli) snapshotsCommand() *cobra.Command {
	return showPool(c, poolCommand("snapshots NAME", "List a pool's snapshots, with each day's revisions"), "/snapshots", func(list *webapi.SnapshotList) {
		rows := make([][]any, len(list.Snapshots))
		for i, s := range list.Snapshots {
			rows[i] = []any{s.Day, count(s.Revision), count(s.Version), count(s.Build), count(s.Count), localTime(&s.Taken), s.Held}
		}
		printTable(c.out, []string{"day", "revision", "version", "build", "members", "taken", "held"}, rows)
	})
}

func (c *cli) overlapCommand() *cobra.Command {
	cmd := poolCommand("overlap [NAME...]", "Show how many members pools share (default all published pools)")
	dayFlag(cmd)
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, names []string) error {
		query := parameters(cmd, "day")
		query["pools"] = names
		return showPath(ctx, c, api, "/overlap?"+query.Encode(), func(overlap *snapshot.Overlap) {
			rows := make([][]any, len(overlap.Pairs))
			for i, pair := range overlap.Pairs {
				alike := json.Number(fmt.Sprintf("%.1f", 100*pair.Jaccard))
				rows[i] = []any{pair.A, count(overlap.Counts[pair.A]), pair.B, count(overlap.Counts[pair.B]), count(pair.Both), alike}
			}
			printTable(c.out, []string{"pool", "members", "other pool", "members", "in both", "% of either"}, rows)
		})
	})
	return cmd
}
