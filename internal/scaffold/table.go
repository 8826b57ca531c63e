package scaffold

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
	"github.com/assort-dev/assort/widetable/cells"
)

// table is what the first rows of one file show.
type table struct {
	input    widetable.Input // how it is read
	given    string          // its name in messages
	path     string          // from the config's folder
	stem     string
	columns  []*column
	optional bool // it is a sheet that the user did not name
}

type column struct {
	widetable.SampleColumn
	words    string
	meaning  string // as words, but the `id` of customers.csv is customer_id
	filled   int    // cells with a value
	values   map[string]bool
	declared string // why the config must give its Type; "" if it need not
}

func newTable(input widetable.Input, path string, sample []widetable.SampleColumn) *table {
	t := &table{input: input, given: describe(input), path: path, stem: stem(input.Path)}
	if sheet := words(input.Sheet); sheet != "" && !defaultSheetName.MatchString(sheet) {
		t.stem = sheet
	}
	for _, sampled := range sample {
		c := &column{SampleColumn: sampled, words: words(sampled.Name), values: map[string]bool{}}
		if c.meaning = c.words; bareIDName.MatchString(c.words) {
			c.meaning = strings.TrimSuffix(t.stem, "s") + "_" + c.words
		}
		for _, cell := range c.Cells {
			if cell = strings.TrimSpace(cell); cell != "" {
				c.filled++
				c.values[cell] = true
			}
		}
		c.settle()
		t.columns = append(t.columns, c)
	}
	return t
}

func describe(input widetable.Input) string {
	if input.Sheet == "" {
		return input.Path
	}
	return fmt.Sprintf("sheet %q of %s", input.Sheet, input.Path)
}

// time returns the column that most likely dates the rows, or nil.
func (t *table) time() *column {
	time, _ := t.best(func(c *column) float64 {
		dated := c.Type == tags.Time || c.Type == tags.Day || c.Problem != nil && cells.NamesDates(c.Name)
		// A row with no time is of no use to a window, so gaps count against a column.
		return points(1+points(2, eventTimeName.MatchString(c.words))+points(1, c.Type == tags.Time), dated && 10*c.filled >= 9*len(c.Cells))
	})
	return time
}

func (t *table) hasColumnsOf(other *table) bool {
	return slices.EqualFunc(t.columns, other.columns, (*column).isNamedAs)
}

// best returns the first column with the highest score, if that is above zero.
func (t *table) best(score func(*column) float64) (found *column, top float64) {
	for _, c := range t.columns {
		if s := score(c); s > top {
			found, top = c, s
		}
	}
	return found, top
}

// points makes a piece of evidence a term of a score.
func points(n float64, evidence bool) float64 {
	if evidence {
		return n
	}
	return 0
}

func (c *column) isNamedAs(other *column) bool { return tags.Key(c.Name) == tags.Key(other.Name) }

// mayBeKey goes by the type alone. A key is read as text, so no problem with it matters.
func (c *column) mayBeKey() bool {
	return c.Type == tags.String || c.Type == tags.Int || c.Problem != nil || c.Type == tags.Decimal && idName.MatchString(c.words)
}

// identifies allows for a few empty and repeated keys, which a build rejects.
func (c *column) identifies() bool {
	return c.mayBeKey() && len(c.Cells)-len(c.values) <= max(1, len(c.Cells)/10) && 2*len(c.values) > len(c.Cells)
}

// repeats reports more repeated values than slips would explain.
func (c *column) repeats() bool { return c.filled-len(c.values) > max(1, c.filled/100) }

// hasGaps reports more empty cells than a build accepts as rejected rows.
func (c *column) hasGaps() bool { return 100*(len(c.Cells)-c.filled) > len(c.Cells) }

// within returns the share of the column's values that the other has too.
func (c *column) within(other *column) float64 {
	shared := 0
	for value := range c.values {
		if other.values[value] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(c.values)))
}

// refersTo scores the evidence that the column holds values of the products' key.
func (c *column) refersTo(key *column) float64 {
	if !c.mayBeKey() {
		return 0
	}
	named := points(3, c.meaning == key.meaning) + points(1, productKeyName.MatchString(c.meaning))
	overlap := c.within(key)
	// Small numbers overlap by chance: every quantity is also some product's id.
	telling := c.Type == tags.String || bareIDName.MatchString(c.words) || key.meanLength() >= 5
	if named == 0 && (!telling || overlap < 0.5) {
		return 0
	}
	return named + 4*overlap
}

func (c *column) meanLength() float64 {
	total := 0
	for value := range c.values {
		total += utf8.RuneCountInString(value)
	}
	return float64(total) / float64(max(1, len(c.values)))
}

// separator returns what parts the column's cells into lists, or "". Items are
// short and come back in other cells. Commas and semicolons are also
// punctuation, so they need a plural name as well.
func (c *column) separator() string {
	if c.Type != tags.String || c.Problem != nil {
		return ""
	}
	const longestItem = 60
	for _, separator := range []string{"|", ";", ","} {
		lists, items, distinct, longest := 0, 0, map[string]bool{}, 0
		for value := range c.values {
			for item := range strings.SplitSeq(value, separator) {
				item = item[strings.LastIndex(item, levelSeparator)+1:] // a path is as long as its last level
				items, longest = items+1, max(longest, utf8.RuneCountInString(item))
				distinct[strings.TrimSpace(item)] = true
			}
			if strings.Contains(value, separator) {
				lists++
			}
		}
		plural, recur := strings.HasSuffix(c.words, "s") && !strings.HasSuffix(c.words, "ss"), len(distinct) < items
		if 10*lists > len(c.values) && longest <= longestItem && (plural && recur || separator == "|" && (plural || recur)) {
			return separator
		}
	}
	return ""
}
