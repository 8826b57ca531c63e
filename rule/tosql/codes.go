package tosql

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

const (
	// few is how many comparisons a row can bear before one look-up in a set is cheaper.
	few = 8
	// longSpan is the length past which a span is not worth spelling out in that set.
	longSpan = 256
)

func codes(c rule.Codes) string {
	column, subject := c.Tag.Storage.Column, c.Tag.Storage.Column
	least, greatest := c.Tag.Storage.CodeSpan()
	if c.Spans[0] == (rule.Span{First: least, Last: greatest}) {
		return present(c.Tag)
	}
	list := c.Tag.Type == tags.List
	if list {
		subject = item
	}
	var tests, singles []string
	for _, span := range c.Spans {
		switch {
		case span.First == span.Last || len(c.Spans) > few && span.Last-span.First < longSpan:
			for code := span.First; code <= span.Last; code++ {
				singles = append(singles, strconv.FormatUint(code, 10))
			}
		case span.Last == greatest:
			tests = append(tests, fmt.Sprintf("(%s >= %d)", subject, span.First))
		default:
			tests = append(tests, fmt.Sprintf("(%s BETWEEN %d AND %d)", subject, span.First, span.Last))
		}
	}
	if list && tests == nil && len(singles) <= few {
		return "hasAny(" + column + ", [" + strings.Join(singles, ", ") + "])"
	}
	if singles != nil {
		tests = append(tests, oneOf(subject, singles))
	}
	condition := tests[0]
	if len(tests) > 1 {
		condition = "(" + strings.Join(tests, " OR ") + ")"
	}
	if list {
		return anyItem(column, condition)
	}
	return condition
}
