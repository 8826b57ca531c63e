// Package tosql translates a checked rule into a ClickHouse condition.
//
// It writes text only. Building a statement around the condition, and running
// it, is the caller's job.
package tosql

import (
	"fmt"
	"strings"

	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// Where returns an expression that is 1 where cond holds and 0 elsewhere, never
// NULL. It needs no brackets around it.
func Where(cond rule.Cond) string {
	var b strings.Builder
	write(&b, rule.Lower(cond))
	return b.String()
}

func write(b *strings.Builder, cond rule.Cond) {
	switch c := cond.(type) {
	case rule.And:
		writeAll(b, "(", " AND ", c...)
	case rule.Or:
		writeAll(b, "(", " OR ", c...)
	case rule.Not:
		writeAll(b, "(NOT ", "", c.Cond)
	default:
		b.WriteString(test(cond))
	}
}

func writeAll(b *strings.Builder, open, separator string, conds ...rule.Cond) {
	b.WriteString(open)
	for i, cond := range conds {
		if i > 0 {
			b.WriteString(separator)
		}
		write(b, cond)
	}
	b.WriteByte(')')
}

var matchFormats = map[rule.Place]string{
	rule.Anywhere: "(position(%s, %s) > 0)",
	rule.AtStart:  "startsWith(%s, %s)",
	rule.AtEnd:    "endsWith(%s, %s)",
}

func test(cond rule.Cond) string {
	switch c := cond.(type) {
	case rule.Const:
		if c {
			return "1"
		}
		return "0"
	case rule.Present:
		return present(c.Tag)
	case rule.Codes:
		return codes(c)
	case rule.Among:
		return among(c.Set)
	case rule.Match:
		return fmt.Sprintf(matchFormats[c.Place], tags.FoldSQL(c.Tag.Storage.Column), sqltext.String(c.Text))
	case rule.In:
		subject, literals := operands(c.Tag, c.Values...)
		if c.Tag.Type == tags.List {
			return anyItem(subject, oneOf(item, literals))
		}
		return neverNull(c.Tag, oneOf(subject, literals))
	case rule.Range:
		return neverNull(c.Tag, within(c))
	}
	panic(fmt.Sprintf("tosql: no translation for %T", cond))
}

func present(tag *tags.Tag) string { return "(NOT " + tag.MissingSQL() + ")" }

func within(r rule.Range) string {
	compare := func(operator string, value tags.Value) string {
		subject, literals := operands(r.Tag, value)
		return subject + operator + literals[0]
	}
	// Missing text is empty, and so less than any bound.
	condition := present(r.Tag)
	if r.From != nil {
		condition = compare(" >= ", r.From)
	}
	if r.To != nil {
		condition += " AND " + compare(" < ", r.To)
	}
	return "(" + condition + ")"
}

func neverNull(tag *tags.Tag, condition string) string {
	if tag.Storage.Form == tags.Open {
		return "ifNull(" + condition + ", 0)"
	}
	return condition
}

// item is the name by which a condition on a list's items knows each.
const item = "item"

func anyItem(column, condition string) string {
	return "arrayExists(" + item + " -> " + condition + ", " + column + ")"
}

func oneOf(subject string, literals []string) string {
	if len(literals) == 1 {
		return "(" + subject + " = " + literals[0] + ")"
	}
	return "(" + subject + " IN (" + strings.Join(literals, ", ") + "))"
}
