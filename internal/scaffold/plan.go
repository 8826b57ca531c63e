package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/widetable"
)

// plan gives each file its part.
type plan struct {
	products keyed
	title    *column
	tree     tree
	families *families // nil for a file with all its cells filled in
	notes    []string
	sources  []*source
}

type source struct {
	keyed
	name     string
	drop     []*column
	events   bool // many rows per product; only such a source has the fields below
	time     *column
	lookups  []lookup
	features []feature
}

type lookup struct {
	keyed
	on   *column // the source's own, whose name the key takes
	drop []*column
}

type feature struct {
	name, fn string
	of       *column // nil for a count of rows
	window   string
}

func arrange(tables []*table) (*plan, error) {
	products, err := findProducts(tables)
	if err != nil {
		return nil, err
	}
	p := &plan{products: products, title: products.title()}
	p.tree, p.families = products.tree(p.title), products.families()

	var unlinked []*table
	for _, t := range tables {
		if t == products.table {
			continue
		}
		if key, _ := t.best(func(c *column) float64 { return c.refersTo(products.key) }); key != nil {
			p.sources = append(p.sources, newSource(keyed{t, key}))
		} else {
			unlinked = append(unlinked, t)
		}
	}
	// The `id` of customers.csv may overlap the products' by chance; orders that refer to it show what it is.
	for _, s := range slices.Clone(p.sources) {
		if !s.events && bareIDName.MatchString(s.key.words) && slices.ContainsFunc(p.sources, func(o *source) bool { return o.reference(s.key) != nil }) {
			p.sources = slices.DeleteFunc(p.sources, func(o *source) bool { return o == s })
			unlinked = append(unlinked, s.table)
		}
	}
	for _, t := range unlinked {
		if err := p.placeLookup(t); err != nil && t.optional {
			p.notes = append(p.notes, "left out: "+err.Error())
		} else if err != nil {
			return nil, err
		}
	}
	p.nameEverything()
	return p, nil
}

func newSource(k keyed) *source {
	time := k.time()
	if k.key.repeats() || eventsFile.MatchString(k.stem) && (time != nil || k.key.filled > len(k.key.values)) {
		return &source{keyed: k, events: true, time: time}
	}
	return &source{keyed: k}
}

// reference returns the column by which an event source refers to another file's key, or nil.
func (s *source) reference(key *column) *column {
	found, _ := s.best(func(c *column) float64 { return points(1, s.events && c != s.key && c.meaning == key.meaning) })
	return found
}

// placeLookup hands a file that has no product key to each event source that refers to it.
func (p *plan) placeLookup(t *table) error {
	placed := false
	for _, s := range p.sources {
		key, _ := t.best(func(c *column) float64 {
			return points(1+points(1, idName.MatchString(c.words)), c.identifies() && s.reference(c) != nil)
		})
		if key == nil {
			continue
		}
		s.lookups, placed = append(s.lookups, lookup{keyed: keyed{t, key}, on: s.reference(key)}), true
	}
	if !placed {
		return fault.Invalid("nothing joins %s to the other files: no column has the name or the values of %q in %s; rename its key column, or leave it out",
			t.given, p.products.key.Name, p.products.given)
	}
	return nil
}

// nameEverything settles clashes: the first column of a name stays, and features give way to columns.
func (p *plan) nameEverything() {
	sourceNames, tagNames := namespace{widetable.ProductsSource: true}, namespace{}
	tagNames.clashes(keyed{table: p.products.table})
	for _, level := range p.tree.levels {
		tagNames.take(level)
	}
	for _, s := range p.sources {
		s.name = sourceNames.fresh(s.stem)
		if !s.events {
			s.drop = tagNames.clashes(s.keyed)
		}
	}
	for _, s := range p.sources {
		if !s.events {
			continue
		}
		columnNames := namespace{}
		columnNames.clashes(keyed{table: s.table})
		for i, l := range s.lookups {
			s.lookups[i].drop = columnNames.clashes(l.keyed)
		}
		for _, f := range s.suggestFeatures() {
			if !tagNames.take(f.name) {
				f.name = tagNames.fresh(s.name + "_" + f.name)
			}
			s.features = append(s.features, f)
		}
	}
}

// clashes takes the names of a file's columns but its key, and returns those that were taken before.
func (n namespace) clashes(k keyed) (clashing []*column) {
	for _, c := range k.columns {
		if c != k.key && !n.take(c.Name) {
			clashing = append(clashing, c)
		}
	}
	return clashing
}

// suggestFeatures covers all history as well as a window, which is empty for an old export.
func (s *source) suggestFeatures() []feature {
	const window, mostSums = "30d", 3
	sums := []feature{{name: s.name + "_count", fn: "count"}}
	var others []feature
	for _, c := range s.columns {
		switch number := c.Type.Numeric() && c.Problem == nil; {
		case c == s.key:
		case number && amountName.MatchString(c.words) && 10*c.filled >= 9*len(c.Cells) && len(sums) <= mostSums:
			sums = append(sums, feature{name: c.words, fn: "sum", of: c})
		case number && averageName.MatchString(c.words):
			others = append(others, feature{name: "avg_" + c.words, fn: "avg", of: c})
		case personName.MatchString(c.words):
			person, _, _ := strings.Cut(c.words, "_")
			others = append(others, feature{name: "distinct_" + person + "s", fn: "count_distinct", of: c})
		}
	}
	var features []feature
	for _, f := range sums {
		features = append(features, f)
		if s.time != nil {
			f.name, f.window = fmt.Sprint(f.name, "_", window), window
			features = append(features, f)
		}
	}
	if s.time != nil {
		others = append(others, feature{name: s.name + "_latest", fn: "max", of: s.time})
	}
	return append(features, others...)
}
