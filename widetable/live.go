package widetable

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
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

// hasLiveInput reports whether a formula uses a live tag, which makes it live too.
func hasLiveInput(text string, catalogue *tags.Catalogue) bool {
	return slices.ContainsFunc(formulaInputs(text), func(name string) bool {
		input := catalogue.Lookup(name)
		return input != nil && input.Live
	})
}
