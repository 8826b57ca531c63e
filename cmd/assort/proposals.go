package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/pool/proposals"
	"github.com/assort-dev/assort/snapshot"
	webapi "github.com/assort-dev/assort/web/api"
)

// shownProblems is how many lines of a receipt or a review a person is shown.
const shownProblems = 50

func (c *cli) proposalsCommand() *cobra.Command {
	cmd := c.invitationsCommand()
	cmd.Use, cmd.Short = "proposals", "Take merchants' proposals for a pool, and decide on them"
	cmd.AddCommand(c.invitationsCommand(), c.templateCommand(), c.submitCommand(), c.withdrawCommand(), c.listProposalsCommand(), c.exportProposalsCommand(),
		c.reviewCommand("accept", "Accepted", "Make proposals candidates of the pool's next publish"),
		c.reviewCommand("reject", "Rejected", "Turn proposals down, with a reason"))
	return cmd
}

func invitationPath(name string) string { return "/invitations/" + url.PathEscape(name) }

func (c *cli) invitationsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "pools", Short: "List the pools that take proposals", Args: cobra.NoArgs}
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) error {
		return showPath(ctx, c, api, "/invitations", func(list *webapi.InvitationList) {
			rows := make([][]any, len(list.Invitations))
			for i, each := range list.Invitations {
				rows[i] = []any{each.Pool, map[bool]string{true: "open", false: "closed"}[each.Open], localTime(&each.Deadline), describeFields(each.Fields), each.Description}
			}
			printTable(c.out, []string{"pool", "state", "deadline", "fields", "description"}, rows)
		})
	})
	return cmd
}

func describeFields(fields []snapshot.Field) string {
	words := make([]string, len(fields))
	for i, field := range fields {
		words[i] = fmt.Sprintf("%s (%s%s)", field.Name, map[bool]string{false: "optional "}[field.Required], field.Type)
	}
	return strings.Join(words, ", ")
}

func (c *cli) templateCommand() *cobra.Command {
	cmd := poolCommand("template POOL", "Write a spreadsheet for a merchant to fill in")
	out := cmd.Flags().String("out", "", "write a .csv, .tsv or .xlsx `FILE` (default CSV on standard output)")
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
		return c.download(ctx, api, invitationPath(args[0])+"/template", url.Values{}, *out)
	})
	return cmd
}

func merchantFlag(cmd *cobra.Command) {
	cmd.Flags().String("merchant", "", "the `MERCHANT` to act for")
	_ = cmd.MarkFlagRequired("merchant") // the flag exists
}

func (c *cli) submitCommand() *cobra.Command {
	cmd := poolCommand("submit POOL [KEY] [FIELD=VALUE...]", "Submit a merchant's proposals, and show which checks they fail")
	merchantFlag(cmd)
	file := cmd.Flags().String("file", "", "read them from a CSV or xlsx `FILE`, or - for standard input")
	cmd.Flags().String("sheet", "", "the `SHEET` of a workbook")
	cmd.Flags().String("encoding", "", "the file's `ENCODING`, such as gbk (default UTF-8)")
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
		if (*file == "") == (len(args) == 1) {
			return errors.New("give either a key with its fields, or --file")
		}
		var (
			body  any
			err   error
			route = "/proposals?" + parameters(cmd, "merchant").Encode()
		)
		if *file == "" {
			body, err = typedProposal(args[1], args[2:])
		} else {
			var text []byte
			text, err = readInput(*file, cmd.InOrStdin())
			body, route = client.File(text), "/upload?"+parameters(cmd, "merchant", "sheet", "encoding").Encode()
		}
		if err != nil {
			return err
		}
		return showChange(ctx, c, api, http.MethodPost, invitationPath(args[0])+route, body, c.printReceipt)
	})
	return cmd
}

func typedProposal(key string, settings []string) (any, error) {
	fields := map[string]string{}
	for _, setting := range settings {
		name, value, found := strings.Cut(setting, "=")
		if !found {
			return nil, fmt.Errorf("write %q as FIELD=VALUE; for several keys, use --file", setting)
		}
		fields[name] = value
	}
	return map[string]any{"proposals": []any{map[string]any{"key": key, "fields": fields}}}, nil
}

func (c *cli) printReceipt(r *proposals.Receipt) {
	say(c.out, "%s pending, %s failed, %s refused, %s unchanged", count(r.Pending), count(r.Failed), count(r.Refused), count(r.Unchanged))
	if len(r.Ignored) > 0 {
		say(c.out, "Ignored columns: %s", someOf(r.Ignored, len(r.Ignored)))
	}
	var rows [][]any
	for _, result := range r.Results {
		why := strings.Join(result.Failed, ", ") + result.Problem
		if result.Stands != "" {
			why += "; the earlier proposal stays " + result.Stands
		}
		if why != "" {
			rows = append(rows, []any{count(max(result.Line, 1)), result.Key, result.State, why})
		}
	}
	c.printSome([]string{"line", "key", "state", "why"}, rows)
}

func (c *cli) printSome(headings []string, rows [][]any) {
	if len(rows) > 0 {
		printTable(c.out, headings, rows[:min(len(rows), shownProblems)])
	}
	if len(rows) > shownProblems {
		say(c.out, "and %s more", count(len(rows)-shownProblems))
	}
}

func (c *cli) withdrawCommand() *cobra.Command {
	cmd := poolCommand("withdraw POOL KEY...", "Take a merchant's proposals back")
	merchantFlag(cmd)
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
		path := invitationPath(args[0]) + "/withdraw?" + parameters(cmd, "merchant").Encode()
		return showChange(ctx, c, api, http.MethodPost, path, proposals.Withdrawal{Keys: args[1:]}, func(o *proposals.WithdrawalOutcome) {
			if say(c.out, "Withdrew %s", count(o.Withdrawn).of("proposal")); len(o.Absent) > 0 {
				say(c.out, "There was none to withdraw for: %s", someOf(o.Absent, len(o.Absent)))
			}
		})
	})
	return cmd
}
