package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/pool"
	webapi "github.com/assort-dev/assort/web/api"
)

func (c *cli) versionsCommand() *cobra.Command {
	cmd := poolCommand("versions NAME", "List a pool's versions")
	cmd.Flags().Int("limit", 100, "show `N` versions")
	cmd.Flags().Int("before", 0, "only those below this `VERSION`")
	return showPool(c, cmd, "/versions", func(list *webapi.VersionList) {
		rows := make([][]any, len(list.Versions))
		for i, v := range list.Versions {
			rows[i] = []any{count(v.Version), localTime(&v.Saved), v.Author, v.Note}
		}
		printTable(c.out, []string{"version", "saved", "by", "note"}, rows)
	}, "limit", "before")
}

func (c *cli) compareCommand() *cobra.Command {
	cmd := poolCommand("compare NAME", "Show how two versions of a pool differ")
	cmd.Flags().Int("from", 0, "the earlier `VERSION` (default the published one, or else the one before)")
	cmd.Flags().Int("to", 0, "the later `VERSION` (default the latest)")
	return showPool(c, cmd, "/compare", func(comparison *pool.Comparison) {
		say(c.out, "From version %d to %d: %s", comparison.From, comparison.To, count(len(comparison.Changes)).of("change"))
		for _, change := range comparison.Changes {
			removed, added := someOf(change.Removed, len(change.Removed)), someOf(change.Added, len(change.Added))
			removed, added = removed+fieldText(change.From), added+fieldText(change.To)
			say(c.out, "\n%s", change.Field)
			if removed != "" {
				say(c.out, "  - %s", removed)
			}
			if added != "" {
				say(c.out, "  + %s", added)
			}
			if removed+added == "" {
				say(c.out, "  in another order")
			}
		}
	}, "from", "to")
}

func fieldText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return oneLine(value)
	}
	text, _ := json.Marshal(value) // it came as JSON
	return string(text)
}

func (c *cli) restoreCommand() *cobra.Command {
	cmd := poolCommand("restore NAME VERSION", "Save an earlier version again, as the latest")
	note := cmd.Flags().String("note", "", "why, in `WORDS`")
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
		version, err := strconv.Atoi(args[1])
		if err != nil {
			return fmt.Errorf("%q is not a version's number; `assort pools versions` lists them", args[1])
		}
		return showChange(ctx, c, api, http.MethodPost, poolPath(args[0])+"/restore", pool.RestoreRequest{Version: version, Note: *note}, c.printSaved)
	})
	return cmd
}
