package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/olap/advisor"
)

func (c *cli) adviseCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "advise",
		Short: "Suggest settings that would speed up the slowest queries",
		Args:  cobra.NoArgs,
		RunE: c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) error {
			return showPath(ctx, c, api, "/advice", c.printAdvice)
		}),
	}
}

func (c *cli) printAdvice(advice *advisor.Tuning) {
	say(c.out, "Queries looked at: %d, which took %.1f s together", advice.Queries, advice.Seconds)
	if len(advice.Suggestions) == 0 {
		say(c.out, "No setting would speed them up.")
	}
	for _, s := range advice.Suggestions {
		say(c.out, "\n%s for %s: %s\n%s\n", strings.ReplaceAll(s.Kind, "_", " "), s.Source, strings.Join(s.Names, ", "), s.Reason)
		for line := range strings.Lines(s.Config) {
			say(c.out, "    %s", strings.TrimSuffix(line, "\n"))
		}
	}
}
