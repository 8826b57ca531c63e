package formula

import (
	"math"
	"slices"
)

// Func returns the formula as a function of a row, with the same results as its
// SQL. NaN stands for missing, in the result and in the columns, which are in
// the order of Tags.
func (f *Formula) Func(columns [][]float64) func(row uint32) float64 {
	value := f.compile(f.root, columns)
	return func(row uint32) float64 {
		if result := value(row); !math.IsInf(result, 0) {
			return result
		}
		return math.NaN()
	}
}

func (f *Formula) compile(n *node, columns [][]float64) func(uint32) float64 {
	switch {
	case n.tag != "":
		column := columns[slices.Index(f.tags, n.tag)]
		return func(row uint32) float64 { return column[row] }
	case n.operator == "":
		return func(uint32) float64 { return n.number }
	}
	right := f.compile(n.right, columns)
	if n.left == nil {
		return func(row uint32) float64 { return -right(row) }
	}
	left := f.compile(n.left, columns)
	switch n.operator {
	case "+":
		return func(row uint32) float64 { return left(row) + right(row) }
	case "-":
		return func(row uint32) float64 { return left(row) - right(row) }
	case "*":
		// The conversion keeps a product from being fused with a sum, which would round once and not twice.
		return func(row uint32) float64 { return float64(left(row) * right(row)) }
	}
	return func(row uint32) float64 {
		if divisor := right(row); divisor != 0 {
			return left(row) / divisor
		}
		return math.NaN()
	}
}
