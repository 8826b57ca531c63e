package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/pool"
	webapi "github.com/assort-dev/assort/web/api"
)

func (c *cli) poolsCommand() *cobra.Command {
	cmd := c.listPoolsCommand()
	cmd.Use, cmd.Short = "pools", "Save, publish and read pools: the selections that other systems use"
	addGroup(cmd, "Editing", c.listPoolsCommand(), c.showPoolCommand(), c.savePoolCommand(),
		c.keysCommand("pin", "include", "Put products first in a pool, whatever its rule says"),
		c.keysCommand("block", "exclude", "Keep products out of a pool"),
		c.versionsCommand(), c.compareCommand(), c.restoreCommand(),
		c.removalCommand("delete", http.MethodDelete, "", "Delete a pool that no other uses", "Deleted %s"))
	addGroup(cmd, "Publishing", c.previewCommand(), c.publishCommand(), c.approvalsCommand(), c.approveCommand(), c.rejectCommand(),
		c.freezeCommand("freeze", "Keep a pool's published list and order through builds and live updates"),
		c.freezeCommand("unfreeze", "Let a frozen pool choose its members again"),
		c.removalCommand("unpublish", http.MethodPost, "/unpublish", "Take a pool away from its consumers", "%s is no longer published"))
	addGroup(cmd, "Reading", c.membersCommand(), c.membershipCommand(), c.changesCommand(), c.exportCommand())
	addGroup(cmd, "Looking back", c.explainCommand(), c.diffCommand(), c.historyCommand(), c.performanceCommand(), c.snapshotsCommand(), c.overlapCommand())
	return cmd
}

// poolCommand returns a command whose arguments are the words of use after the
// first: those in brackets may be left out, and one with ... repeated.
func poolCommand(use, short string) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: func(cmd *cobra.Command, args []string) error {
		words := strings.Fields(use)[1:]
		if len(args) < len(words)-strings.Count(use, "[") || len(args) > len(words) && !strings.Contains(use, "...") || slices.Contains(args, "") {
			return fmt.Errorf("write it as: %s", cmd.UseLine())
		}
		return nil
	}}
}

func poolPath(name string) string { return "/pools/" + url.PathEscape(name) }

// showPool runs a command that gets a route of the pool that its first argument names.
func showPool[T any](c *cli, cmd *cobra.Command, route string, forPerson func(*T), flags ...string) *cobra.Command {
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
		return showPath(ctx, c, api, poolPath(args[0])+route+"?"+parameters(cmd, flags...).Encode(), forPerson)
	})
	return cmd
}

func (c *cli) listPoolsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the pools", Args: cobra.NoArgs}
	cmd.Flags().String("tag", "", "only those that use this `TAG`")
	cmd.Flags().String("team", "", "only those of this `TEAM`")
	cmd.Flags().Bool("flagged", false, "only those that are flagged")
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) error {
		return showPath(ctx, c, api, "/pools?"+parameters(cmd, "tag", "team", "flagged").Encode(), func(list *webapi.PoolList) {
			rows := make([][]any, len(list.Pools))
			for i, p := range list.Pools {
				rows[i] = []any{p.Name, nil, poolState(p.Version, p.Published), p.Team, p.Description}
				if p.Published != nil {
					rows[i][1] = count(p.Published.Count)
				}
			}
			printTable(c.out, []string{"pool", "members", "state", "team", "description"}, rows)
		})
	})
	return cmd
}

func poolState(latest int, published *pool.Publication) string {
	if published == nil {
		return fmt.Sprintf("draft %d", latest)
	}
	state := fmt.Sprintf("published %d", published.Version)
	if latest != published.Version {
		state += fmt.Sprintf(", draft %d", latest)
	}
	if published.Frozen {
		state += ", frozen"
	}
	if !published.Active {
		state += ", outside its dates"
	}
	if published.Flag != nil {
		state += ", flagged " + published.Flag.Kind
	}
	return state
}

func (c *cli) showPoolCommand() *cobra.Command {
	cmd := poolCommand("show NAME [VERSION]", "Print a pool's definition and state")
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
		if len(args) > 1 {
			return showPath(ctx, c, api, poolPath(args[0])+"/versions/"+url.PathEscape(args[1]), c.printVersion)
		}
		return showPath(ctx, c, api, poolPath(args[0]), func(p *pool.Pool) {
			c.printVersion(&p.Version)
			say(c.out, "")
			c.printField("state", poolState(p.Version.Version, p.Published))
			if at := p.Published; at != nil {
				c.printField("members", fmt.Sprintf("%s on %s", count(at.Count), at.Day))
				c.printField("published", fmt.Sprintf("by %s at %s", at.By, localTime(&at.At)))
				c.printFlag(at.Flag)
			}
			if p.Request != nil {
				c.printField("awaiting", fmt.Sprintf("approval of request %d, by %s", p.Request.ID, p.Request.Requester))
			}
			c.printField("uses", strings.Join(p.Uses, ", "))
			c.printField("used by", strings.Join(p.UsedBy, ", "))
			c.printUnknown(p.Unknown)
			c.printUnfilled(p.Unfilled)
		})
	})
	return cmd
}

func (c *cli) printFlag(flag *pool.Flag) {
	if flag != nil {
		say(c.progress, "Flagged since %s: %s", localTime(&flag.Since), oneLine(flag.Reason))
	}
}

func (c *cli) printUnknown(unknown pool.Unknown) {
	if keys := unknown.Include; len(keys) > 0 {
		say(c.out, "Pinned, but not in the catalogue: %s", someOf(keys, len(keys)))
	}
	if keys := unknown.Exclude; len(keys) > 0 {
		say(c.out, "Blocked, but not in the catalogue: %s", someOf(keys, len(keys)))
	}
}

// removalCommand returns a command whose route answers with no body.
func (c *cli) removalCommand(name, method, route, short, done string) *cobra.Command {
	cmd := poolCommand(name+" NAME", short)
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
		if err := api.Send(ctx, method, poolPath(args[0])+route, nil, nil); err != nil {
			return err
		}
		say(c.progress, done, args[0])
		return nil
	})
	return cmd
}
