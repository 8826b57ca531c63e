package rule_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/tags"
)

func TestNormalAndLoweredFormsSelectWhatTheReferenceDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shop := ruletest.Shops().Draw(t, "shop")
		shop.Pools = shop.RandomPools().Draw(t, "pools")
		env := shop.Env(true)
		for range 20 {
			text := shop.Rules().Draw(t, "rule")
			compiled, err := rule.Compile(text, env)
			if err != nil {
				t.Fatal(err)
			}
			parsed, _ := rule.Parse(text)
			lowered := rule.Lower(compiled.Cond)
			if again := rule.Lower(lowered); !reflect.DeepEqual(lowered, again) {
				t.Fatalf("lowering %s again gives %s", show(lowered), show(again))
			}
			for _, cond := range []rule.Cond{compiled.Cond, lowered} {
				if _, whole := cond.(rule.Const); !whole && !wellFormed(cond, nil) {
					t.Fatalf("%s is not in normal form", show(cond))
				}
			}
			for i, row := range shop.Rows {
				want := shop.Holds(parsed, row)
				normal := holds(compiled.Cond, uint32(i), func(tag *tags.Tag) []tags.Value { return itemsOf(row[tag.Name]) })
				low := holds(lowered, uint32(i), func(tag *tags.Tag) []tags.Value { return stored(tag, row[tag.Name]) })
				if len(parsed.Pools()) == 0 && rule.Holds(compiled.Cond, func(tag *tags.Tag) tags.Value { return row[tag.Name] }) != want {
					t.Fatalf("Holds finds %s to be %v for %v", show(compiled.Cond), !want, row)
				}
				if normal != want || low != want {
					t.Fatalf("%s is %v and %s is %v; want %v for %v", show(compiled.Cond), normal, show(lowered), low, want, row)
				}
			}
		}
	})
}

func itemsOf(value tags.Value) (items []tags.Value) {
	if list, ok := value.([]string); ok {
		for _, item := range list {
			items = append(items, item)
		}
	} else if value != nil {
		items = append(items, value)
	}
	return items
}

func stored(tag *tags.Tag, value tags.Value) []tags.Value {
	items := itemsOf(value)
	for i, item := range items {
		switch {
		case tag.Storage.Form == tags.FloatBits && item == 0.0:
			items[i] = uint64(1) << (tag.Storage.Bits - 1)
		case tag.Storage.Coded():
			items[i] = tag.Ceiling(item)
		case tag.Storage.Form == tags.Digits:
			items[i] = tag.DigitsText(item)
		}
	}
	return items
}

// holds evaluates a Cond as its comments define it.
func holds(cond rule.Cond, number uint32, items func(*tags.Tag) []tags.Value) bool {
	var passes func(tags.Value) bool
	switch c := cond.(type) {
	case rule.Among:
		return c.Set.Has(number)
	case rule.Const:
		return bool(c)
	case rule.Not:
		return !holds(c.Cond, number, items)
	case rule.Or:
		return slices.ContainsFunc(c, func(part rule.Cond) bool { return holds(part, number, items) })
	case rule.And:
		return !slices.ContainsFunc(c, func(part rule.Cond) bool { return !holds(part, number, items) })
	case rule.Present:
		passes = func(tags.Value) bool { return true }
	case rule.In:
		passes = func(v tags.Value) bool {
			_, found := slices.BinarySearchFunc(c.Values, v, tags.Compare)
			return found
		}
	case rule.Range:
		passes = func(v tags.Value) bool {
			return (c.From == nil || tags.Compare(v, c.From) >= 0) && (c.To == nil || tags.Compare(v, c.To) < 0)
		}
	case rule.Match:
		passes = func(v tags.Value) bool { return c.Holds(tags.Fold(v.(string))) }
	case rule.Codes:
		passes = func(v tags.Value) bool {
			return slices.ContainsFunc(c.Spans, func(s rule.Span) bool { return s.First <= v.(uint64) && v.(uint64) <= s.Last })
		}
	}
	return slices.ContainsFunc(items(rule.Tags(cond)[0]), passes)
}

func wellFormed(cond, parent rule.Cond) bool {
	all := func(parts ...rule.Cond) bool {
		return reflect.TypeOf(cond) != reflect.TypeOf(parent) &&
			!slices.ContainsFunc(parts, func(part rule.Cond) bool { return !wellFormed(part, cond) })
	}
	switch c := cond.(type) {
	case rule.Const:
		return false
	case rule.Not:
		return all(c.Cond)
	case rule.And:
		return len(c) > 1 && all(c...)
	case rule.Or:
		return len(c) > 1 && all(c...)
	case rule.In:
		return len(c.Values) > 0 && slices.IsSortedFunc(c.Values, tags.Compare)
	case rule.Codes:
		least := uint64(1)
		for _, span := range c.Spans {
			if span.First < least || span.Last < span.First {
				return false
			}
			least = span.Last + 2
		}
		return len(c.Spans) > 0
	}
	return true
}

func TestLower(t *testing.T) {
	for name, c := range map[string]struct{ rule, want string }{
		"neighbouring values are one span":        {"brand in ('Acme', 'Borg', 'Zed')", "brand[{1 2} {4 4}]"},
		"a value that no product has is dropped":  {"brand = 'Nobody'", "false"},
		"the negation of such a value is all":     {"brand != 'Nobody'", "true"},
		"a negation stays one":                    {"brand != 'Acme'", "not(brand[{1 1}])"},
		"a search is settled in the dictionary":   {"brand contains 'E'", "brand[{1 1} {4 4}]"},
		"a range is cut to the codes there are":   {"stock > 990", "stock[{992 1001}]"},
		"alternatives on one tag are one test":    {"stock < 2 or stock = 2 or stock > 999", "stock[{1 3} {1001 1001}]"},
		"a test of stored text is left as it was": {"title contains 'Tea'", `title~0"tea"`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := show(rule.Lower(compile(t, c.rule).Cond)); got != c.want {
				t.Errorf("%s lowers to %s, want %s", c.rule, got, c.want)
			}
		})
	}
}

func BenchmarkCompileAndLower(b *testing.B) {
	for name, text := range map[string]string{
		"six conditions": "price between 10 and 19.99 and brand in ('Acme', 'Borg') and not clearance and stock > 0 and rating >= 4.5 and listed within 30 days",
		"100,000 keys":   "sku in (" + repeat(100_000, ", ", func(i int) string { return fmt.Sprintf("'p%d'", i*7919%100_000) }) + ")",
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				rule.Lower(compile(b, text).Cond)
			}
		})
	}
}
