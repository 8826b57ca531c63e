// Package ranks knows where each product stands among those of its group, by
// one value, and mixes such standings into scores.
//
// It sees only numbers that sort as values do. Reading them, and keeping
// columns for reuse, is the job of package selection.
package ranks

import "cmp"

// Key is a product's group, and its value there: 0 if it has none.
type Key struct{ Group, Value uint64 }

func (k Key) compare(other Key) int {
	if k.Group != other.Group {
		return cmp.Compare(k.Group, other.Group)
	}
	return cmp.Compare(k.Value, other.Value)
}

// Standing is a percent rank, as the fraction Below / Others. Others is never 0.
type Standing struct{ Below, Others uint32 }

// Percent returns the fraction's value.
func (s Standing) Percent() float64 { return float64(s.Below) / float64(s.Others) }

// Column has the standing of every product. It never changes.
//
// Products with one Key form a class, and standings are kept by class. A change
// of value shifts the standing of everyone else, yet touches only its own
// product and the table of classes.
type Column struct {
	classes []uint32 // by product number; 0 for a product that the column lacks

	// By class. Class 0 has no key and no members.
	keys      []Key
	sizes     []uint32
	standings []Standing

	order []uint32 // the classes from 1, by key
}

// stand works the standings out from the classes' sizes.
func (c *Column) stand() {
	c.standings = make([]Standing, len(c.keys))
	c.standings[0].Others = 1
	for rest := c.order; len(rest) > 0; {
		group, ranked, end := c.keys[rest[0]].Group, uint32(0), 0
		for ; end < len(rest) && c.keys[rest[end]].Group == group; end++ {
			if class := rest[end]; c.keys[class].Value != 0 {
				c.standings[class].Below = ranked
				ranked += c.sizes[class]
			}
		}
		for _, class := range rest[:end] {
			c.standings[class].Others = max(ranked, 2) - 1
		}
		rest = rest[end:]
	}
}

// Class returns a number below Classes that a product shares with those of the
// same Key, or 0 if the column lacks it.
func (c *Column) Class(number uint32) uint32 {
	if int(number) >= len(c.classes) {
		return 0
	}
	return c.classes[number]
}

// Classes returns a bound on what Class returns.
func (c *Column) Classes() int { return len(c.keys) }

// Key returns what the products of a class share.
func (c *Column) Key(class uint32) Key { return c.keys[class] }

// Standing returns a product's percent rank, which is 0 if it has no value.
func (c *Column) Standing(number uint32) Standing { return c.standings[c.Class(number)] }

// Bytes returns the column's size.
func (c *Column) Bytes() int {
	return 4*(cap(c.classes)+cap(c.sizes)+cap(c.order)) + 16*cap(c.keys) + 8*cap(c.standings)
}
