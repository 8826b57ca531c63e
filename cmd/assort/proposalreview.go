package main

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/pool/proposals"
	"github.com/assort-dev/assort/snapshot"
)

func proposalFilter(cmd *cobra.Command) (flags []string) {
	cmd.Flags().String("state", "", "only those in this `STATE`: pending, failed, accepted, rejected or withdrawn")
	cmd.Flags().String("merchant", "", "only those of this `MERCHANT`")
	cmd.Flags().String("key", "", "only those for this `KEY`")
	return []string{"state", "merchant", "key"}
}

func (c *cli) listProposalsCommand() *cobra.Command {
	cmd := poolCommand("list POOL", "List a pool's proposals, with counts by state")
	cmd.Flags().Int("limit", 100, "show `N` proposals, or with 0 only count")
	cmd.Flags().String("cursor", "", "go on from this `CURSOR`")
	return showPool(c, cmd, "/proposals", func(page *proposals.ProposalPage) {
		var counts []string
		for _, state := range []string{proposals.Pending, proposals.Accepted, proposals.Rejected, proposals.Failed, proposals.Withdrawn} {
			counts = append(counts, fmt.Sprint(count(page.States[state]), " ", state))
		}
		say(c.progress, "%s", strings.Join(counts, ", "))
		rows := make([][]any, len(page.Proposals))
		for i, p := range page.Proposals {
			rows[i] = []any{p.ID, p.Key, p.Merchant, p.State, fieldValues(p.Fields), count(p.Rivals), strings.Join(p.Failed, ", ") + p.Reason}
		}
		printTable(c.out, []string{"id", "key", "merchant", "state", "fields", "rivals", "why"}, rows)
		if page.Next != "" {
			say(c.progress, "There are more: --cursor %s goes on, and `assort proposals export` writes them all", page.Next)
		}
		if page.States[proposals.Pending] > 0 {
			say(c.progress, "To decide on all that are pending now, give accept or reject --through %d", page.Through)
		}
	}, append(proposalFilter(cmd), "limit", "cursor")...)
}

func fieldValues(fields map[string]any) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if fields[name] != nil {
			words = append(words, fmt.Sprint(name, "=", fields[name]))
		}
	}
	return strings.Join(words, " ")
}

func (c *cli) exportProposalsCommand() *cobra.Command {
	cmd := poolCommand("export POOL", "Write all of a pool's proposals")
	filter := proposalFilter(cmd)
	out := cmd.Flags().String("out", "", "write a .csv, .tsv, .jsonl or .xlsx `FILE` (default CSV on standard output)")
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
		return c.download(ctx, api, poolPath(args[0])+"/proposals/export", parameters(cmd, filter...), *out)
	})
	return cmd
}

func (c *cli) reviewCommand(verb, done, short string) *cobra.Command {
	var review proposals.Review
	cmd := poolCommand(verb+" POOL [ID...]", short)
	cmd.Flags().Int64Var(&review.Through, "through", 0, "every pending proposal up to this `ID`, which the list gives")
	cmd.Flags().StringVar(&review.Merchant, "merchant", "", "with --through, only those of this `MERCHANT`")
	cmd.Flags().StringVar(&review.Reason, "reason", "", "the `WORDS` that the merchant reads")
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
		for _, text := range args[1:] {
			id, err := strconv.ParseInt(text, 10, 64)
			if err != nil {
				return fmt.Errorf("%q is not a proposal's id; `assort proposals list` shows them", text)
			}
			review.IDs = append(review.IDs, id)
		}
		return showChange(ctx, c, api, http.MethodPost, poolPath(args[0])+"/proposals/"+verb, review, func(o *proposals.ReviewOutcome) {
			say(c.out, "%s %s, and skipped %s", done, count(o.Decided).of("proposal"), count(len(o.Skipped)))
			rows := make([][]any, len(o.Skipped))
			for i, skipped := range o.Skipped {
				rows[i] = []any{skipped.ID, skipped.Key, skipped.Reason}
			}
			if c.printSome([]string{"id", "key", "why"}, rows); o.Decided > 0 {
				say(c.progress, "Consumers see no change until: assort pools publish %s%s", shellWord(args[0]), c.placeFlags())
			}
		})
	})
	return cmd
}

// printOffers prints what a publish does besides moving members.
func (c *cli) printOffers(preview *pool.Preview) {
	if preview.Frozen {
		say(c.out, "The list is frozen.")
	}
	effect := preview.Proposals
	if effect == nil {
		return
	}
	say(c.out, "It chooses among %s, %s new or changed.", count(effect.Count).of("accepted proposal"), count(effect.Changed))
	if effect.Failing > 0 {
		say(c.out, "  Warning: it leaves out %s that the fields or conditions now fail", count(effect.Failing).of("accepted proposal"))
	}
	for _, change := range effect.Changes {
		words := describeProposed(change.To)
		if change.From != nil {
			words += ", was " + describeProposed(change.From)
		}
		say(c.out, "  %s: %s", oneLine(change.Key), words)
	}
}

func describeProposed(p *snapshot.Proposed) string {
	return oneLine(strings.TrimSpace(fieldValues(p.Fields) + " from " + p.Merchant))
}

// withFields shows what was proposed with each member as more of its tags.
func withFields(items []pool.Item) []pool.Item {
	if at := slices.IndexFunc(items, func(item pool.Item) bool { return item.Merchant != "" }); at >= 0 {
		for _, item := range items {
			for name := range items[at].Fields {
				item.Tags[name] = item.Fields[name]
			}
			item.Tags[snapshot.MerchantColumn] = item.Merchant
		}
	}
	return items
}
