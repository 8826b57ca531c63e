package scaffold

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

// keyed is a file with the column that joins it.
type keyed struct {
	*table
	key *column
}

// findProducts picks the file and column that most look like a catalogue and
// its key. Of equals, the one named first wins.
func findProducts(tables []*table) (keyed, error) {
	var products keyed
	top := 0.0
	for _, t := range tables {
		key, score := t.best(func(c *column) float64 { return keyScore(t, c, tables) })
		if key == nil {
			continue
		}
		score += points(5, productsFile.MatchString(t.stem)) - points(3, eventsFile.MatchString(t.stem))
		for _, pattern := range []func(string) bool{titleName.MatchString, categoryName.MatchString} {
			score += points(2, slices.ContainsFunc(t.columns, func(c *column) bool { return pattern(c.words) }))
		}
		if products.table == nil || score > top {
			products, top = keyed{t, key}, score
		}
	}
	if products.table == nil {
		return products, fault.Invalid("no column of %s has a different value in each row, to be the products' key; name a file that has one row per product", tables[0].given)
	}
	return products, nil
}

func keyScore(t *table, c *column, tables []*table) float64 {
	named := productKeyName.MatchString(c.meaning)
	// A column that is plainly the key stays so, however many rows the build will reject.
	if !c.identifies() && (!named || !productsFile.MatchString(t.stem) || !c.mayBeKey()) {
		return 0
	}
	score := 1 + points(4, named) + points(2, idName.MatchString(c.words)) + points(1, c == t.columns[0]) + points(2, len(c.values) == len(c.Cells))
	for _, other := range tables {
		if other != t && (named || idName.MatchString(c.words)) {
			_, link := other.best(func(o *column) float64 { return o.refersTo(c) })
			score += link / float64(len(tables))
		}
	}
	return score
}

// title goes by name or else, as a title is long and varied, by the cells.
func (k keyed) title() *column {
	title, _ := k.best(func(c *column) float64 {
		switch {
		case c.Type != tags.String || c.Problem != nil:
			return 0
		case titleName.MatchString(c.words):
			return math.MaxFloat64
		case c == k.key || idName.MatchString(c.words) || c.separator() != "" || !c.isProse():
			return 0
		}
		return min(c.meanLength(), 30) * math.Log(float64(len(c.values)))
	})
	return title
}

// isProse reports whether most values are a few words, and so no codes or addresses.
func (c *column) isProse() bool {
	phrases := 0
	for value := range c.values {
		if strings.Contains(value, " ") {
			phrases++
		}
	}
	return 2*phrases > len(c.values) && c.meanLength() >= 12 && c.meanLength() <= 150
}

// categories returns the levels of the tree, from the fewest values to the most.
func (k keyed) categories(title *column) []*column {
	var levels []*column
	// A tree may be given both by names and by ids; names read better.
	for _, ids := range []bool{false, true} {
		for _, c := range k.columns {
			if categoryName.MatchString(c.words) && ids == (c.Type == tags.Int || idName.MatchString(c.words)) &&
				c != k.key && c != title && c.filled > 0 && c.Problem == nil && c.mayBeKey() && c.separator() == "" {
				levels = append(levels, c)
			}
		}
		if len(levels) > 0 {
			break
		}
	}
	slices.SortStableFunc(levels, func(a, b *column) int { return cmp.Compare(len(a.values), len(b.values)) })
	var tree []*column
	for _, level := range levels {
		if len(tree) == 0 || level.nestsIn(tree[len(tree)-1]) {
			tree = append(tree, level)
		}
	}
	return tree
}

// nestsIn allows for real trees, where some names come under several parents.
func (c *column) nestsIn(parent *column) bool {
	pairs := map[[2]string]bool{}
	for i, cell := range c.Cells {
		if cell != "" && i < len(parent.Cells) {
			pairs[[2]string{parent.Cells[i], cell}] = true
		}
	}
	return len(pairs) < 2*len(c.values)
}
