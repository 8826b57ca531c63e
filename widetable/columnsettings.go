package widetable

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

// fillDefaults gives the empty cells of these columns the defaults under the input's `columns`.
func (b *build) fillDefaults(input Input, columns ...*column) error {
	configs := byKey(input.Columns)
	for _, c := range columns {
		config := configs[tags.Key(c.Name)]
		if config.Default == "" {
			continue
		}
		value, err := c.admit(config, b.Zone)
		if err != nil {
			return fault.Invalid("column %s: %w", c.Name, err)
		}
		c.defaulted = cmp.Or(c.defaulted, c.MissingSQL())
		c.set(c.Type, c.Scale, fmt.Sprintf("if(%s, %s, %s)", c.MissingSQL(), c.literal(value), c.sql()))
	}
	return nil
}

// completeColumns adds the formulas under the input's `columns`, and warns of
// the names there and under `drop` that match nothing.
func (b *build) completeColumns(t *table, input Input) error {
	names, err := orderFormulas(input.Columns)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := b.addFormulaColumn(t, input, name); err != nil {
			return err
		}
	}
	if t.rowless {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(input.Columns)) {
		if t.lookup(name) == nil && !t.drop.covers(name) {
			b.warn("%s: `columns` describes a column %q that is not there%s", t.name, name, t.hint(name))
		}
	}
	for _, name := range t.drop.unmet() {
		b.warn("%s: `drop` lists a column %q that is not there%s", t.name, name, t.hint(name))
	}
	return nil
}

func (b *build) addFormulaColumn(t *table, input Input, name string) error {
	if t.lookup(name) != nil {
		return fault.Invalid("column %s has a formula, but the file has a column of that name too; rename it, or list the file's under `drop`", name)
	}
	text := input.Columns[name].Formula
	for _, used := range formulaInputs(text) {
		if _, err := t.find("column "+name+": formula", used, tags.Int); err != nil {
			return err
		}
	}
	expr, err := formulaSQL(text, t.catalogue())
	if err != nil {
		return fmt.Errorf("column %s: %w", name, err)
	}
	c := newColumn(tags.Clean(name), tags.Float, 0, expr)
	c.formula, t.columns = text, append(t.columns, c)
	return b.fillDefaults(input, c)
}

// byKey returns settings under the form in which names are matched.
func byKey[Setting any](named map[string]Setting) map[string]Setting {
	keyed := make(map[string]Setting, len(named))
	for name, setting := range named {
		keyed[tags.Key(name)] = setting
	}
	return keyed
}
