package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/client"
)

func (c *cli) clustersCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "clusters",
		Short: "Show each ClickHouse server, and what it has of the served build",
		Args:  cobra.NoArgs,
		RunE: c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) error {
			return showPath(ctx, c, api, "/clusters", c.printClusters)
		}),
	}
}

func (c *cli) printClusters(health *clickhouse.Health) {
	var rows [][]any
	for _, cluster := range health.Clusters {
		for _, node := range cluster.Nodes {
			state := "up"
			if !node.Up {
				state = "down"
			} else if cluster.Whole && !node.Whole {
				state = "behind"
			}
			rows = append(rows, []any{cluster.Name, count(node.Shard), count(node.Replica), node.Address, count(node.Rows), count(node.Running), state})
		}
	}
	printTable(c.out, []string{"cluster", "shard", "replica", "address", "rows", "queries", "state"}, rows)
	for _, cluster := range health.Clusters {
		if cluster.Problem != "" {
			say(c.out, "%s cannot answer: %s", cluster.Name, cluster.Problem)
		} else if cluster.BreakerOpen {
			say(c.out, "%s has been failing, and is asked only if no other can answer", cluster.Name)
		}
	}
}
