package pool

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

// product is a row of the model, as text; "" is missing.
type product map[string]string

// modelTags has values whose order as text is their order as values.
var modelTags = map[string][]string{
	"brand": {"Acme", "Borg", "Cora", ""}, "size": {"1", "2", "3", ""}, "price": {"1.25", "2.5", "7", ""},
	"weight": {"0.5", "1.5", ""}, "eco": {"false", "true", ""}, "recalled": {"false", "false", "false", "true"},
	"listed": {"2026-01-01", "2026-02-01", ""}, "seen": {"2026-01-01T10:00:00Z", "2026-01-01T11:00:00Z", ""},
	"colours": {"red", "red|blue", "blue|green", "red|red", ""},
}

var modelRules = map[string]func(product) bool{
	"":                        func(product) bool { return true },
	"eco":                     func(p product) bool { return p["eco"] == "true" },
	"brand != 'Acme'":         func(p product) bool { return p["brand"] != "Acme" },
	"size >= 2":               func(p product) bool { return p["size"] >= "2" },
	"size > 9":                func(product) bool { return false },
	"colours has any ('red')": func(p product) bool { return strings.Contains(p["colours"], "red") },
}

// modelMembers is the meaning of a definition, written as plainly as can be.
func modelMembers(products []product, d Definition) (keys []string) {
	ranked := slices.Clone(products)
	slices.SortFunc(ranked, func(a, b product) int {
		for _, level := range d.Sort {
			tag, descending := strings.CutPrefix(level, "-")
			order := cmp.Compare(a[tag], b[tag])
			if descending || a[tag] == "" || b[tag] == "" { // missing comes last either way
				order = -order
			}
			if order != 0 {
				return order
			}
		}
		return cmp.Compare(a["sku"], b["sku"])
	})
	var chosen []product
	admit := func(p product) {
		if p["recalled"] == "false" && modelRules[d.Require](p) && !slices.Contains(keys, p["sku"]) && (d.Limit == nil || len(keys) < *d.Limit) {
			chosen, keys = append(chosen, p), append(keys, p["sku"])
		}
	}
	groups := func(p product, tag string) []string {
		return strings.FieldsFunc(p[tag], func(r rune) bool { return r == '|' })
	}
	capped := func(p product) bool {
		for _, limit := range d.Caps {
			for _, group := range groups(p, limit.Per) {
				room, overridden := limit.Overrides[group]
				if !overridden {
					room = limit.Max
				}
				for _, member := range chosen {
					if slices.Contains(groups(member, limit.Per), group) {
						room--
					}
				}
				if room <= 0 {
					return true
				}
			}
		}
		return false
	}
	for _, key := range d.Include {
		for _, p := range products {
			if p["sku"] == key {
				admit(p)
			}
		}
	}
	for _, p := range ranked {
		if modelRules[d.Rule](p) && !slices.Contains(d.Exclude, p["sku"]) && !capped(p) {
			admit(p)
		}
	}
	return keys
}

func TestMembersAreThoseOfThePlainModel(t *testing.T) {
	t.Parallel()
	s, random, names := newShop(t), rand.New(rand.NewPCG(1, 2)), slices.Sorted(maps.Keys(modelTags))
	var products []product
	lines, keys := []string{"sku," + strings.Join(names, ",")}, []string{"never"}
	for _, i := range random.Perm(41) {
		p := product{"sku": fmt.Sprint("k", i)}
		line := p["sku"]
		for _, name := range names {
			p[name] = modelTags[name][random.IntN(len(modelTags[name]))]
			line += "," + p[name]
		}
		products, lines, keys = append(products, p), append(lines, line), append(keys, p["sku"])
	}
	s.require = "not recalled"
	s.sources.Tags = map[string]widetable.TagConfig{"colours": {Type: tags.List, Separator: "|"}, "weight": {Type: tags.Float}}
	s.build(strings.Join(lines, " "))
	// The last one keeps its key and number, but leaves the catalogue.
	s.build(strings.Join(lines[:41], " "))
	products = products[:40]

	rules := rapid.SampledFrom(slices.Sorted(maps.Keys(modelRules)))
	levels := rapid.SampledFrom(strings.Fields("brand -brand size -size price -price -weight eco -listed seen -sku"))
	caps := rapid.Custom(func(t *rapid.T) Cap {
		per := rapid.SampledFrom(names).Draw(t, "per")
		values := strings.Fields(strings.ReplaceAll(strings.Join(modelTags[per], " "), "|", " "))
		return Cap{Per: per, Max: rapid.IntRange(0, 8).Draw(t, "max"), Overrides: rapid.MapOfN(rapid.SampledFrom(values), rapid.IntRange(0, 6), 0, 2).Draw(t, "overrides")}
	})
	rapid.Check(t, func(t *rapid.T) {
		d := Definition{
			Rule: rules.Draw(t, "rule"), Require: rules.Draw(t, "require"), Sort: rapid.SliceOfN(levels, 0, 3).Draw(t, "sort"),
			Limit: rapid.Ptr(rapid.IntRange(1, 30), true).Draw(t, "limit"), Caps: rapid.SliceOfN(caps, 0, 3).Draw(t, "caps"),
			Include: rapid.SliceOfN(rapid.SampledFrom(keys), 0, 6).Draw(t, "include"),
		}
		d.Exclude = without(rapid.SliceOfN(rapid.SampledFrom(keys), 0, 6).Draw(t, "exclude"), d.Include)
		check(t, errOf(s.Save(s.ctx, "p", Draft{Definition: d})))
		check(t, errOf(s.Publish(s.ctx, "p", PublishRequest{Force: true})))
		same(t, "members", s.page("p").Keys, modelMembers(products, d))
	})
}

func TestAnOverrideIsReadAsItsTagsType(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build("sku,price,seen a,2.5,2026-01-01T10:00:00Z b,2.5,2026-01-01T10:00:00Z c,3,2026-01-01T11:00:00Z d,3,2026-01-01T11:00:00Z")
	s.put("p", Definition{Caps: []Cap{{Per: "PRICE", Max: 1, Overrides: map[string]int{"2.50": 2}}}})
	s.holds("p", "a b c")
	s.put("p", Definition{Caps: []Cap{{Per: "seen", Max: 1, Overrides: map[string]int{"2026-01-01T12:00:00+01:00": 2}}}})
	s.holds("p", "a c d")
}
