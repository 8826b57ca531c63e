package widetable

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
	"github.com/assort-dev/assort/widetable/locate"
)

// column is one column of a table. Its Storage.Column is an expression for its
// value: in the Open form, or as clean text.
type column struct {
	tags.Tag

	// raw is a cheaper expression that narrowing can start from: text before it
	// is cleaned, or a Float32 before it is widened. It may be "".
	raw     string
	untyped bool // it has no value, and nothing else gives its type
	folder  bool // it comes from name=value folders
	hidden  bool // it is dropped, and read only for the settings that use it

	stem      string        // for a piece of a `per` source, its name before the value was added
	formula   string        // that it is worked out by, under `columns`
	defaulted string        // holds where its value is a default; "" if it has none
	lookup    []locate.File // that it comes from; nil for a source's own
}

func newColumn(name string, kind tags.Type, scale int, expr string) *column {
	c := &column{Tag: tags.Tag{Name: name}}
	c.set(kind, scale, expr)
	return c
}

func (c *column) sql() string { return c.Storage.Column }

// set replaces the column's values.
func (c *column) set(kind tags.Type, scale int, expr string) {
	form := tags.Open
	if kind == tags.String || kind == tags.List {
		form = tags.Text
	}
	c.Type, c.Scale, c.Storage, c.raw = kind, scale, tags.Storage{Column: expr, Form: form}, ""
}

// setRawText replaces the column's values by text, or lists of it, that is yet to be cleaned.
func (c *column) setRawText(kind tags.Type, raw string) {
	clean := tags.CleanSQL(raw)
	if kind == tags.List {
		clean = tidyListSQL("arrayMap(item -> "+tags.CleanSQL("item")+", "+raw+")", "''")
	}
	c.set(kind, 0, clean)
	c.raw = raw
}

// tidyListSQL takes blanks and repeats out of a list.
func tidyListSQL(list, blank string) string {
	return fmt.Sprintf("arrayDistinct(arrayFilter(item -> item != %s, %s))", blank, list)
}

// settle gives an untyped column the type that its first use needs.
func (c *column) settle(kind tags.Type) {
	if c.untyped {
		c.set(kind, 0, "")
		c.set(kind, 0, "materialize("+c.literal(nil)+")")
		c.untyped = false
	}
}

// convert changes the column's type where every value has a meaning in the new
// one, and reports whether it could.
func (c *column) convert(to tags.Type, separator string, zone *time.Location) bool {
	c.settle(to)
	switch from := c.Type; {
	case from == to:
	case from == tags.Int && to == tags.Decimal:
		c.Type = to
	case from.Numeric() && to == tags.Float:
		c.set(to, 0, c.FloatSQL())
	case from == tags.Float && to == tags.Decimal:
		rounded := fmt.Sprintf("round(toDecimal128OrNull(toString(%s), %d), %d)", c.sql(), tags.MaxScale+1, tags.MaxScale)
		c.set(to, tags.MaxScale, "intDiv(reinterpretAsInt128("+rounded+"), 10)")
	case from.Numeric() && to == tags.String:
		c.set(to, 0, c.textSQL())
	case from == tags.Time && to == tags.Day:
		c.set(to, 0, daySQL(c.sql(), zone))
	case from == tags.String && to == tags.List && separator != "" && c.raw != "":
		c.setRawText(to, fmt.Sprintf("splitByString(%s, %s)", sqltext.String(separator), c.raw))
	default:
		return false
	}
	return true
}

// textSQL spells a number, or returns text as it is. Missing is the empty string.
func (c *column) textSQL() string {
	value := c.sql()
	if c.Type == tags.Decimal {
		value = fmt.Sprintf("toDecimal256(%s, %d) / toInt256(1%s)", value, c.Scale, strings.Repeat("0", c.Scale))
	}
	return "ifNull(toString(" + value + "), '')"
}

// literal writes a value of the column's type, or nil, in the column's form.
func (c *column) literal(value tags.Value) string {
	switch c.Type {
	case tags.String:
		text, _ := value.(string)
		return sqltext.String(text)
	case tags.List:
		items, _ := value.([]string)
		return "CAST([" + sqltext.Strings(items) + "] AS Array(String))"
	case tags.Float:
		if value == nil {
			return "CAST(NULL AS Nullable(Float64))"
		}
		return fmt.Sprintf("toNullable(toFloat64(%s))", strconv.FormatFloat(value.(float64), 'e', -1, 64))
	}
	if value == nil {
		return "CAST(NULL AS Nullable(Int64))"
	}
	units := c.Units(value)
	if units.IsInt64() {
		return fmt.Sprintf("toNullable(toInt64(%d))", units)
	}
	return fmt.Sprintf("toNullable(toInt128('%d'))", units)
}

// admit reads a default from the config as a value of the column, which it
// widens if the value needs more decimal places.
func (c *column) admit(config TagConfig, zone *time.Location) (tags.Value, error) {
	hints := cells.Hints{Declared: cells.Reading{Type: c.Type, Separator: config.Separator, Layout: config.Format}}
	switch {
	case c.untyped:
		hints.Declared.Type = ""
	case c.Type == tags.Int:
		hints = cells.Hints{Published: cells.Reading{Type: tags.Int}}
	}
	if c.untyped || c.Type.Numeric() {
		hints.Declared.Layout = pointLayout
	}
	decision, values, err := readValues([]string{string(config.Default)}, hints, zone)
	if err != nil {
		return nil, fmt.Errorf("default: %w", err)
	}
	c.settle(decision.Type)
	if c.Type = decision.Type; decision.Scale > c.Scale {
		zeros := strings.Repeat("0", decision.Scale-c.Scale)
		c.set(tags.Decimal, decision.Scale, fmt.Sprintf("(toInt128(%s) * 1%s)", c.sql(), zeros))
	}
	return values[0], nil
}

// pointLayout tells package cells that a point is a decimal point.
const pointLayout = "1,234.5"

// readValues types and parses a few cells that make up a whole column.
func readValues(texts []string, hints cells.Hints, zone *time.Location) (cells.Decision, []tags.Value, error) {
	var census cells.Census
	for _, text := range texts {
		census.Add(text, cells.Place{})
	}
	decision, err := census.Decide(hints)
	if err != nil {
		return decision, nil, err
	}
	parser, err := cells.NewParser(decision, zone)
	values := make([]tags.Value, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		values[i], err = parser.Value(texts[i])
	}
	return decision, values, err
}
