package widetable

import (
	"fmt"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/tags"
)

// The functions of a feature.
const (
	fnCount    = "count"
	fnSum      = "sum"
	fnAvg      = "avg"
	fnMin      = "min"
	fnMax      = "max"
	fnDistinct = "count_distinct"
)

var featureFunctions = []string{fnCount, fnSum, fnAvg, fnMin, fnMax, fnDistinct}

// rowsColumn counts, in a table of features, the rows that a key had.
const rowsColumn = aliasPrefix + "_rows"

// aggregate returns a feature as a column whose expression is an aggregate.
func (b *build) aggregate(rows *table, source Source, feature Feature) (*column, error) {
	cond, err := b.compile(rows, feature.Where)
	if err != nil {
		return nil, err
	}
	if source.Time != "" {
		cond = rule.All(cond, b.window(rows.lookup(source.Time), feature.Window))
	}
	var of *column
	if feature.Of != "" {
		if of, err = rows.find("of", feature.Of, tags.Int); err != nil {
			return nil, err
		}
		if numbers := rows.visitors[of.Name]; numbers != "" && feature.Fn == fnDistinct { // twice as quick as their text
			return newColumn("", tags.Int, 0, fmt.Sprintf("toNullable(groupBitmapIf(%s, (%s) AND %[1]s != 0))", numbers, tosql.Where(cond))), nil
		}
	}
	return feature.over(of, tosql.Where(cond))
}

// FigureSQL returns an aggregate that gives, as text, a feature's function of
// the rows that meet a condition. It is empty for no value. of is nil to count rows.
func FigureSQL(fn string, of *tags.Tag, where string) (string, error) {
	var values *column
	if of != nil {
		values = &column{Tag: *of}
	}
	feature := Feature{Fn: fn}
	c, err := feature.over(values, where)
	if err != nil {
		return "", err
	}
	if feature.StartsAtZero() {
		c.Storage.Column = "ifNull(" + c.sql() + ", 0)"
	}
	return c.textSQL(), nil
}

// over applies the feature's function to a column, or to rows if that is nil.
func (f Feature) over(of *column, where string) (*column, error) {
	if of == nil {
		return newColumn("", tags.Int, 0, "toNullable(countIf("+where+"))"), nil
	}
	counted := fmt.Sprintf("(%s) AND %s", where, tosql.Where(rule.Present{Tag: &of.Tag}))
	call := func(function, value string) string { return fmt.Sprintf("%sIf(%s, %s)", function, value, counted) }
	count := "countIf(" + counted + ")"
	sum := call("sum", "toInt128("+of.sql()+")")
	if of.Type == tags.Float {
		sum = call("sumKahan", of.sql())
	}
	switch adds := f.Fn == fnSum || f.Fn == fnAvg; {
	case adds && !of.Type.Numeric() && of.Type != tags.Bool:
		return nil, fault.Invalid("%s needs numbers, and column %s is of type %s", f.Fn, of.Name, of.Type)
	case f.Fn == fnSum && of.Type == tags.Bool:
		return newColumn("", tags.Int, 0, sum), nil
	case f.Fn == fnSum:
		return newColumn("", of.Type, of.Scale, sum), nil
	case f.Fn == fnAvg:
		return newColumn("", tags.Float, 0, meanSQL(sum, count, of.Scale)), nil
	case f.Fn == fnCount:
		return newColumn("", tags.Int, 0, "toNullable("+count+")"), nil
	case f.Fn == fnDistinct && of.Type == tags.List:
		return newColumn("", tags.Int, 0, "toNullable("+call("uniqExactArray", of.sql())+")"), nil
	case f.Fn == fnDistinct:
		return newColumn("", tags.Int, 0, "toNullable("+call("uniqExact", of.sql())+")"), nil
	case of.Type == tags.List:
		return nil, fault.Invalid("%s needs values that have an order, and column %s is a list", f.Fn, of.Name)
	}
	return newColumn("", of.Type, of.Scale, call(f.Fn, of.sql())), nil
}

func meanSQL(sum, count string, scale int) string {
	return fmt.Sprintf("toFloat64(%s) / (nullIf(%s, 0) * 1e%d)", sum, count, scale)
}

// window selects the rows of so many whole days before the build's, or of all days before it.
func (b *build) window(dated *column, length Span) rule.Cond {
	start := func(day tags.Date) tags.Value {
		if dated.Type == tags.Day {
			return day
		}
		return day.Start(b.Zone)
	}
	window := rule.Range{Tag: &dated.Tag, To: start(b.Day)}
	if length > 0 {
		window.From = start(b.Day - tags.Date(time.Duration(length)/fullDay))
	}
	return window
}

// StartsAtZero reports whether a product with no rows has 0 for the feature, and not nothing.
func (f Feature) StartsAtZero() bool { return f.Fn == fnCount || f.Fn == fnSum || f.Fn == fnDistinct }
