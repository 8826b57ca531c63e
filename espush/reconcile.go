package espush

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags/searchdoc"
)

const (
	engineName = "search"
	// Documents of no known category are reported under this name.
	strayCategory = "(unknown)"
	deleted       = "deleted"

	leavesPerDelete = 10_000 // well within the engine's limit on terms
	namedInError    = 10
)

// Reconcile checks each category against the source, by count and checksum of
// keys, and pushes again those that differ. It pushes the stale ones again in
// any case, since their rows have changed in the day table.
func (p *Pusher) Reconcile(ctx context.Context, gen *generation.Generation, stale []uint32) (generation.Reconciliation, error) {
	var report generation.Reconciliation
	if err := p.restore(ctx, gen); err != nil {
		return report, err
	}
	found, err := p.takeCensus(ctx, gen)
	if err != nil {
		return report, err
	}
	report.Repairs = found.faults(gen)
	if len(report.Repairs) > 0 || len(stale) > 0 {
		leaves := slices.AppendSeq(slices.Clone(stale), maps.Keys(found.wrong))
		slices.Sort(leaves)
		if err := p.repair(ctx, gen, slices.Compact(leaves)); err != nil {
			return report, err
		}
		if found, err = p.takeCensus(ctx, gen); err != nil {
			return report, err
		}
	}
	report.Counts = found.counts
	return report, unrepaired(found.faults(gen))
}

// faults lists what the census shows to need repair.
func (c *census) faults(gen *generation.Generation) []generation.Repair {
	var repairs []generation.Repair
	for _, leaf := range slices.Sorted(maps.Keys(c.wrong)) {
		repairs = append(repairs, generation.Repair{
			Engine: engineName, Leaf: leaf, Category: gen.Leaves[leaf].Name(),
			Expected: gen.Leaves[leaf].Source.Products, Found: c.counts[leaf], Action: generation.Pushed,
		})
	}
	if c.strays > 0 {
		repairs = append(repairs, generation.Repair{Engine: engineName, Category: strayCategory, Found: c.strays, Action: deleted})
	}
	return repairs
}

// repair deletes the leaves' documents and all strays, then pushes the leaves.
func (p *Pusher) repair(ctx context.Context, gen *generation.Generation, leaves []uint32) error {
	known := object{"range": object{searchdoc.LeafField: object{"gte": 0, "lt": len(gen.Leaves)}}}
	doomed := []any{object{"bool": object{"must_not": []any{known, isChild}}}}
	for some := range slices.Chunk(leaves, leavesPerDelete) {
		doomed = append(doomed, object{"terms": object{searchdoc.LeafField: some}})
	}
	for _, name := range gen.Indices {
		if err := p.delete(ctx, name, object{"bool": object{"should": doomed}}); err != nil {
			return fmt.Errorf("delete damaged categories from index %s: %w", name, err)
		}
	}
	if len(leaves) > 0 {
		list := sqltext.Join(leaves, func(leaf uint32) string { return strconv.Itoa(int(leaf)) })
		err := p.load(ctx, gen, nil, func(ctx context.Context, rows *rowPusher) error {
			return rows.push(ctx, generation.LeafColumn+" IN ("+list+")", func(uint32) bool { return true })
		})
		if err != nil {
			return err
		}
	}
	return p.seal(ctx, gen)
}

func (p *Pusher) delete(ctx context.Context, index string, query object) error {
	return p.retry(ctx, indexLimit, func(ctx context.Context) error {
		var answer struct {
			search.Outcome
			Failures []struct{ Cause *search.Cause }
		}
		request := esapi.DeleteByQueryRequest{Index: []string{index}, Body: search.Body(object{"query": query}), Conflicts: "proceed"}
		if err := p.client.Do(ctx, request, &answer); err != nil {
			return err
		}
		if len(answer.Failures) > 0 {
			return &search.Error{Status: http.StatusServiceUnavailable, Cause: answer.Failures[0].Cause}
		}
		return answer.Err()
	})
}

func unrepaired(faults []generation.Repair) error {
	if len(faults) == 0 {
		return nil
	}
	var list []string
	for _, f := range faults[:min(len(faults), namedInError)] {
		if f.Found == f.Expected {
			list = append(list, fmt.Sprintf("%s (%d products, but not the same ones)", f.Category, f.Found))
		} else {
			list = append(list, fmt.Sprintf("%s (%d products, not %d)", f.Category, f.Found, f.Expected))
		}
	}
	if more := len(faults) - namedInError; more > 0 {
		list = append(list, fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("the search engine still differs from the source after a repair, in %s", strings.Join(list, ", "))
}
