// Package vector holds a run of one column's stored values, as ClickHouse
// sends them, so that bulk readers never pay for a Go value per cell.
package vector

// Vector has values in exactly one of its typed fields. For a column of lists
// they are the items of all rows, end to end, and Ends divides them.
type Vector struct {
	U8  []uint8
	U16 []uint16
	U32 []uint32
	U64 []uint64

	Bytes    []byte // of all strings, end to end
	TextEnds []int  // where each string ends in Bytes

	Ends []uint64 // where each row's items end; nil unless the column holds lists
}

// Rows is the number of rows.
func (v *Vector) Rows() int {
	if v.Ends != nil {
		return len(v.Ends)
	}
	return len(v.U8) + len(v.U16) + len(v.U32) + len(v.U64) + len(v.TextEnds)
}

// Uint returns the i-th number, whatever its width.
func (v *Vector) Uint(i int) uint64 {
	switch {
	case v.U8 != nil:
		return uint64(v.U8[i])
	case v.U16 != nil:
		return uint64(v.U16[i])
	case v.U32 != nil:
		return uint64(v.U32[i])
	}
	return v.U64[i]
}

// Text returns the i-th string, which shares the vector's memory.
func (v *Vector) Text(i int) []byte {
	start := 0
	if i > 0 {
		start = v.TextEnds[i-1]
	}
	return v.Bytes[start:v.TextEnds[i]]
}

// Items returns the positions, from first up to end, of a row's list items.
func (v *Vector) Items(row int) (first, end int) {
	if row > 0 {
		first = int(v.Ends[row-1])
	}
	return first, int(v.Ends[row])
}
