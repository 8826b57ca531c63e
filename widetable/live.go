package widetable

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
)

// storeLive gives a live tag its wide storage, which must hold what the profile found.
func (e *entry) storeLive(profile []string) error {
	c, tag := e.column, e.tag
	tag.MakeLive()
	lift := "1" + strings.Repeat("0", tag.Scale-c.Scale)
	if tag.Type.Whole() {
		factor, _ := new(big.Int).SetString(lift, 10)
		var bounds []*big.Int
		for _, text := range profile[:min(2, len(profile))] {
			bound, _ := new(big.Int).SetString(text, 10)
			bounds = append(bounds, bound.Mul(bound, factor))
		}
		if e.fallback != nil {
			bounds = append(bounds, tag.Units(e.fallback))
		}
		if slices.ContainsFunc(bounds, func(n *big.Int) bool { return !n.IsInt64() || tag.Storage.StepCode(n.Int64()) == 0 }) {
			return fault.Invalid("tag %s has a value beyond ±%v, the most that a live %s holds; give it `type: float`",
				tag.Name, tag.Decode(tag.Storage.Top), tag.Type)
		}
	}
	if tag.Scale > c.Scale {
		// Other tags may be worked out from the source's own column.
		lifted := *c
		lifted.set(tags.Decimal, tag.Scale, fmt.Sprintf("(toInt64(%s) * %s)", c.sql(), lift))
		e.column = &lifted
	}
	e.encoded = tag.EncodeSQL(e.column.sql())
	return nil
}

// followInputs makes a tag live if its formula, which may be "", uses one that is.
func (b *build) followInputs(p *plan, e *entry, formula string) {
	if formula == "" {
		return
	}
	inputs := formulaInputs(formula)
	if !slices.ContainsFunc(inputs, p.isLive) {
		return
	}
	if i := slices.IndexFunc(inputs, func(name string) bool { return p.catalogue.Lookup(name) == nil }); i >= 0 && e.part != nil {
		b.warn("%s cannot follow the live tags in its formula, since %s is no tag; take that out of `drop`", e.tag.Name, inputs[i])
		return
	}
	e.tag.Live, e.derivation = true, &generation.Derivation{Tag: e.tag.Name, Formula: formula}
}

// derivations lists how live tags are worked out, once they have their storage.
func (p *plan) derivations() (all []generation.Derivation) {
	for _, e := range p.entries {
		if e.derivation == nil {
			continue
		}
		if text, isText := e.fallback.(string); isText {
			e.derivation.DefaultText = text
		} else if e.fallback != nil {
			e.derivation.Default = e.tag.Ceiling(e.fallback)
		}
		all = append(all, *e.derivation)
	}
	return all
}

func (p *plan) isLive(name string) bool {
	tag := p.catalogue.Lookup(name)
	return tag != nil && tag.Live
}
