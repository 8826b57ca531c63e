package records

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/tags"
)

// How much of a file is looked at for its header and delimiter.
const (
	sampleRows  = 200
	sampleBytes = 4 << 20
)

// sample is the first rows of a table that are not blank.
type sample []Row

func (s sample) with(row Row) sample {
	if row.Problem == "" && extent(row.Cells) == 0 {
		return s
	}
	row.Cells = slices.Clone(row.Cells)
	return append(s, row)
}

// findHeader returns the first row that names the key or, failing that, the
// first that looks like column names and not like a title.
func (s sample) findHeader(key string) (index int, hasKey bool) {
	if key != "" {
		key = tags.Key(key)
		isKey := func(cell string) bool { return tags.Key(cell) == key }
		namesKey := func(row Row) bool { return slices.ContainsFunc(row.Cells, isKey) }
		if i := slices.IndexFunc(s, namesKey); i >= 0 {
			// Under a row of group names, the key's heading may span both.
			if i+1 < len(s) && namesKey(s[i+1]) && filled(s[i+1].Cells) > filled(s[i].Cells) {
				i++
			}
			return i, true
		}
	}
	width, fullest := s.usualWidth(), 0
	for _, row := range s {
		if len(row.Cells) == width {
			fullest = max(fullest, filled(row.Cells))
		}
	}
	for i, row := range s {
		// A broken header must be reported, not passed over for a row of data.
		if row.Problem != "" && i == 0 {
			break
		}
		count := filled(row.Cells)
		if count*2 <= fullest {
			continue
		}
		// Group names and export details can be this full too, but then better names follow.
		better := slices.IndexFunc(s[i+1:], func(r Row) bool {
			return len(r.Cells) == width && filled(r.Cells) > count && areNames(r.Cells)
		})
		if better < 0 || better > 0 && areNames(row.Cells) {
			return i, false
		}
	}
	return 0, false
}

// usualWidth returns the commonest number of cells, and the larger of equals.
func (s sample) usualWidth() int {
	counts, usual := map[int]int{}, 0
	for _, row := range s {
		width := len(row.Cells)
		if row.Problem != "" {
			continue
		}
		if counts[width]++; counts[width] > counts[usual] || counts[width] == counts[usual] && width > usual {
			usual = width
		}
	}
	return usual
}

func areNames(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool {
		return strings.IndexAny(strings.TrimSpace(cell), "0123456789") == 0
	})
}

func isNumeric(cell string) bool {
	return strings.ContainsAny(cell, "0123456789") && strings.Trim(cell, "0123456789.,+-'()%$€£¥ \u00a0\u202f") == ""
}

// filled counts the cells that are not blank.
func filled(cells []string) int {
	count := 0
	for _, cell := range cells {
		if !isBlank(cell) {
			count++
		}
	}
	return count
}

// extent counts the cells up to the last that is not blank.
func extent(cells []string) int {
	n := len(cells)
	for n > 0 && isBlank(cells[n-1]) {
		n--
	}
	return n
}

// cleanName also folds the line breaks of a wrapped heading into spaces.
func cleanName(name string) string {
	if strings.Contains(name, "\n") {
		name = strings.Join(strings.Fields(name), " ")
	}
	return tags.Clean(name)
}

func tooManyColumns(line int) error {
	return fault.Invalid("line %d: the file has more than %d columns", line, MaxColumns)
}

func missingKey(key string, columns []string) error {
	const shown = 12
	list := fmt.Sprintf("%.60q", columns[:min(len(columns), shown)])
	if len(columns) > shown {
		list += fmt.Sprintf(" and %d more", len(columns)-shown)
	}
	return fault.Invalid("no column is named %q among %s%s", key, list, suggest.Hint(key, columns))
}
