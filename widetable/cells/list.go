package cells

import (
	"strings"

	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/records"
)

// List reads a cell as its cleaned items, without empty ones or repeats. It is nil if missing.
func (p *Parser) List(cell string) []string { return Items(cell, p.decision.Separator) }

// Items is List for a separator, which is "" if only a JSON array holds several items.
func Items(cell, separator string) []string {
	if cell = trim(cell); cell == "" || cell == hiveNull {
		return nil
	}
	if list, ok := records.ParseList(cell); ok {
		cell, separator = list, records.ListMark
	} else if separator == "" || strings.HasPrefix(cell, records.ListMark) {
		separator = records.ListMark
	}
	var items []string
	seen := map[string]struct{}{}
	for item := range strings.SplitSeq(cell, separator) {
		item = tags.Clean(item)
		if _, repeated := seen[item]; item != "" && !repeated {
			items, seen[item] = append(items, item), struct{}{}
		}
	}
	return items
}
