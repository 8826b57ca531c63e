package texts

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
)

func indexOf(texts []string) *Index {
	column := &Column{Starts: []uint32{0}}
	for _, text := range texts {
		column.Data = append(column.Data, text...)
		column.Starts = append(column.Starts, uint32(len(column.Data)))
	}
	return NewIndex(column)
}

func find(index *Index, match rule.Match) []int {
	rows := index.column.Rows()
	set := bitset.New(rows)
	set.Fill(rows)
	index.Keep(set, match.Place, match.Text, bitset.New(rows))
	return slices.Collect(set.Rows())
}

func TestIndexFindsWhatAScanDoes(t *testing.T) {
	letters := rapid.RuneFrom([]rune("aab \x00é牛奶\uFFFD\U0010FFFF"))
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringOfN(letters, 0, 12, -1), 0, 200).Draw(t, "texts")
		index := indexOf(texts)
		for range 10 {
			match := rule.Match{Place: rule.Place(rapid.IntRange(0, 2).Draw(t, "place")), Text: rapid.StringOfN(letters, 1, 4, -1).Draw(t, "text")}
			var want []int
			for row, text := range texts {
				if match.Holds(text) {
					want = append(want, row)
				}
			}
			if got := find(index, match); !slices.Equal(got, want) {
				t.Fatalf("%+v found %v, want %v", match, got, want)
			}
		}
	})
}

func TestTextOfTooManyCharactersIsScannedWithinTheBound(t *testing.T) {
	texts := make([]string, 20_000)
	for row := range texts {
		texts[row] = string(rune('一' + row))
	}
	index := indexOf(texts)
	if added, bound := index.Bytes()-index.column.Bytes(), IndexBytes(len(texts), int64(len(index.column.Data))); added > bound {
		t.Errorf("the index adds %d bytes, past its bound of %d", added, bound)
	}
	if got := find(index, rule.Match{Text: texts[77]}); !slices.Equal(got, []int{77}) {
		t.Errorf("found %v, want row 77", got)
	}
}
