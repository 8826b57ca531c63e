package rule

import "github.com/assort-dev/assort/tags"

// Lower restates a Cond in terms of what a day table stores. Each test of a
// coded tag becomes Codes or a Const, and the values of Digits tags become
// their stored text. Tests of Text and Open tags stay as they are, so lowering
// twice is the same as once.
func Lower(cond Cond) Cond {
	folded := foldedDictionaries{}
	return rewrite(cond, func(test Cond) Cond {
		tag := tagOf(test)
		if _, done := test.(Codes); !done && tag.Storage.Coded() {
			if spans := codesOf(test, folded); len(spans) > 0 {
				return Codes{tag, spans}
			}
			return Const(false)
		}
		if tag.Storage.Form == tags.Digits {
			return inDigits(test)
		}
		return test
	})
}

func codesOf(test Cond, folded foldedDictionaries) (spans []Span) {
	tag := tagOf(test)
	first, last := tag.Storage.CodeSpan()
	end := last + 1
	switch t := test.(type) {
	case In:
		for _, value := range t.Values {
			// Zero is two codes of a float, one for each sign.
			for code := tag.Ceiling(value); code < end && tags.Compare(tag.Decode(code), value) == 0; code++ {
				spans = addSpan(spans, code, code+1)
			}
		}
		return spans
	case Match:
		for i, text := range folded.of(tag) {
			if t.Holds(text) {
				spans = addSpan(spans, uint64(i)+1, uint64(i)+2)
			}
		}
		return spans
	case Range:
		if t.From != nil {
			first = tag.Ceiling(t.From)
		}
		if t.To != nil {
			end = tag.Ceiling(t.To)
		}
	}
	return addSpan(nil, first, end)
}

// foldedDictionaries saves folding a dictionary again for each Match on its tag.
type foldedDictionaries map[*tags.Tag][]string

func (f foldedDictionaries) of(tag *tags.Tag) []string {
	folded, ok := f[tag]
	if !ok {
		folded = make([]string, len(tag.Storage.Dictionary))
		for i, text := range tag.Storage.Dictionary {
			folded[i] = tags.Fold(text)
		}
		f[tag] = folded
	}
	return folded
}

func inDigits(test Cond) Cond {
	tag := tagOf(test)
	stored := func(v tags.Value) tags.Value {
		if _, done := v.(string); done || v == nil {
			return v
		}
		return tag.DigitsText(v)
	}
	switch t := test.(type) {
	case In:
		values := make([]tags.Value, len(t.Values))
		for i, value := range t.Values {
			values[i] = stored(value)
		}
		return In{tag, sortedSet(values)}
	case Range:
		return between(tag, bound{value: stored(t.From)}, bound{value: stored(t.To)})
	}
	return test
}
