package olap

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

const productsSource = "products"

// percentilePlaces is as many as a float from 0 to 1 has to offer, in a
// fraction whose parts fit in 64 bits.
const percentilePlaces = 18

var functions = []string{
	string(selection.Count), string(selection.Sum), string(selection.Avg), string(selection.Min),
	string(selection.Max), string(selection.CountDistinct), string(selection.Percentile),
}

// plan is a Query, checked against one generation.
type plan struct {
	selection.GroupQuery // its Order is total, and its Limit one more than is shown

	gen     *generation.Generation
	columns []string // the dimensions and then the measures
	shown   int
}

func newPlan(view *selection.View, query Query) (p *plan, err error) {
	p = &plan{gen: view.Gen}
	if p.shown, err = selection.CheckLimit(query.Limit, DefaultLimit, MaxLimit); err != nil {
		return nil, err
	}
	p.Limit = p.shown + 1
	if err := p.resolveRows(view, query); err != nil {
		return nil, err
	}
	for _, resolve := range []func(Query) error{p.resolveDimensions, p.resolveMeasures, p.resolveSort} {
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

func (p *plan) resolveRows(view *selection.View, query Query) error {
	if query.Source != "" && tags.Key(query.Source) != productsSource {
		return fault.Invalid("source %q cannot be queried; only %s can, with the tags that the sources give them", query.Source, productsSource)
	}
	if query.From != "" || query.To != "" {
		return fault.Invalid("`from` and `to` need a source with a time, and products have none; put a date tag in the rule instead")
	}
	products, err := view.Compile(query.Rule)
	if err != nil {
		return err
	}
	rows, err := view.Compile(query.Where)
	if err != nil {
		return fmt.Errorf("where: %w", err)
	}
	p.Cond = rule.Lower(rule.All(view.Within, products.Cond, rows.Cond))
	return nil
}

func (p *plan) resolveDimensions(query Query) error {
	if len(query.Dimensions) > MaxDimensions {
		return fault.Invalid("there are %d dimensions; use %d at most", len(query.Dimensions), MaxDimensions)
	}
	for _, name := range query.Dimensions {
		tag, err := p.gen.Catalogue.Find(name)
		switch {
		case err != nil && strings.HasPrefix(tags.Key(name), "time:"):
			return fault.Invalid("dimensions: %q needs a source with a time, and products have none; group by a date tag instead", name)
		case err != nil:
			return fault.Invalid("dimensions: %w", err)
		case !slices.Contains(p.Dimensions, tag):
			p.Dimensions, p.columns = append(p.Dimensions, tag), append(p.columns, tag.Name)
		}
	}
	return nil
}

func (p *plan) resolveMeasures(query Query) error {
	measures := query.Measures
	if len(measures) > MaxMeasures {
		return fault.Invalid("there are %d measures; use %d at most", len(measures), MaxMeasures)
	}
	if len(measures) == 0 {
		measures = []Measure{{Fn: string(selection.Count)}}
	}
	for i, asked := range measures {
		measure, err := resolveMeasure(p.gen.Catalogue, asked)
		if err != nil {
			return fault.Invalid("measure %d: %w", i+1, err)
		}
		name := cmp.Or(strings.TrimSpace(asked.Name), usualName(measure))
		if p.column(name) >= 0 {
			return fault.Invalid("measure %d: there is already a column named %q; give the measure another `name`", i+1, name)
		}
		p.Measures, p.columns = append(p.Measures, measure), append(p.columns, name)
	}
	return nil
}

func resolveMeasure(catalogue *tags.Catalogue, asked Measure) (measure selection.Measure, err error) {
	fn := selection.Func(tags.Key(asked.Fn))
	measure.Fn = fn
	switch percentile := fn == selection.Percentile; {
	case !slices.Contains(functions, string(fn)):
		return measure, fmt.Errorf("unknown fn %q; use one of %s", asked.Fn, strings.Join(functions, ", "))
	case !percentile && asked.P != nil:
		return measure, fmt.Errorf("`p` is only for percentile, not %s", fn)
	case percentile && (asked.P == nil || !(*asked.P >= 0 && *asked.P <= 1)):
		return measure, fmt.Errorf("%s needs a `p` from 0 to 1, such as 0.5 for the median", fn)
	case percentile:
		measure.P = decimal.NewFromFloat(*asked.P).Round(percentilePlaces)
	}
	if asked.Of == "" {
		if fn != selection.Count {
			err = fmt.Errorf("%s needs `of`, the tag to measure", fn)
		}
		return measure, err
	}
	if measure.Of, err = catalogue.Find(asked.Of); err != nil {
		return measure, err
	}
	switch of := measure.Of; fn {
	case selection.Sum, selection.Avg, selection.Percentile:
		if !of.Type.Numeric() {
			err = fmt.Errorf("%s needs numbers, and %q is of type %s", fn, of.Name, of.Type)
		}
	case selection.Min, selection.Max:
		if of.Type == tags.List {
			err = fmt.Errorf("%s needs values with an order, and %q is a list", fn, of.Name)
		}
	}
	return measure, err
}

func usualName(measure selection.Measure) string {
	switch {
	case measure.Of == nil:
		return string(measure.Fn)
	case measure.Fn == selection.Percentile:
		return fmt.Sprintf("p%s_%s", measure.P.Shift(2), measure.Of.Name)
	}
	return string(measure.Fn) + "_" + measure.Of.Name
}

func (p *plan) resolveSort(query Query) error {
	add := func(column int, descending bool) {
		if !slices.ContainsFunc(p.Order, func(level selection.GroupOrder) bool { return level.Column == column }) {
			p.Order = append(p.Order, selection.GroupOrder{Column: column, Descending: descending})
		}
	}
	for _, entry := range query.Sort {
		name, descending := selection.ParseSort(entry)
		column := p.column(name)
		if column < 0 {
			return fault.Invalid("sort: %q is not one of the query's dimensions and measures (%s)%s",
				name, strings.Join(p.columns, ", "), suggest.Hint(name, p.columns))
		}
		add(column, descending)
	}
	for column := range p.Dimensions {
		add(column, false)
	}
	return nil
}

// column returns the position of a dimension or measure, or -1.
func (p *plan) column(name string) int {
	key := tags.Key(name)
	return slices.IndexFunc(p.columns, func(column string) bool { return tags.Key(column) == key })
}
