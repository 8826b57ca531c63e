package main

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/selection"
	webapi "github.com/assort-dev/assort/web/api"
)

// completionPatience is how long someone who has pressed Tab will wait.
const completionPatience = 2 * time.Second

// addCompletions lets the shell complete the names of tags and pools, wherever
// a command's usage calls an argument TAG or POOL.
func (c *cli) addCompletions(cmd *cobra.Command) {
	tagNames, poolNames := c.completing(listTagNames), c.completing(listPoolNames)
	byWord := map[string]cobra.CompletionFunc{
		"TAG": tagNames, "TAGS": tagNames, "POOL": poolNames, "POOLS": poolNames,
		"ENGINE": cobra.FixedCompletions([]string{"clickhouse", "search"}, cobra.ShellCompDirectiveNoFileComp),
	}
	if cmd.HasParent() && cmd.Parent().Name() == "pools" {
		byWord["NAME"] = poolNames
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if word, _ := pflag.UnquoteUsage(flag); byWord[word] != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, byWord[word]) // the flag is there
		}
	})
	if words := strings.Fields(cmd.Use)[1:]; len(words) > 0 && byWord[strings.Trim(words[0], "[.]")] != nil {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 && !strings.Contains(words[0], "...") {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return byWord[strings.Trim(words[0], "[.]")](cmd, args, typed)
		}
	}
	for _, child := range cmd.Commands() {
		c.addCompletions(child)
	}
}

// completing offers names for the last item of a list with commas.
func (c *cli) completing(list func(context.Context, *client.Client) ([]string, error)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		options := c.options
		if !app.HoldsData(options.DataDir()) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		options.Log = slog.New(slog.DiscardHandler)
		ctx, cancel := context.WithTimeout(cmd.Context(), completionPatience)
		defer cancel()
		session := app.NewSession(options, app.Reading)
		defer session.Close()
		names, _ := list(ctx, client.New(session.Locate)) // there is nowhere to show a failure
		last := strings.TrimPrefix(typed[strings.LastIndex(typed, ",")+1:], "-")
		for _, name := range names {
			// A shell may run what it is offered, and a tag's name can hold anything.
			if strings.HasPrefix(name, last) && plainWord.MatchString(name) {
				offers = append(offers, strings.TrimSuffix(typed, last)+name)
			}
		}
		slices.Sort(offers)
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}

func listTagNames(ctx context.Context, api *client.Client) (names []string, err error) {
	var list selection.TagList
	err = api.Get(ctx, "/tags", &list)
	for _, tag := range list.Tags {
		names = append(names, tag.Name)
	}
	return names, err
}

func listPoolNames(ctx context.Context, api *client.Client) (names []string, err error) {
	var list webapi.PoolList
	err = api.Get(ctx, "/pools", &list)
	for _, pool := range list.Pools {
		names = append(names, pool.Name)
	}
	return names, err
}
