package widetable

import (
	"fmt"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule/formula"
	"github.com/assort-dev/assort/tags"
)

// formulaInputs returns the names in a formula that Config.Validate has passed.
func formulaInputs(text string) []string {
	parsed, err := formula.Parse(text)
	if err != nil {
		return nil
	}
	return parsed.Tags()
}

// settleFormulaInputs takes the columns that have no value, and that a formula uses, for numbers.
func (b *build) settleFormulaInputs(parts []*part) {
	for _, config := range b.Config.Tags {
		for _, name := range formulaInputs(config.Formula) {
			for _, part := range parts {
				if c := part.lookup(name); c != nil {
					c.settle(tags.Int)
				}
			}
		}
	}
}

// addFormulas adds each formula after those that it uses.
func (b *build) addFormulas(p *plan, waiting map[string]TagConfig) error {
	for len(waiting) > 0 {
		names := slices.Sorted(maps.Keys(waiting))
		isWaiting := func(input string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return tags.Key(name) == tags.Key(input) })
		}
		for _, name := range names {
			config := waiting[name]
			if slices.ContainsFunc(formulaInputs(config.Formula), isWaiting) {
				continue
			}
			delete(waiting, name)
			if err := b.addTag(p, &entry{column: newColumn(name, tags.Float, 0, ""), formula: config.Formula}, "", config); err != nil {
				return fmt.Errorf("tag %s: %w", name, err)
			}
		}
		if len(waiting) == len(names) {
			return fault.Invalid("the formulas of %q depend on each other in a circle", names)
		}
	}
	return nil
}

// formulaSQL returns a formula's value, in the Open form, over the given tags.
func formulaSQL(text string, inputs *tags.Catalogue) (string, error) {
	parsed, err := formula.Parse(text)
	if err != nil {
		return "", fmt.Errorf("formula: %w", err)
	}
	for _, name := range parsed.Tags() {
		input, err := inputs.Find(name)
		if err != nil {
			return "", fault.Invalid("formula: %w", err)
		}
		if !input.Type.Numeric() {
			return "", fault.Invalid("formula: %s is of type %s, and not a number", input.Name, input.Type)
		}
	}
	return parsed.SQL(func(name string) string { return inputs.Lookup(name).FloatSQL() }), nil
}
