package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/pool"
	webapi "github.com/assort-dev/assort/web/api"
)

func (c *cli) previewCommand() *cobra.Command {
	cmd := poolCommand("preview NAME", "Show who would join and leave at a publish")
	cmd.Flags().Int("limit", 0, "list up to `N` of each kind, one to a line")
	return showPool(c, cmd, "/preview", func(preview *pool.Preview) {
		c.printPreview("Publishing", preview)
		if cmd.Flags().Changed("limit") {
			effect := cmp.Or(preview.AtStart, &preview.Effect)
			for i, key := range slices.Concat(effect.Joining, preview.Leaving) {
				say(c.out, "%s %s", sign(i < len(effect.Joining)), oneLine(key))
			}
		}
		say(c.progress, "To publish exactly this: assort pools publish %s --token %s%s", shellWord(preview.Pool), preview.Token, c.placeFlags())
	}, "limit")
}

func (c *cli) printPreview(verb string, preview *pool.Preview) {
	say(c.out, "%s version %d of %s: %s, from %s; the rule matches %s", verb, preview.Version, preview.Pool,
		count(preview.Count).of("member"), count(preview.Before), count(preview.Matched).of("product"))
	c.printEffect(preview.Effect)
	if preview.AtStart != nil {
		say(c.out, "It is empty until it starts. On today's data it would then have %s.", count(preview.AtStart.Count).of("member"))
	} else if !preview.Active {
		say(c.out, "It has ended, and so is empty.")
	}
	c.printOffers(preview)
	c.printUnknown(preview.Unknown)
	c.printUnfilled(preview.Unfilled)
	for _, dependant := range preview.Dependants {
		say(c.out, "With it %s: %s, from %s", dependant.Pool, count(dependant.Count).of("member"), count(dependant.Before))
		c.printEffect(dependant)
	}
}

func (c *cli) printEffect(effect pool.Effect) {
	if effect.Join > 0 {
		say(c.out, "  %s joining: %s", count(effect.Join), someOf(effect.Joining, effect.Join))
	}
	if effect.Leave > 0 {
		say(c.out, "  %s leaving: %s", count(effect.Leave), someOf(effect.Leaving, effect.Leave))
	}
	if effect.Reordered {
		say(c.out, "  The order changes.")
	}
	if effect.Warning != "" {
		say(c.out, "  Warning: %s", oneLine(effect.Warning))
	}
}

func (c *cli) publishCommand() *cobra.Command {
	var request pool.PublishRequest
	cmd := poolCommand("publish NAME", "Give a pool's latest version to its consumers, or ask for approval to")
	cmd.Flags().BoolVar(&request.Force, "force", false, "publish even if that empties or sharply shrinks the pool")
	cmd.Flags().StringVar(&request.Token, "token", "", "refuse unless the diff is that of the preview with this `TOKEN`")
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
		return showChange(ctx, c, api, http.MethodPost, poolPath(args[0])+"/publish", request, c.printOutcome)
	})
	return cmd
}

func (c *cli) printOutcome(outcome *pool.Outcome) {
	if outcome.State != pool.Pending {
		c.printPreview("Published", &outcome.Preview)
		return
	}
	c.printPreview("Asked to publish", &outcome.Preview)
	say(c.out, "Nothing changes until a second person approves: assort pools approve %s %d%s", shellWord(outcome.Pool), outcome.Request.ID, c.placeFlags())
}

func (c *cli) approvalsCommand() *cobra.Command {
	cmd := poolCommand("approvals [NAME]", "List the requests to publish that await a decision, or all those of one pool")
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
		path := "/approvals"
		if len(args) > 0 {
			path = poolPath(args[0]) + path
		}
		return showPath(ctx, c, api, path, func(list *webapi.ApprovalList) {
			rows := make([][]any, len(list.Approvals))
			for i, a := range list.Approvals {
				rows[i] = []any{a.ID, a.Pool, count(a.Preview.Version), count(a.Preview.Join), count(a.Preview.Leave), a.Requester, a.State, a.Decider, a.Note}
			}
			printTable(c.out, []string{"request", "pool", "version", "join", "leave", "asked by", "state", "decided by", "note"}, rows)
		})
	})
	return cmd
}

func (c *cli) approveCommand() *cobra.Command {
	return decisionCommand(c, "approve", "Approve another person's request, and so publish", c.printOutcome)
}

func (c *cli) rejectCommand() *cobra.Command {
	return decisionCommand(c, "reject", "Turn a request to publish down", func(a *pool.Approval) {
		say(c.out, "Rejected request %d to publish version %d of %s", a.ID, a.Preview.Version, a.Pool)
	})
}

func decisionCommand[T any](c *cli, verb, short string, forPerson func(*T)) *cobra.Command {
	cmd := poolCommand(verb+" NAME REQUEST", short)
	note := cmd.Flags().String("note", "", "why, in `WORDS`")
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
		id, err := strconv.ParseInt(args[1], 10, 64)
		if err != nil {
			return fmt.Errorf("%q is not a request's number; `assort pools approvals` lists them", args[1])
		}
		return showChange(ctx, c, api, http.MethodPost, poolPath(args[0])+"/"+verb, pool.Decision{Request: id, Note: *note}, forPerson)
	})
	return cmd
}

func (c *cli) freezeCommand(verb, short string) *cobra.Command {
	var request pool.FreezeRequest
	cmd := poolCommand(verb+" NAME", short)
	cmd.Flags().BoolVar(&request.Force, "force", false, "go on even if that empties or sharply shrinks the pool")
	cmd.Flags().StringVar(&request.Note, "note", "", "why, in `WORDS`")
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
		return showChange(ctx, c, api, http.MethodPost, poolPath(args[0])+"/"+verb, request, c.printOutcome)
	})
	return cmd
}
