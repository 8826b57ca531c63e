// Package model is pools in the plainest form, for tests to hold assort against.
//
// It shares no code with assort and parses nothing: each condition is its text
// and a function. It copies everything, and forgets nothing.
package model

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// Product holds an int, a string, a bool or a []string for each tag that it has.
type Product map[string]any

// Catalogue is one build's products.
type Catalogue struct {
	Day      string
	Tags     []string
	Products map[string]Product
}

// Keys returns the keys in byte order.
func (c Catalogue) Keys() []string { return slices.Sorted(maps.Keys(c.Products)) }

// CSV returns the products file, in no particular order, with the key as sku.
func (c Catalogue) CSV() string {
	lines := []string{"sku," + strings.Join(c.Tags, ",")}
	for key, product := range c.Products {
		for _, tag := range c.Tags {
			key += "," + strings.Join(groups(product[tag]), "|")
		}
		lines = append(lines, key)
	}
	return strings.Join(lines, "\n") + "\n"
}

// groups returns a value as text, or each item of a list.
func groups(value any) []string {
	if items, isList := value.([]string); isList || value == nil {
		return items
	}
	return []string{fmt.Sprint(value)}
}

// Without returns the catalogue as if its file had lost a column.
func (c Catalogue) Without(tag string) Catalogue {
	c = c.With(tag, nil)
	c.Tags = slices.DeleteFunc(slices.Clone(c.Tags), func(t string) bool { return t == tag })
	return c
}

// With returns the catalogue with a tag set for some products or, given none, for all.
func (c Catalogue) With(tag string, value any, keys ...string) Catalogue {
	products := map[string]Product{}
	for key, product := range c.Products {
		if products[key] = maps.Clone(product); len(keys) == 0 || slices.Contains(keys, key) {
			products[key][tag] = value
		}
	}
	c.Products = products
	return c
}

// Market is products whose values drift, and which come and go.
type Market struct {
	// Keys holds every key that will ever be on sale.
	Keys []string

	random   *rand.Rand
	products map[string]Product
	absent   map[string]bool
}

var marketTags = []string{"aisle", "brand", "price", "stock", "rating", "colours", "recalled", "clearance"}

// NewMarket returns a market that the seed fixes. Its keys are 0 to size-1,
// every third with a leading zero, so that byte order is not that of numbers.
func NewMarket(seed uint64, size int) *Market {
	m := &Market{random: rand.New(rand.NewPCG(seed, 0)), products: map[string]Product{}, absent: map[string]bool{}}
	for i := range size {
		key := fmt.Sprint(i)
		if i%3 == 0 {
			key = "0" + key
		}
		m.Keys, m.products[key], m.absent[key] = append(m.Keys, key), Product{}, m.oneIn(8)
		for _, tag := range marketTags {
			m.products[key][tag] = m.draw(tag)
		}
	}
	return m
}

func (m *Market) oneIn(n int) bool { return m.random.IntN(n) == 0 }

func (m *Market) draw(tag string) any {
	pick := func(values ...any) any { return values[m.random.IntN(len(values))] }
	switch tag {
	case "aisle":
		return pick("Coffee", "Tea", "Cocoa")
	case "brand":
		return pick("Acme", "Acme", "Borg", "Cyan", "Dune", "Écru", nil)
	case "colours":
		return pick([]string{"red"}, []string{"blue"}, []string{"green"}, []string{"blue", "red"}, []string{"green", "red"}, nil)
	case "recalled":
		return m.oneIn(12)
	case "clearance":
		return m.oneIn(3)
	}
	if m.oneIn(12) {
		return nil
	}
	// Few values make many ties.
	return m.random.IntN(map[string]int{"price": 40, "stock": 8, "rating": 6}[tag])
}

// Next moves the market on, and returns what is then on sale.
func (m *Market) Next(day string) Catalogue {
	c := Catalogue{Day: day, Tags: marketTags, Products: map[string]Product{}}
	for _, key := range m.Keys {
		if m.absent[key] && m.oneIn(3) || !m.absent[key] && m.oneIn(20) {
			m.absent[key] = !m.absent[key]
		}
		for _, tag := range marketTags {
			if m.oneIn(9) {
				m.products[key][tag] = m.draw(tag)
			}
		}
		if !m.absent[key] {
			c.Products[key] = maps.Clone(m.products[key])
		}
	}
	return c
}
