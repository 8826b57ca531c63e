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
	if feature.Of == "" {
		return newColumn("", tags.Int, 0, "toNullable(countIf("+tosql.Where(cond)+"))"), nil
	}
	of, err := rows.find("of", feature.Of, tags.Int)
	if err != nil {
		return nil, err
	}
	counted := tosql.Where(rule.All(cond, rule.Present{Tag: &of.Tag}))
	call := func(function, value string) string { return fmt.Sprintf("%sIf(%s, %s)", function, value, counted) }
	count := "countIf(" + counted + ")"
	sum := call("sum", "toInt128("+of.sql()+")")
	if of.Type == tags.Float {
		sum = call("sumKahan", of.sql())
	}
	switch adds := feature.Fn == fnSum || feature.Fn == fnAvg; {
	case adds && !of.Type.Numeric() && of.Type != tags.Bool:
		return nil, fault.Invalid("%s needs numbers, and column %s is of type %s", feature.Fn, of.Name, of.Type)
	case feature.Fn == fnSum && of.Type == tags.Bool:
		return newColumn("", tags.Int, 0, sum), nil
	case feature.Fn == fnSum:
		return newColumn("", of.Type, of.Scale, sum), nil
	case feature.Fn == fnAvg:
		return newColumn("", tags.Float, 0, meanSQL(sum, count, of.Scale)), nil
	case feature.Fn == fnCount:
		return newColumn("", tags.Int, 0, "toNullable("+count+")"), nil
	case feature.Fn == fnDistinct && of.Type == tags.List:
		return newColumn("", tags.Int, 0, "toNullable("+call("uniqExactArray", of.sql())+")"), nil
	case feature.Fn == fnDistinct:
		return newColumn("", tags.Int, 0, "toNullable("+call("uniqExact", of.sql())+")"), nil
	case of.Type == tags.List:
		return nil, fault.Invalid("%s needs values that have an order, and column %s is a list", feature.Fn, of.Name)
	}
	return newColumn("", of.Type, of.Scale, call(feature.Fn, of.sql())), nil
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

// startsAtZero reports whether a product with no rows has 0 for the feature, and not nothing.
func (f Feature) startsAtZero() bool { return f.Fn == fnCount || f.Fn == fnSum || f.Fn == fnDistinct }
