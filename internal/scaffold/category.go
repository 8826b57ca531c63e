package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
)

const (
	levelSeparator = ">"
	// mostLevels keeps a tree that is taken from paths to a size that people can read.
	mostLevels = 4
)

// tree is the categories: either columns, or the levels of one column's paths.
type tree struct {
	levels []string
	path   *column
}

func (k keyed) tree(title *column) tree {
	candidates := slices.DeleteFunc(slices.Clone(k.columns), func(c *column) bool {
		return c == k.key || c == title || c.filled == 0 || c.Problem != nil || !c.mayBeKey() || notCategoryName.MatchString(c.words)
	})
	named := slices.DeleteFunc(slices.Clone(candidates), func(c *column) bool { return !categoryName.MatchString(c.words) })
	// Shops leave their standard taxonomy half empty.
	wellFilled := func(c *column) bool { return 2*c.filled >= k.entries(title) }
	if at := slices.IndexFunc(named, func(c *column) bool { return c.depth() > 1 && wellFilled(c) }); at >= 0 {
		return k.treeOfPaths(named[at])
	}
	if levels := nested(named); len(levels) > 0 {
		return tree{levels: namesOf(levels)}
	}
	if at := slices.IndexFunc(named, func(c *column) bool { return c.depth() <= 1 && c.separator() != "" }); at >= 0 {
		return k.treeOfPaths(named[at])
	}
	if at := slices.IndexFunc(candidates, func(c *column) bool { return c.words == "type" && len(c.values) > 1 && c.separator() == "" }); at >= 0 {
		return tree{levels: []string{candidates[at].Name}}
	}
	return tree{}
}

// entries counts the rows that describe a product, and are not just one more variant or picture.
func (k keyed) entries(title *column) int {
	if parent := k.parent(); parent != nil {
		return len(parent.values) + len(parent.Cells) - parent.filled
	}
	return cmp.Or(title, k.key).filled
}

func (k keyed) treeOfPaths(path *column) tree {
	taken, t := namespace{}, tree{path: path}
	taken.clashes(keyed{table: k.table})
	for level := range min(path.depth(), mostLevels) {
		t.levels = append(t.levels, taken.fresh(fmt.Sprint("category_", level+1)))
	}
	return t
}

// depth returns the most levels that a path in the column has.
func (c *column) depth() (most int) {
	separator := c.separator()
	for value := range c.values {
		for _, path := range cells.Items(value, separator) {
			most = max(most, 1+strings.Count(path, levelSeparator))
		}
	}
	return most
}

// nested returns the columns that make a tree, from the fewest values to the most.
func nested(named []*column) []*column {
	var levels []*column
	// A tree may be given both by names and by ids; names read better.
	for _, ids := range []bool{false, true} {
		for _, c := range named {
			if ids == (c.Type == tags.Int || idName.MatchString(c.words)) && c.separator() == "" && c.depth() <= 1 {
				levels = append(levels, c)
			}
		}
		if len(levels) > 0 {
			break
		}
	}
	slices.SortStableFunc(levels, func(a, b *column) int { return cmp.Compare(len(a.values), len(b.values)) })
	var chain []*column
	for _, level := range levels {
		if len(chain) == 0 || level.nestsIn(chain[len(chain)-1]) {
			chain = append(chain, level)
		}
	}
	return chain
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
