package similar

import (
	"math"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// feature is a tag, as the search sees it.
type feature struct {
	tag  *tags.Tag
	zone *time.Location
	// The values of a tag with no scale are numbered from 0, as they are met.
	ids    map[selection.Stored]int32
	values []selection.Stored

	examples, catalogue cells   // samples of each
	nearUnique          bool    // its values name products, and so describe none
	gain                float64 // of its best condition, before the cost
	merit               float64 // after it
}

// cells is a feature's values for some products.
type cells struct {
	numbers []float64 // on a scale, with dates and times as days; NaN if missing
	items   [][]int32 // or else ids; none if missing
}

func (f *feature) onScale() bool {
	return f.tag.Type.Numeric() || f.tag.Type == tags.Day || f.tag.Type == tags.Time
}

func (c cells) len() int { return len(c.numbers) + len(c.items) }

func (c cells) pick(rows []int) (picked cells) {
	if c.items == nil {
		picked.numbers = make([]float64, len(rows))
		for i, row := range rows {
			picked.numbers[i] = c.numbers[row]
		}
		return picked
	}
	picked.items = make([][]int32, len(rows))
	for i, row := range rows {
		picked.items[i] = c.items[row]
	}
	return picked
}

func (f *feature) decode(column *vector.Vector, rows int) (c cells) {
	if f.onScale() {
		c.numbers = make([]float64, rows)
		for row := range c.numbers {
			c.numbers[row] = f.number(column.Uint(row))
		}
		return c
	}
	c.items = make([][]int32, rows)
	ids := make([]int32, 0, rows)
	for row := range c.items {
		start, first, end := len(ids), row, row+1
		if f.tag.Type == tags.List {
			first, end = column.Items(row)
		}
		for i := first; i < end; i++ {
			if value := selection.StoredAt(f.tag, column, i); !value.Missing() {
				ids = append(ids, f.id(value))
			}
		}
		c.items[row] = ids[start:len(ids):len(ids)]
	}
	return c
}

func (f *feature) id(value selection.Stored) int32 {
	id, known := f.ids[value]
	if !known {
		id = int32(len(f.values))
		f.ids[value], f.values = id, append(f.values, value)
	}
	return id
}

func (f *feature) number(code uint64) float64 {
	switch s := &f.tag.Storage; {
	case code == 0:
		return math.NaN()
	case f.tag.Type == tags.Time:
		return float64(tags.DateOf(f.tag.Decode(code).(time.Time).In(f.zone)))
	case s.Form == tags.Steps: // as Decode, with no value made for each cell
		return float64(s.Base+int64((code-1)*s.Step)) / math.Pow10(f.tag.Scale+s.Places)
	}
	return f.tag.Decode(code).(float64)
}

// draw returns, in order, up to size of some products, evenly spread over their numbers.
func (s *study) draw(from *roaring.Bitmap, size int) []uint32 {
	all := from.ToArray()
	if len(all) <= size {
		return all
	}
	drawn := make([]uint32, size)
	for i := range drawn {
		first, end := i*len(all)/size, (i+1)*len(all)/size
		drawn[i] = all[first+s.random.IntN(end-first)]
	}
	return drawn
}

// read returns the features of some products, and the products in the order of the rows.
func (s *study) read(features []*feature, numbers []uint32) ([]cells, []uint32, error) {
	wanted := make([]*tags.Tag, len(features))
	for i, f := range features {
		wanted[i] = f.tag
	}
	batch, err := s.reader.Columns(s.ctx, s.gen, rule.InSet(members.SetOf(numbers...)), wanted)
	if err != nil {
		return nil, nil, err
	}
	read := make([]cells, len(features))
	for i, f := range features {
		read[i] = f.decode(&batch.Columns[i], len(batch.Numbers))
	}
	return read, batch.Numbers, nil
}

// rowsIn returns the positions of the numbers that are in a set.
func rowsIn(numbers []uint32, set *roaring.Bitmap) []int {
	rows := make([]int, 0, len(numbers))
	for row, number := range numbers {
		if set.Contains(number) {
			rows = append(rows, row)
		}
	}
	return slices.Clip(rows)
}
