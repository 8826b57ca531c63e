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

// orderFormulas returns the names that have a formula, each after those that it uses.
func orderFormulas(configs map[string]TagConfig) ([]string, error) {
	var ordered []string
	waiting := slices.DeleteFunc(slices.Sorted(maps.Keys(configs)), func(name string) bool { return configs[name].Formula == "" })
	for len(waiting) > 0 {
		unknown := map[string]bool{}
		for _, name := range waiting {
			unknown[tags.Key(name)] = true
		}
		var blocked []string
		for _, name := range waiting {
			if slices.ContainsFunc(formulaInputs(configs[name].Formula), func(input string) bool { return unknown[tags.Key(input)] }) {
				blocked = append(blocked, name)
			} else {
				ordered = append(ordered, name)
			}
		}
		if len(blocked) == len(waiting) {
			return nil, fault.Invalid("the formulas of %q depend on each other in a circle", waiting)
		}
		waiting = blocked
	}
	return ordered, nil
}

// addFormulas adds the tags that are formulas.
func (b *build) addFormulas(p *plan, formulas map[string]TagConfig) error {
	names, err := orderFormulas(formulas)
	if err != nil {
		return err
	}
	for _, name := range names {
		config := formulas[name]
		if err := b.addTag(p, &entry{column: newColumn(name, tags.Float, 0, ""), formula: config.Formula}, "", config); err != nil {
			return fmt.Errorf("tag %s: %w", name, err)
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
