package scaffold

import (
	"math"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

// familiesScore is that of a good key, since only a catalogue is laid out in families.
const familiesScore = 9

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
		if families := t.families(); families != nil {
			key, score = families.key(), familiesScore
		}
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
	if len(tables[0].columns[0].Cells) == 0 && products.table == nil {
		return products, fault.Invalid("%s has a header, but no rows", tables[0].given)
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
	score -= points(3, c.hasGaps())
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
	const longestTitle = 60
	title, _ := k.best(func(c *column) float64 {
		switch {
		case c.Type != tags.String || c.Problem != nil:
			return 0
		case titleName.MatchString(c.words):
			return math.MaxFloat64
		case descriptionName.MatchString(c.words) && c.filled > 0 && c.meanLength() <= longestTitle:
			return math.MaxFloat32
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
