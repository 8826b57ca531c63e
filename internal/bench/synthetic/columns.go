package synthetic

import (
	"fmt"
	"math"

	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

const departments, leaves, brands = 20, 400, 5000

// Column describes one tag.
type Column struct {
	Name    string
	Type    tags.Type
	File    string
	Values  int     // how many different values a string or list item can take; 0 for free text
	Feature Feature // for a tag from OrdersFile

	value string // SQL over n, the product's number, and leaf, its category's
}

// Feature sums up a product's orders in the days before Day.
type Feature struct {
	Fn, Of string
	Days   int
}

// layOut scales the usual mix of types to the number of tags.
func (c *Catalogue) layOut() {
	c.Columns = []Column{
		{Name: Department, Type: tags.String, Values: departments, value: pick(departmentNames, fmt.Sprint("leaf % ", departments))},
		{Name: Category, Type: tags.String, Values: leaves, value: pick(categoryNames(), "leaf")},
		{Name: Brand, Type: tags.String, Values: brands, value: c.missing(0.03, "n", pick(brandNames(), zipf(c.draw(), brands)))},
		{Name: Title, Type: tags.String, value: c.title()},
		{Name: Price, Type: tags.Decimal, value: fmt.Sprintf("toNullable(toDecimal64(toInt64(exp(3 * (%s + %s) + 1.5)) * 10 + 9, 2) / 100)", c.draw(), c.draw())},
	}
	for i := range c.Columns {
		c.Columns[i].File = ProductsFile
	}
	c.Columns = append(c.Columns,
		Column{Name: "orders_7d", Type: tags.Int, File: OrdersFile, Feature: Feature{"count", "", 7}},
		Column{Name: "units_30d", Type: tags.Int, File: OrdersFile, Feature: Feature{"sum", "quantity", 30}},
		Column{Name: "buyers_90d", Type: tags.Int, File: OrdersFile, Feature: Feature{"count_distinct", "customer_id", 90}},
		Column{Name: "revenue_30d", Type: tags.Decimal, File: OrdersFile, Feature: Feature{"sum", "amount", 30}},
	)
	// Of the usual 110 enums, 100 integers and 50 floats, the department and the features took five.
	rest := c.Tags - len(c.Columns)
	share := func(usual int) int { return max(1, usual*rest/481) }
	c.add("enum", share(109), c.enum, ProductsFile, AttributesFile, AttributesFile)
	c.add("count", share(97), c.integer, MetricsFile, MetricsFile, MetricsFile, ProductsFile)
	c.add("rate", share(49), c.float, MetricsFile)
	c.add("date", share(14), c.date, ProductsFile, MetricsFile)
	c.add("list", share(12), c.list, ProductsFile, AttributesFile)
	c.add("flag", c.Tags-len(c.Columns), c.flag, AttributesFile, ProductsFile, AttributesFile)
}

// add deals columns of one kind out to files in turn.
func (c *Catalogue) add(prefix string, count int, next func() Column, files ...string) {
	for i := range count {
		column := next()
		column.Name, column.File = fmt.Sprintf("%s_%03d", prefix, i+1), files[i%len(files)]
		c.Columns = append(c.Columns, column)
	}
}

func (c *Catalogue) flag() Column {
	return Column{Type: tags.Bool, value: c.sometimesMissing(fmt.Sprintf("toBool(%s < %g)", c.draw(), c.spread(0.001, 0.5)))}
}

func (c *Catalogue) enum() Column {
	values := int(c.spread(3, 201))
	return Column{Type: tags.String, Values: values, value: c.sometimesMissing(pick(c.codes(values), zipf(c.draw(), values)))}
}

// integer is a count with a long tail; the largest reach from ten to a million.
func (c *Catalogue) integer() Column {
	value := fmt.Sprintf("toInt64(exp(%g * pow(%s, 2)) - 1)", math.Log(c.spread(10, 1e6)), c.draw())
	return Column{Type: tags.Int, value: c.sometimesMissing(value)}
}

// float is a rounded ratio or amount or, one time in ten, a score with all its digits.
func (c *Catalogue) float() Column {
	value := fmt.Sprintf("pow(%s, 3) * %d", c.draw(), []int{1, 1, 5, 100}[c.random.IntN(4)])
	if c.random.IntN(10) > 0 {
		value = fmt.Sprintf("round(%s, %d)", value, 2+c.random.IntN(2))
	}
	return Column{Type: tags.Float, value: c.sometimesMissing(value)}
}

// date leans toward the recent past, and some reach into the future.
func (c *Catalogue) date() Column {
	latest := int(Day) + 60*c.random.IntN(2)
	value := fmt.Sprintf("toDate32(toDate(%d - toInt32(%g * pow(%s, 2))))", latest, c.spread(90, 3000), c.draw())
	return Column{Type: tags.Day, value: c.sometimesMissing(value)}
}

// list holds up to five items, and is often empty.
func (c *Catalogue) list() Column {
	values := int(c.spread(10, 400))
	item := zipf(uniform("n * 8 + i", c.random.Uint64()), values)
	value := fmt.Sprintf("arrayDistinct(arrayMap(i -> %s, range(toUInt8(6 * pow(%s, 2)))))", pick(c.codes(values), item), c.draw())
	return Column{Type: tags.List, Values: values, value: fmt.Sprintf("CAST(%s AS Array(String))", value)}
}

// title reads like "Brand Slim Cotton Jacket K-4821 for Travel"; one in six is Chinese.
func (c *Catalogue) title() string {
	word := func(words []string) string {
		return pick(words, fmt.Sprintf("toUInt32(%d * pow(%s, 1.5))", len(words), c.draw()))
	}
	model := fmt.Sprintf("char(65 + toUInt8(26 * %s)), '-', toString(toUInt32(9999 * %s))", c.draw(), c.draw())
	english := fmt.Sprintf("concat(%s, ' ', %s, ' ', %s, ' ', %s, ' ', %s)",
		word(qualities), word(materials), pick(things, fmt.Sprint("leaf % ", len(things))), model, word(uses))
	chinese := fmt.Sprintf("concat(%s, %s, %s, ' ', %s)", word(chineseQualities), word(chineseQualities), word(chineseThings), model)
	return fmt.Sprintf("toNullable(concat(ifNull(concat(%s, ' '), ''), if(%s < 1 / 6, %s, %s)))", Brand, c.draw(), chinese, english)
}

// sometimesMissing leaves gaps in half of the columns: at random, or in whole
// categories, to which the tag does not apply.
func (c *Catalogue) sometimesMissing(value string) string {
	switch c.random.IntN(6) {
	case 0:
		return c.missing(0.2+0.5*c.random.Float64(), "leaf", value)
	case 1, 2:
		return c.missing(c.spread(0.02, 0.7), "n", value)
	}
	return "toNullable(" + value + ")"
}

func (c *Catalogue) missing(share float64, by, value string) string {
	return fmt.Sprintf("if(%s < %g, NULL, %s)", uniform(by, c.random.Uint64()), share, value)
}

// spread draws a number whose logarithm is uniform.
func (c *Catalogue) spread(least, most float64) float64 {
	return least * math.Pow(most/least, c.random.Float64())
}

// draw returns SQL for a product's next independent number from 0 up to 1.
func (c *Catalogue) draw() string { return uniform("n", c.random.Uint64()) }

func uniform(of string, salt uint64) string {
	return fmt.Sprintf("(bitShiftRight(intHash64(bitXor(toUInt64(%s), %d)), 11) / %d)", of, salt, 1<<53)
}

// zipf turns a uniform number into an index below n, whose share falls as 1/index.
func zipf(uniform string, n int) string {
	return fmt.Sprintf("least(toUInt32(exp(%g * %s) - 1), %d)", math.Log(float64(n+1)), uniform, n-1)
}

func pick(words []string, index string) string {
	return fmt.Sprintf("toNullable([%s][1 + %s])", sqltext.Strings(words), index)
}
