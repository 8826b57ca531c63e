package scaffold

import (
	"regexp"
	"slices"
	"strings"
)

var (
	parentName = regexp.MustCompile(`^((url_)?handle|parent(_(id|sku|code|key|product_id))?|(style|item_group)_(id|code|no|number))$`)
	// variantsOwn are the columns that only a first variant may have filled by chance.
	variantsOwn = regexp.MustCompile(`variant|image|price|cost|sku|barcode|weight|inventory|stock|value$`)
)

// parent returns the column that groups variants, or nil.
func (k keyed) parent() *column {
	found, _ := k.best(func(c *column) float64 {
		return points(1, c != k.key && parentName.MatchString(c.words) && c.filled > len(c.values) && c.mayBeKey() && c.Problem == nil)
	})
	return found
}

// families is a table that gives a product's own columns only on the first of its rows, as Shopify does.
type families struct {
	*table
	parent, title *column
	first         []bool // by row
}

// families returns nil if the table is not laid out so.
func (t *table) families() *families {
	parent := keyed{table: t}.parent()
	if parent == nil || parent.filled < len(parent.Cells) {
		return nil
	}
	f := &families{table: t, parent: parent, first: make([]bool, len(parent.Cells))}
	for i, cell := range parent.Cells {
		f.first[i] = i == 0 || cell != parent.Cells[i-1]
	}
	f.title, _ = t.best(func(c *column) float64 {
		return points(1, titleName.MatchString(c.words) && c.filled == len(parent.values) && f.onFirstRows(c) == c.filled)
	})
	if f.title == nil {
		return nil
	}
	return f
}

// onFirstRows counts the families whose first row fills the column.
func (f *families) onFirstRows(c *column) (count int) {
	for i, cell := range c.Cells {
		if f.first[i] && strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

// key returns the variants' own key if most have one, and otherwise the parent.
func (f *families) key() *column {
	key, _ := f.best(func(c *column) float64 {
		usable := c != f.parent && c.mayBeKey() && 10*len(c.values) >= 9*c.filled && 4*f.onFirstRows(c) >= 3*f.title.filled
		return points(points(2, productKeyName.MatchString(c.words))+points(1, idName.MatchString(c.words)), usable)
	})
	if key == nil {
		return f.parent
	}
	return key
}

// inherited returns the columns that no later row of a family fills.
func (f *families) inherited(key *column) []*column {
	return slices.DeleteFunc(slices.Clone(f.columns), func(c *column) bool {
		return c == key || c.filled == 0 || f.onFirstRows(c) < c.filled || variantsOwn.MatchString(c.words)
	})
}
