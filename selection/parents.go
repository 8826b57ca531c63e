package selection

import (
	"context"
	"fmt"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
)

// settled returns a condition for the matches that is cheap to test again. What
// the search engine finds at once would cost ClickHouse a scan of all the text.
func (m matches) settled(ctx context.Context, p *plan, engine string) rule.Cond {
	if m.Count == 0 {
		return rule.Const(false)
	}
	if engine == EngineSearch && m.Count < MaxLimit {
		patient, cancel := context.WithTimeout(ctx, searchPatience)
		defer cancel()
		if found, err := ListMatches(patient, m.by, p.gen, p.cond); err == nil {
			return rule.InSet(members.NewSet(found))
		}
	}
	return p.cond
}

// parents counts the parents of the products that meet cond. A product with no
// parent counts as one of its own.
func (r *Reader) parents(ctx context.Context, gen *generation.Generation, cond rule.Cond) (count uint64, err error) {
	families, err := r.groups(ctx, gen, gen.Catalogue.Lookup(gen.Catalogue.Parent))
	if err != nil {
		return 0, fmt.Errorf("read the products' parents: %w", err)
	}
	matching, err := r.Matching(ctx, gen, cond)
	if err != nil {
		return 0, err
	}
	seen, run, rest := make([]bool, families.Len()), make([]uint32, 1024), matching.ManyIterator()
	for n := rest.NextMany(run); n > 0; n = rest.NextMany(run) {
		for _, number := range run[:n] {
			if family := families.Of(number); !seen[family] {
				seen[family] = family != 0
				count++
			}
		}
	}
	return count, nil
}
