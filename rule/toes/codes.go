package toes

import (
	"slices"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/tags/searchdoc"
)

const (
	// Each range takes a clause, so of more than fewSpans, those shorter than
	// shortSpan are listed code by code.
	fewSpans  = 16
	shortSpan = 256
)

func (t *Translator) codes(c rule.Codes) (set, error) {
	switch {
	case c.Tag.Search.Packed:
		return packed(c, t.packing[searchdoc.Field(c.Tag)]), nil
	case c.Tag.Search.Field:
		return numbers(c), nil
	}
	return set{}, NotIndexed(c.Tag, "filter by")
}

// packed names the wanted codes' terms or, for a tag with one code a product,
// those of all other codes, if one that is wanted has no term or they are fewer.
func packed(c rule.Codes, terms searchdoc.Terms) set {
	complement := false
	if omitted, ok := terms.Omitted(); ok {
		complement = rule.InSpans(c.Spans, omitted)
	} else if c.Tag.Type != tags.List {
		var wanted uint64
		for _, span := range c.Spans {
			wanted += span.Last - span.First + 1
		}
		complement = wanted > terms.Last/2
	}
	spans := c.Spans
	if complement {
		spans = gaps(spans, terms.Last)
	}
	var spelt []string
	for _, span := range spans {
		for code := span.First; code <= span.Last; code++ {
			spelt = append(spelt, terms.Term(code))
		}
	}
	s := unite(oneOf(searchdoc.PackedField, spelt)...)
	s.complement = complement
	return s
}

func numbers(c rule.Codes) set {
	field, numbers := searchdoc.Field(c.Tag), searchdoc.NumbersOf(c.Tag)
	var (
		ranges []set
		listed []int64
	)
	for _, span := range c.Spans {
		if more := span.Last - span.First; more > 0 && (len(c.Spans) <= fewSpans || more >= shortSpan) {
			ranges = append(ranges, test("range", field, object{"gte": numbers.Of(span.First), "lte": numbers.Of(span.Last)}))
			continue
		}
		for code := span.First; code <= span.Last; code++ {
			listed = append(listed, numbers.Of(code))
		}
	}
	return unite(append(ranges, oneOf(field, listed)...)...)
}

// oneOf returns the clauses of which one holds where field has one of values.
func oneOf[T string | int64 | uint32](field string, values []T) []set {
	if len(values) == 1 {
		return []set{test("term", field, values[0])}
	}
	var sets []set
	for some := range slices.Chunk(values, maxTerms) {
		sets = append(sets, test("terms", field, some))
	}
	return sets
}

// gaps returns the codes from 0 to last that spans leave out.
func gaps(spans []rule.Span, last uint64) []rule.Span {
	var others []rule.Span
	next := uint64(0)
	for _, span := range spans {
		others = append(others, rule.Span{First: next, Last: span.First - 1})
		next = span.Last + 1
	}
	if next <= last {
		others = append(others, rule.Span{First: next, Last: last})
	}
	return others
}
