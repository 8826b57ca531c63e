package records

import (
	"slices"
	"strings"
)

// The problems of rows that belong to a table's layout.
const (
	repeatedHeader = "the row repeats the header"
	unitsRow       = "the row holds units, not data"
	totalsRow      = "the last row holds totals, not data"
)

// totalLabels open the row of sums that reports put below their data.
var totalLabels = []string{"total", "totals", "total:", "grand total", "sum", "summe", "gesamt", "合计", "总计", "合計"}

// Aside reports that the row's Problem is only that it belongs to the table's
// layout, as totals do, so that nothing is lost by passing over it.
func (r Row) Aside() bool {
	return r.Problem != "" && (r.Problem == repeatedHeader || r.Problem == unitsRow || r.Problem == totalsRow)
}

func isTotals(cells []string) bool {
	at := slices.IndexFunc(cells, func(cell string) bool { return !isBlank(cell) })
	label := strings.TrimSpace(cells[at])
	return len(cells) > 1 && label[0] > '9' &&
		slices.ContainsFunc(totalLabels, func(l string) bool { return len(l) == len(label) && strings.EqualFold(l, label) }) &&
		!slices.ContainsFunc(cells[at+1:], func(cell string) bool { return !isBlank(cell) && !isNumeric(cell) })
}

// unitsLine returns the line of a table's first row if that has no key, and
// nothing but words that stand above numbers. Otherwise it returns 0.
func unitsLine(body sample, key int) int {
	if len(body) < 2 || len(body[0].Cells) != len(body[1].Cells) || key >= len(body[0].Cells) || !isBlank(body[0].Cells[key]) {
		return 0
	}
	for i, cell := range body[0].Cells {
		if !isBlank(cell) && (isNumeric(cell) || !isNumeric(body[1].Cells[i])) {
			return 0
		}
	}
	return body[0].Line
}
