package olap

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// percentilePlaces is as many as a float from 0 to 1 has to offer, in a
// fraction whose parts fit in 64 bits.
const percentilePlaces = 18

// ratio divides one measure by another. No engine needs to know it.
const ratio selection.Func = "ratio"

var functions = []selection.Func{
	selection.Count, selection.Sum, selection.Avg, selection.Min, selection.Max, selection.CountDistinct, selection.Percentile, ratio,
}

// measure is a Measure, checked.
type measure struct {
	selection.Measure
	where     rule.Cond
	once      bool      // it takes each product once, however many rows that has
	over, per int       // for a ratio, the positions of its two measures
	figure    *tags.Tag // its name, and the type of its result
}

func (p *plan) resolveMeasures(query Query) error {
	asked := query.Measures
	if len(asked) > MaxMeasures {
		return fault.Invalid("there are %d measures; use %d at most", len(asked), MaxMeasures)
	}
	if len(asked) == 0 {
		asked = []Measure{{Fn: string(selection.Count)}}
	}
	for i, one := range asked {
		m, err := p.resolveMeasure(one)
		if err != nil {
			return fault.Invalid("measure %d: %w", i+1, err)
		}
		m.figure = figureTag(m.Measure)
		m.figure.Name = cmp.Or(strings.TrimSpace(one.Name), usualName(m.Measure, one))
		if p.column(m.figure.Name) >= 0 {
			return fault.Invalid("measure %d: there is already a column named %q; give the measure another `name`", i+1, m.figure.Name)
		}
		p.measures, p.columns = append(p.measures, m), append(p.columns, m.figure.Name)
	}
	for i, one := range asked {
		if m := &p.measures[i]; m.Fn == ratio {
			var errs [2]error
			m.over, errs[0] = p.operand(one.Of)
			m.per, errs[1] = p.operand(one.Per)
			if err := cmp.Or(errs[:]...); err != nil {
				return fault.Invalid("measure %d: %w", i+1, err)
			}
		}
	}
	return nil
}

func (p *plan) resolveMeasure(asked Measure) (m measure, err error) {
	m.Fn = selection.Func(tags.Key(asked.Fn))
	if err := checkParts(m.Fn, asked); err != nil {
		return m, err
	}
	if m.Fn == selection.Percentile {
		m.P = decimal.NewFromFloat(*asked.P).Round(percentilePlaces)
	}
	if m.where, err = p.compileAny(asked.Where); err != nil {
		return m, fmt.Errorf("where: %w", err)
	}
	if asked.Of == "" || m.Fn == ratio {
		return m, nil
	}
	if m.Of, _, _, err = p.find(asked.Of); err != nil {
		return m, err
	}
	switch m.Fn {
	case selection.Sum, selection.Avg, selection.Percentile:
		m.once = p.source != nil && p.isTag(m.Of)
		if !m.Of.Type.Numeric() {
			err = fmt.Errorf("%s needs numbers, and %q is of type %s", m.Fn, m.Of.Name, m.Of.Type)
		}
	case selection.Min, selection.Max:
		if m.Of.Type == tags.List {
			err = fmt.Errorf("%s needs values with an order, and %q is a list", m.Fn, m.Of.Name)
		}
	}
	return m, err
}

// checkParts checks that a measure has the fields that its function takes.
func checkParts(fn selection.Func, asked Measure) error {
	switch percentile := fn == selection.Percentile; {
	case !slices.Contains(functions, fn):
		return fmt.Errorf("unknown fn %q; use one of %s", asked.Fn, sqltext.Join(functions, func(fn selection.Func) string { return string(fn) }))
	case !percentile && asked.P != nil:
		return fmt.Errorf("`p` is only for percentile, not %s", fn)
	case percentile && (asked.P == nil || !(*asked.P >= 0 && *asked.P <= 1)):
		return fmt.Errorf("%s needs a `p` from 0 to 1, such as 0.5 for the median", fn)
	case fn != ratio && asked.Per != "":
		return fmt.Errorf("`per` is only for ratio, not %s", fn)
	case fn == ratio && (asked.Of == "" || asked.Per == ""):
		return errors.New("ratio needs `of` and `per`, the names of two other measures")
	case fn == ratio && asked.Where != "":
		return errors.New("a ratio has no rows of its own; put `where` on the measures that it divides")
	case fn != selection.Count && asked.Of == "":
		return fmt.Errorf("%s needs `of`, the column or tag to measure", fn)
	}
	return nil
}

// operand finds one side of a ratio.
func (p *plan) operand(name string) (int, error) {
	names := p.columns[len(p.dimensions):]
	switch m := p.column(name) - len(p.dimensions); {
	case m < 0:
		return 0, fmt.Errorf("%q is not one of the query's measures (%s)%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
	case p.measures[m].Fn == ratio:
		return 0, fmt.Errorf("%q is a ratio itself; divide the measures that it is made of", name)
	case !p.measures[m].figure.Type.Numeric():
		return 0, fmt.Errorf("a ratio needs numbers, and %q is of type %s", name, p.measures[m].figure.Type)
	default:
		return m, nil
	}
}

func usualName(m selection.Measure, asked Measure) string {
	switch {
	case m.Fn == ratio:
		return strings.TrimSpace(asked.Of) + "_per_" + strings.TrimSpace(asked.Per)
	case m.Of == nil:
		return string(m.Fn)
	case m.Fn == selection.Percentile:
		return fmt.Sprintf("p%s_%s", m.P.Shift(2), m.Of.Name)
	}
	return string(m.Fn) + "_" + m.Of.Name
}

// figureTag describes a measure's result, in the Open form or as text.
func figureTag(m selection.Measure) *tags.Tag {
	figure := &tags.Tag{Type: tags.Float, Storage: tags.Storage{Form: tags.Open}}
	switch {
	case m.Fn == selection.Count, m.Fn == selection.CountDistinct:
		figure.Type = tags.Int
	case m.Fn == selection.Min, m.Fn == selection.Max:
		if figure.Type, figure.Scale = m.Of.Type, m.Of.Scale; figure.Type == tags.String {
			figure.Storage.Form = tags.Text
		}
	case m.Fn != ratio && m.Of.Type != tags.Float:
		more := map[selection.Func]int{selection.Avg: avgPlaces, selection.Percentile: percentilePlaces}
		figure.Type, figure.Scale = tags.Decimal, m.Of.Scale+more[m.Fn]
	}
	return figure
}
