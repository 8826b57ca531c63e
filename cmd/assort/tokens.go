package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/internal/client"
	webapi "github.com/assort-dev/assort/web/api"
)

func (c *cli) tokenCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "token",
		Short: "Make a fresh administrator's token, in place of the old one",
		Args:  cobra.NoArgs,
		RunE: c.calling(app.Changing, func(ctx context.Context, api *client.Client, _ []string) error {
			return showChange(ctx, c, api, http.MethodPost, "/token", nil, func(fresh *webapi.AdminToken) {
				say(c.progress, "The earlier administrator's token no longer works. This one is shown only now.")
				say(c.out, "%s", fresh.Token)
			})
		}),
	}
}

func (c *cli) tokensCommand() *cobra.Command {
	cmd := listing(c, "tokens", "List, create and revoke API tokens", "/tokens", func(list *webapi.TokenList) {
		rows := make([][]any, len(list.Tokens))
		for i, t := range list.Tokens {
			rows[i] = []any{t.ID, t.Name, t.Owner, string(t.Role), localTime(t.Expires), localTime(t.LastUsed), limitsOf(t)}
		}
		printTable(c.out, []string{"id", "name", "owner", "role", "expires", "last used", "limited to"}, rows)
	})
	cmd.AddCommand(c.createTokenCommand(), &cobra.Command{
		Use: "revoke ID", Short: "Stop a token at once", Args: cobra.ExactArgs(1),
		RunE: c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
			return showChange(ctx, c, api, http.MethodDelete, "/tokens/"+url.PathEscape(args[0]), nil, func(token *people.Token) {
				say(c.out, "Revoked the token %s of %s", token.Name, token.Owner)
			})
		}),
	})
	return cmd
}

func limitsOf(token people.Token) string {
	var parts []string
	for _, scope := range token.Scopes {
		parts = append(parts, string(scope))
	}
	for _, team := range token.Teams {
		parts = append(parts, "team "+team)
	}
	for _, pool := range token.Pools {
		parts = append(parts, "pool "+pool)
	}
	return strings.Join(append(parts, count(token.Rate).String()+"/s"), ", ")
}

func (c *cli) createTokenCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "create NAME", Short: "Make a token and print it, this once", Args: cobra.ExactArgs(1)}
	var request people.NewToken
	flags := cmd.Flags()
	flags.StringVar((*string)(&request.Role), "role", "", "the highest `ROLE` that it has (default viewer, or what its scopes need)")
	scopes := flags.StringSlice("scopes", nil, fmt.Sprintf("only these `SCOPES` of %v", auth.Scopes))
	flags.StringSliceVar(&request.Pools, "pools", nil, "only read the members of these `POOLS`")
	flags.StringSliceVar(&request.Teams, "teams", nil, "the `TEAMS` that it acts for (default its owner's)")
	flags.StringVar(&request.User, "user", "", "make it for this `USER`, whose role then bounds it")
	flags.IntVar(&request.Rate, "rate", 0, "allow `N` requests a second (default access.token_rate)")
	days := flags.Int("days", 0, "expire after `N` days (default never)")
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
		request.Name = args[0]
		if flags.Changed("scopes") {
			request.Scopes = []auth.Permission{}
		}
		for _, scope := range *scopes {
			request.Scopes = append(request.Scopes, auth.Permission(scope))
		}
		if flags.Changed("days") {
			request.Expires = new(time.Now().AddDate(0, 0, *days))
		}
		return showChange(ctx, c, api, http.MethodPost, "/tokens", request, func(token *people.Token) {
			say(c.progress, "This token is shown only now. `assort tokens revoke %s%s` stops it.", token.ID, c.placeFlags())
			say(c.out, "%s", token.Secret)
		})
	})
	return cmd
}
