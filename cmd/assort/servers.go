package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/web/api"
)

func (c *cli) serversCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "servers",
		Short: "List the servers that share the metadata, and say which leads",
		Args:  cobra.NoArgs,
		RunE: c.calling(app.Reading, func(ctx context.Context, calls *client.Client, _ []string) error {
			return showPath(ctx, c, calls, "/servers", c.printServers)
		}),
	}
}

func (c *cli) printServers(list *api.ServerList) {
	if len(list.Servers) == 0 {
		say(c.out, "The metadata is in SQLite, which has one server. Several need PostgreSQL.")
	}
	for _, server := range list.Servers {
		role, notes := "follower", ""
		if server.Leader {
			role = "leader"
		}
		if server.Self {
			notes = "  (this one)"
		}
		if len(server.Differs) > 0 {
			notes += "  its config differs in " + strings.Join(server.Differs, ", ")
		}
		say(c.out, "%-8s  %-8s  %s  version %s, since %s%s", role, server.State, server.Name, server.Version, server.Started.Local().Format(time.DateTime), notes)
	}
}
