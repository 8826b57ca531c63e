package main

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	webapi "github.com/assort-dev/assort/web/api"
)

func (c *cli) tokenCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "token",
		Short:   "Make a fresh administrator's token, in place of the old one",
		Example: "  TOKEN=$(assort token)",
		Args:    cobra.NoArgs,
		RunE: c.calling(app.Changing, func(ctx context.Context, api *client.Client, _ []string) error {
			var answer json.RawMessage
			if err := api.Do(ctx, "/token", nil, &answer); err != nil {
				return err
			}
			say(c.progress, "Any earlier token no longer works. This one is shown only now.")
			return show(c, answer, func(fresh *webapi.Token) { say(c.out, "%s", fresh.Token) })
		}),
	}
}
