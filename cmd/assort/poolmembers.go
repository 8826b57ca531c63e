package main

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/pool"
)

func dayFlag(cmd *cobra.Command) {
	cmd.Flags().String("day", "", "read the snapshot of this `DAY`, as YYYY-MM-DD (default the current members)")
}

func snapshotFlags(cmd *cobra.Command) {
	dayFlag(cmd)
	cmd.Flags().Int("revision", 0, "the day's `REVISION` (default its latest)")
}

func (c *cli) membersCommand() *cobra.Command {
	cmd := poolCommand("members NAME", "List a pool's published members, in its order")
	snapshotFlags(cmd)
	columns := cmd.Flags().StringArray("columns", nil, "the `TAGS` to show, or '*' for all")
	cmd.Flags().Int("limit", pool.DefaultPage, "show `N` members, or with 0 only count")
	cmd.Flags().String("cursor", "", "go on from this `CURSOR`")
	return showPool(c, cmd, "/members", func(page *pool.Members) {
		say(c.progress, "%s on %s, by version %d", count(page.Count).of("member"), page.Day, page.Version)
		c.printFlag(page.Flag)
		if len(page.Items) > 0 {
			c.printMembers(withFields(page.Items), strings.Join(*columns, ","))
		} else {
			for _, key := range page.Keys {
				say(c.out, "%s", oneLine(key))
			}
		}
		if page.Next != "" {
			say(c.progress, "There are more: --cursor %s goes on, and `assort pools export` writes them all", page.Next)
		}
	}, "day", "revision", "columns", "limit", "cursor")
}

// printMembers shows the tags in the order in which they were asked for, and any others by name.
func (c *cli) printMembers(items []pool.Item, asked string) {
	order := strings.Split(strings.ToLower(asked), ",")
	names := slices.Sorted(maps.Keys(items[0].Tags))
	slices.SortStableFunc(names, func(a, b string) int {
		return slices.Index(order, strings.ToLower(a)) - slices.Index(order, strings.ToLower(b))
	})
	rows := make([][]any, len(items))
	for i, item := range items {
		rows[i] = []any{item.Key}
		for _, name := range names {
			rows[i] = append(rows[i], item.Tags[name])
		}
	}
	printTable(c.out, append([]string{"key"}, names...), rows)
}

func (c *cli) membershipCommand() *cobra.Command {
	cmd := poolCommand("membership KEY...", "Show which published pools hold some products")
	pools := cmd.Flags().StringSlice("pools", nil, "ask only these `POOLS`")
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, keys []string) error {
		return showAnswer(ctx, c, api, "/membership", pool.MembershipRequest{Keys: keys, Pools: *pools}, func(found *pool.Membership) {
			rows := make([][]any, len(keys))
			for i, key := range keys {
				rows[i] = []any{key, strings.Join(found.Members[key], ", ")}
			}
			printTable(c.out, []string{"key", "pools"}, rows)
		})
	})
	return cmd
}

func (c *cli) changesCommand() *cobra.Command {
	cmd := poolCommand("changes NAME", "List who joined (+) and left (-) a pool, in the order of its feed")
	cmd.Flags().String("after", "", "go on from this `CURSOR` (default from the empty pool)")
	cmd.Flags().Int("limit", pool.DefaultPage, "show `N` changes")
	return showPool(c, cmd, "/changes", func(page *pool.Changes) {
		for _, change := range page.Changes {
			say(c.out, "%s %s", sign(change.Member), oneLine(change.Key))
		}
		if page.Reordered {
			say(c.progress, "Members that stayed have changed places.")
		}
		if page.More {
			say(c.progress, "There are more: --after %s", page.Next)
		} else {
			say(c.progress, "That is all for now. For later changes: --after %s", page.Next)
		}
	}, "after", "limit")
}

func sign(joined bool) string {
	if joined {
		return "+"
	}
	return "-"
}

func (c *cli) exportCommand() *cobra.Command {
	cmd := poolCommand("export NAME", "Write all of a pool's members and their tags")
	snapshotFlags(cmd)
	cmd.Flags().StringArray("columns", nil, "the `TAGS` to write after the key, or '*' for all")
	out := cmd.Flags().String("out", "", "write a .csv, .tsv, .jsonl, .xlsx or .parquet `FILE` (default CSV on standard output)")
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
		return c.download(ctx, api, poolPath(args[0])+"/export", parameters(cmd, "day", "revision", "columns"), *out)
	})
	return cmd
}
