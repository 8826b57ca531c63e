package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/widetable"
)

// How much of each list a report shows. --json has them whole.
const (
	shownRejects    = 5
	shownCategories = 12
	shownNames      = 20
)

// showBuild prints the reconciliation report.
func (c *cli) showBuild(ctx context.Context, api *client.Client, answer json.RawMessage) error {
	return show(c, answer, func(build *meta.Build) {
		if len(build.Sources) > 0 {
			rows, rejected := sourceRows(build.Sources, "")
			say(c.out, "")
			printTable(c.out, []string{"source", "rows", "loaded", "rejected", "unmatched"}, rows)
			if rejected > 0 {
				c.printRejects(ctx, api, build.ID, rejected)
			}
		}
		c.printCategories(build.Categories)
		if notes := reportNotes(build); len(notes) > 0 {
			say(c.out, "\n%s", strings.Join(notes, "\n"))
		}
		summary := fmt.Sprintf("Build %d for %s: %s, %s", build.ID, build.Day, stateOf(build), count(build.Products).of("product"))
		if build.Finished != nil {
			summary += ", in " + timeTaken(build)
		}
		say(c.out, "\n%s", summary)
	})
}

func sourceRows(sources []generation.SourceReport, indent string) (rows [][]any, rejected uint64) {
	for _, source := range sources {
		lookups, theirs := sourceRows(source.Lookups, indent+"  ")
		rows = append(rows, []any{indent + source.Name, count(source.Rows), count(source.Loaded), count(source.Rejected), count(source.Unmatched)})
		rows, rejected = append(rows, lookups...), rejected+source.Rejected+theirs
	}
	return rows, rejected
}

func (c *cli) printRejects(ctx context.Context, api *client.Client, id int64, total uint64) {
	say(c.out, "\n%s rejected:", count(total).of("row"))
	var lines bytes.Buffer
	if err := api.Download(ctx, fmt.Sprintf("%s/rejects?format=jsonl&limit=%d", buildPath(id), shownRejects), &lines); err != nil {
		say(c.out, "  %v", err) // those of an old build are gone, and the rest of its report still stands
		return
	}
	for decoder := json.NewDecoder(&lines); ; {
		var reject widetable.Reject
		if decoder.Decode(&reject) != nil {
			break
		}
		say(c.out, "  %s, line %d: %s", oneLine(reject.File), reject.Line, oneLine(reject.Reason))
	}
	say(c.out, "  To see them all: assort builds rejects %d%s", id, c.placeFlags())
}

// printCategories lists a few categories in full. Of many it lists only those
// that disagree, and the sums.
func (c *cli) printCategories(categories []meta.Category) {
	if len(categories) == 0 {
		return
	}
	var rows [][]any
	var source, clickHouse, search uint64
	for _, category := range categories {
		inSearch := *cmp.Or(category.Search, &category.Source)
		agrees := category.ClickHouse == category.Source && inSearch == category.Source
		if len(categories) <= shownCategories || !agrees {
			rows = append(rows, []any{category.Category, count(category.Source), count(category.ClickHouse), count(inSearch)})
		}
		source, clickHouse, search = source+category.Source, clickHouse+category.ClickHouse, search+inSearch
	}
	if len(categories) > 1 {
		label := fmt.Sprintf("all %s categories", count(len(categories)))
		if len(rows) == 0 {
			label += ", each in agreement"
		}
		rows = append(rows, []any{label, count(source), count(clickHouse), count(search)})
	}
	headings := []string{"category", "source", "clickhouse", "search"}
	if categories[0].Search == nil {
		headings = headings[:len(headings)-1]
	}
	say(c.out, "")
	printTable(c.out, headings, rows)
}

func reportNotes(build *meta.Build) (notes []string) {
	note := func(format string, args ...any) { notes = append(notes, oneLine(fmt.Sprintf(format, args...))) }
	list := func(title string, names []string) {
		if len(names) > shownNames {
			names = append(slices.Clone(names[:shownNames]), fmt.Sprintf("and %d more", len(names)-shownNames))
		}
		if len(names) > 0 {
			note("%s: %s", title, strings.Join(names, ", "))
		}
	}
	for _, repair := range build.Repairs {
		note("Repaired: %s held %s of %s in %s, which was %s",
			repair.Engine, count(repair.Found), count(repair.Expected).of("product"), repair.Category, repair.Action)
	}
	list("New tags", build.Drift.Added)
	list("Tags that are gone", build.Drift.Removed)
	for _, change := range build.Drift.Retyped {
		note("Changed type: %s, from %s to %s", change.Tag, change.From, change.To)
	}
	list("Unchanged sources", build.Unchanged)
	if taken := build.Pools.Snapshots; taken > 0 {
		note("Snapshots: %s", count(taken).of("pool"))
	}
	list("Flagged", build.Pools.Flagged)
	for _, warning := range build.Warnings {
		note("Warning: %s", warning)
	}
	return notes
}

func stateOf(build *meta.Build) string {
	switch {
	case build.Serving:
		return "published and serving"
	case build.RolledBack:
		return "rolled back"
	case build.Expired:
		return "held and expired"
	}
	return string(build.State)
}

func timeTaken(build *meta.Build) string {
	if build.Finished == nil {
		return ""
	}
	return build.Finished.Sub(build.Started).Round(100 * time.Millisecond).String()
}
