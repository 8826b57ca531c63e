package ranks

import "slices"

// New ranks products by their values, within their groups. Either may be nil,
// for all zeros.
func New(numbers []uint32, groups, values []uint64) *Column {
	c := &Column{classes: make([]uint32, 1), keys: make([]Key, 1), sizes: make([]uint32, 1)}
	if len(numbers) > 0 {
		c.classes = make([]uint32, int(slices.Max(numbers))+1)
		if rows := (rows{numbers, groups, values}); !c.classifyByTable(rows) {
			c.classifyBySort(rows)
		}
	}
	c.order = make([]uint32, len(c.keys)-1)
	for i := range c.order {
		c.order[i] = uint32(i + 1)
	}
	c.stand()
	return c
}

type rows struct {
	numbers        []uint32
	groups, values []uint64
}

func (r rows) key(row int) (key Key) {
	if r.groups != nil {
		key.Group = r.groups[row]
	}
	if r.values != nil {
		key.Value = r.values[row]
	}
	return key
}

// axis numbers the codes of a column from 0, with no gap between missing and the least.
type axis struct{ skipped, length uint64 }

func axisOf(codes []uint64) axis {
	skipped, greatest := ^uint64(0), uint64(0)
	for _, code := range codes {
		skipped, greatest = min(skipped, code-1), max(greatest, code) // 0 wraps round to the top
	}
	if greatest == 0 {
		return axis{length: 1}
	}
	return axis{skipped, min(greatest-skipped, 1<<31) + 1}
}

func (a axis) place(code uint64) uint64 { return max(code, a.skipped) - a.skipped }

func (a axis) code(place uint64) uint64 { return place + a.skipped*min(place, 1) }

// classifyByTable counts the products of every possible key, if those are few
// enough, which they are for most tags. It is several times quicker than a sort.
func (c *Column) classifyByTable(r rows) bool {
	const cellsPerRow = 4
	groups, values := axisOf(r.groups), axisOf(r.values)
	if groups.length*values.length > min(cellsPerRow*uint64(len(r.numbers)), 1<<30) {
		return false
	}
	table, used := make([]uint32, groups.length*values.length), 0
	for row, number := range r.numbers {
		key := r.key(row)
		cell := groups.place(key.Group)*values.length + values.place(key.Value)
		c.classes[number] = uint32(cell) + 1
		used += 1 - int(min(table[cell], 1))
		table[cell]++
	}
	c.keys, c.sizes = slices.Grow(c.keys, used), slices.Grow(c.sizes, used)
	for cell, size := range table {
		if size > 0 {
			key := Key{groups.code(uint64(cell) / values.length), values.code(uint64(cell) % values.length)}
			table[cell], c.keys, c.sizes = uint32(len(c.keys)), append(c.keys, key), append(c.sizes, size)
		}
	}
	for number, cell := range c.classes {
		if cell > 0 {
			c.classes[number] = table[cell-1]
		}
	}
	return true
}

func (c *Column) classifyBySort(r rows) {
	// Reading all the keys first lets the waits for memory overlap.
	sorted, keys := sortRows(len(r.numbers), r.values, r.groups), make([]Key, len(r.numbers)+1)
	for i, row := range sorted {
		keys[i+1], sorted[i] = r.key(int(row)), r.numbers[row]
	}
	sizes, class := make([]uint32, len(keys)), 0
	for i, number := range sorted {
		if class == 0 || keys[i+1] != keys[class] {
			class++
			keys[class] = keys[i+1]
		}
		c.classes[number] = uint32(class)
		sizes[class]++
	}
	if c.keys, c.sizes = keys[:class+1], sizes[:class+1]; 4*class < 3*len(keys) {
		c.keys, c.sizes = slices.Clone(c.keys), slices.Clone(c.sizes)
	}
}

// sortRows returns the rows in the order of the last column, then of the one
// before. It is a radix sort that skips the bits in which all rows agree.
func sortRows(count int, columns ...[]uint64) []uint32 {
	const (
		width = 11
		mask  = 1<<width - 1
	)
	rows, spare := make([]uint32, count), make([]uint32, count)
	for row := range rows {
		rows[row] = uint32(row)
	}
	digits := make([]uint16, count)
	for _, column := range columns {
		var differing uint64
		for _, value := range column {
			differing |= value ^ column[0]
		}
		for shift := 0; shift < 64; shift += width {
			if differing>>shift&mask == 0 {
				continue
			}
			var starts [mask + 2]uint32
			for row, value := range column {
				digit := value >> (shift & 63) & mask
				digits[row] = uint16(digit)
				starts[digit+1]++
			}
			for digit := range mask {
				starts[digit+1] += starts[digit]
			}
			for _, row := range rows {
				digit := digits[row]
				spare[starts[digit]] = row
				starts[digit]++
			}
			rows, spare = spare, rows
		}
	}
	return rows
}
