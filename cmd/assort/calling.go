package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
)

type action func(ctx context.Context, api *client.Client, args []string) error

// calling runs a command with a client of the API.
func (c *cli) calling(role app.Role, act action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := readRuleFlags(cmd); err != nil {
			return err
		}
		session := app.NewSession(c.options, role)
		err := act(cmd.Context(), client.New(session.Locate), args)
		c.progress.end()
		return errors.Join(err, session.Close())
	}
}

// show prints an answer as it came if --json is given, and else for a person.
func show[T any](c *cli, answer json.RawMessage, forPerson func(*T)) error {
	if c.json {
		return printJSON(c.out, answer)
	}
	var decoded T
	if err := client.Decode(answer, &decoded); err != nil {
		return err
	}
	forPerson(&decoded)
	return nil
}

// showPath gets a path under /api/v1 and shows the answer.
func showPath[T any](ctx context.Context, c *cli, api *client.Client, path string, forPerson func(*T)) error {
	var answer json.RawMessage
	if err := api.Get(ctx, path, &answer); err != nil {
		return err
	}
	return show(c, answer, forPerson)
}

// showAnswer puts a question that changes nothing, and shows the answer.
func showAnswer[T any](ctx context.Context, c *cli, api *client.Client, path string, question any, forPerson func(*T)) error {
	var answer json.RawMessage
	if err := api.Ask(ctx, path, question, &answer); err != nil {
		return err
	}
	return show(c, answer, forPerson)
}

// showChange sends a change and shows the answer.
func showChange[T any](ctx context.Context, c *cli, api *client.Client, method, path string, request any, forPerson func(*T)) error {
	var answer json.RawMessage
	if err := api.Send(ctx, method, path, request, &answer); err != nil {
		return err
	}
	return show(c, answer, forPerson)
}

// listing returns a command that lists what is at path, with or without the word "list".
func listing[T any](c *cli, name, short, path string, forPerson func(*T)) *cobra.Command {
	list := c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) error {
		return showPath(ctx, c, api, path, forPerson)
	})
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: list}
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the " + name, Args: cobra.NoArgs, RunE: list})
	return cmd
}

// parameters returns the query that passes on those of the named flags that were given.
func parameters(cmd *cobra.Command, flags ...string) url.Values {
	query := url.Values{}
	for _, name := range flags {
		flag, parameter := cmd.Flags().Lookup(name), strings.ReplaceAll(name, "-", "_")
		if list, ok := flag.Value.(pflag.SliceValue); ok && flag.Changed {
			query[parameter] = list.GetSlice()
		} else if flag.Changed {
			query.Set(parameter, flag.Value.String())
		}
	}
	return query
}
