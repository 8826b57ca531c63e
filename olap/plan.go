package olap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// plan is a Query, checked against its subject.
type plan struct {
	subject
	question // its order is total, and its limit one more than is shown

	columns []string // the dimensions and then the measures
	shown   int
	top     int
	fill    bool
	earlier *span // to compare with
}

func newPlan(about subject, query Query) (p *plan, err error) {
	p = &plan{subject: about, top: query.Top, fill: query.Fill}
	if p.shown, err = selection.CheckLimit(query.Limit, DefaultLimit, MaxLimit); err != nil {
		return nil, err
	}
	p.limit, p.total, p.approximate = p.shown+1, true, query.Approximate
	for _, resolve := range []func(Query) error{p.resolveRows, p.resolveDimensions, p.resolveMeasures, p.resolveHaving, p.resolveSort, p.resolveShape} {
		if err := resolve(query); err != nil {
			return nil, err
		}
	}
	if p.shown*len(p.columns) > selection.MaxCells {
		return nil, fault.Invalid("%d rows by %d columns is more than the %d values that an answer holds; use a limit of %d or less",
			p.shown, len(p.columns), selection.MaxCells, selection.MaxCells/len(p.columns))
	}
	return p, nil
}

func (p *plan) resolveRows(query Query) (err error) {
	if (query.From != "" || query.To != "" || query.Compare != "") && (p.source == nil || p.source.Time == "") {
		return fault.Invalid("`from`, `to` and `compare` need a source with a time, and %s; test a date in `where` instead", p.untimed())
	}
	if p.days, err = parseSpan(query.From, query.To); err != nil {
		return err
	}
	products, err := p.view.Compile(query.Rule)
	if err != nil {
		return err
	}
	if p.source == nil {
		p.rows, err = p.compileAny(query.Where)
	} else {
		p.rows, err = p.compileRows(query.Where)
	}
	if err != nil {
		return fmt.Errorf("where: %w", err)
	}
	if len(products.Steps) > 0 || p.view.Within != nil {
		p.products = rule.All(p.view.Within, products.Cond)
	}
	return nil
}

func (p *plan) resolveDimensions(query Query) error {
	if len(query.Dimensions) > MaxDimensions {
		return fault.Invalid("there are %d dimensions; use %d at most", len(query.Dimensions), MaxDimensions)
	}
	for _, name := range query.Dimensions {
		field, label, err := p.dimension(name)
		if err != nil {
			return fault.Invalid("dimensions: %w", err)
		}
		if p.column(label) >= 0 {
			continue
		}
		if slices.Contains(p.dimensions, field) {
			return fault.Invalid("dimensions: %q is there already, under another name", name)
		}
		p.dimensions, p.columns = append(p.dimensions, field), append(p.columns, label)
	}
	return nil
}

func (p *plan) resolveHaving(query Query) error {
	if strings.TrimSpace(query.Having) == "" {
		return nil
	}
	if len(p.dimensions) == 0 {
		return fault.Invalid("`having` picks among groups, so it needs a dimension")
	}
	figures := tags.NewCatalogue()
	for _, measure := range p.measures {
		figures.Add(measure.figure)
	}
	gen := p.view.Gen
	having, err := rule.Compile(query.Having, rule.Env{Catalogue: figures, Today: gen.Day, Zone: gen.Zone.Location})
	if err != nil {
		return fmt.Errorf("having tests the measures (%s): %w", strings.Join(figures.Names(), ", "), err)
	}
	p.having = having.Cond
	return nil
}

func (p *plan) resolveSort(query Query) error {
	for _, entry := range query.Sort {
		name, descending := selection.ParseSort(entry)
		column := p.column(name)
		if column < 0 {
			return fault.Invalid("sort: %q is not one of the query's dimensions and measures (%s)%s",
				name, strings.Join(p.columns, ", "), suggest.Hint(name, p.columns))
		}
		p.order = append(p.order, selection.GroupOrder{Column: column, Descending: descending})
	}
	if len(p.order) == 0 && p.top > 0 && !slices.ContainsFunc(p.dimensions, isGrain) {
		p.order = []selection.GroupOrder{{Column: len(p.dimensions), Descending: true}}
	}
	p.order = breakTies(p.order, len(p.dimensions))
	return nil
}

// breakTies makes an order total, with no column twice.
func breakTies(order []selection.GroupOrder, dimensions int) (total []selection.GroupOrder) {
	for column := range dimensions {
		order = append(order, selection.GroupOrder{Column: column})
	}
	for _, level := range order {
		if !slices.ContainsFunc(total, func(seen selection.GroupOrder) bool { return seen.Column == level.Column }) {
			total = append(total, level)
		}
	}
	return total
}

func (p *plan) resolveShape(query Query) error {
	times, others := p.split()
	switch {
	case p.top < 0 || p.top > MaxTop:
		return fault.Invalid("top is %d; use 1 to %d", p.top, MaxTop)
	case p.top > 0 && len(others) == 0:
		return fault.Invalid("`top` needs a dimension other than time")
	case p.fill && len(times) != 1:
		return fault.Invalid("`fill` needs just one time dimension, such as %s, and there are %d", daily, len(times))
	case p.fill && p.having != nil && p.top == 0:
		return fault.Invalid("`fill` would bring back as empty the periods that `having` leaves out; use one or the other")
	case query.Compare == "":
		return nil
	case len(times) > 1:
		return fault.Invalid("`compare` needs one time dimension at most, and there are %d", len(times))
	}
	earlier, err := p.days.earlier(query.Compare)
	p.earlier = &earlier
	return err
}

// split returns the positions of the time dimensions, and of the others.
func (p *plan) split() (times, others []int) {
	for d, field := range p.dimensions {
		if isGrain(field) {
			times = append(times, d)
		} else {
			others = append(others, d)
		}
	}
	return times, others
}

// column returns the position of a dimension or measure, or -1.
func (p *plan) column(name string) int {
	key := tags.Key(name)
	return slices.IndexFunc(p.columns, func(column string) bool { return tags.Key(column) == key })
}
