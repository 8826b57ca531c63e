package selection

import (
	"context"
	"math/big"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// Grouper groups and measures products in stored terms. Decoding, ordering,
// cutting and formatting are left to package olap, so engines cannot differ
// in them.
type Grouper interface {
	Group(ctx context.Context, gen *generation.Generation, query GroupQuery) (Groups, error)
}

// Func is what a measure computes.
type Func string

// The functions of measures.
const (
	Count         Func = "count"
	Sum           Func = "sum"
	Avg           Func = "avg"
	Min           Func = "min"
	Max           Func = "max"
	CountDistinct Func = "count_distinct"
	Percentile    Func = "percentile"
)

// GroupQuery asks for measures by group.
type GroupQuery struct {
	Cond rule.Cond // lowered
	// A list puts a product once in the group of each of its items, or in the
	// group of the missing value if it has none.
	Dimensions []*tags.Tag
	Measures   []Measure

	// An engine may leave out the groups past the first Limit in this order, or
	// ignore both fields and return every group.
	Order []GroupOrder
	Limit int
}

// Measure is a function of one tag's values in a group. Sum, Avg and
// Percentile are of numeric tags only, and Min and Max never of a list.
type Measure struct {
	Fn Func
	Of *tags.Tag       // nil for a Count of products
	P  decimal.Decimal // for Percentile: from 0 to 1
}

// GroupOrder is one level of the order of groups. Missing values come last.
type GroupOrder struct {
	Column     int // position among the dimensions followed by the measures
	Descending bool
}

// Groups answers a GroupQuery.
type Groups struct {
	Groups []Group // in any order, none empty; none at all without dimensions
	Total  []Cell  // by measure, over all matches, each product once
}

// Group is the products that share a value of each dimension.
type Group struct {
	Values []Stored // by dimension
	Cells  []Cell   // by measure
}

// Cell is what a measure is computed from. The zero value means no values.
type Cell struct {
	// Count is, for Count, Sum, Avg and Percentile, the number of products
	// that have the tag, and for CountDistinct the number of values.
	Count uint64
	// Sum is, for Sum and Avg, the exact sum of the codes of a Steps tag, of the
	// stored numbers of a Digits tag, or of a FloatBits tag's decoded values in
	// units of 2^FloatUnit. It may be nil if Count is 0.
	Sum *big.Int
	// Low is the value of Min and High that of Max. For Percentile they are the
	// values on either side of the rank.
	Low, High Stored
}

// FloatUnit is the power of two of which every float is a whole multiple.
const FloatUnit = -1074
