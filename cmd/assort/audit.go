package main

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/client"
)

func (c *cli) auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "audit", Short: "List who changed what, newest first", Args: cobra.NoArgs,
	}
	filters := map[string]*string{}
	for name, usage := range map[string]string{
		"actor":   "only the changes of this `PERSON` and their tokens",
		"action":  "only this `ACTION`, such as pool.publish, or kind, such as pool",
		"subject": "only changes to the thing of this `NAME`",
		"from":    "only changes at this `TIME` or later: a local day, or RFC 3339",
		"to":      "only changes before this `TIME`",
		"cursor":  "go on from the `CURSOR` of an earlier page",
	} {
		filters[name] = cmd.Flags().String(name, "", usage)
	}
	limit := cmd.Flags().Int("limit", 50, "show `N` entries")
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) error {
		for _, bound := range []*string{filters["from"], filters["to"]} {
			if day, err := time.ParseInLocation(time.DateOnly, *bound, time.Local); err == nil {
				*bound = day.Format(time.RFC3339)
			}
		}
		query := url.Values{"limit": {strconv.Itoa(*limit)}}
		for name, value := range filters {
			if *value != "" {
				query.Set(name, *value)
			}
		}
		return showPath(ctx, c, api, "/audit?"+query.Encode(), func(trail *audit.Trail) {
			rows := make([][]any, len(trail.Entries))
			for i, e := range trail.Entries {
				rows[i] = []any{localTime(&e.Time), e.Actor, e.Action, e.Subject, e.Detail}
			}
			printTable(c.out, []string{"time", "actor", "action", "subject", "detail"}, rows)
			if trail.Next != "" {
				say(c.progress, "There are older entries; add --cursor %s for them.", trail.Next)
			}
		})
	})
	return cmd
}
