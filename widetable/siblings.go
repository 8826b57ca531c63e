package widetable

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

const familyAlias = aliasPrefix + "_family"

// inputs returns the names that a feature uses.
func (f Feature) inputs() []string {
	if f.Of == "" {
		return ruleInputs(f.Where)
	}
	return append(ruleInputs(f.Where), f.Of)
}

// afterSiblings returns, by tags.Key, the sibling features and the formulas that
// use them. Those are planned last, once all that they are made of can be read.
func (c Config) afterSiblings() map[string]bool {
	late := map[string]bool{}
	for name := range c.Products.Siblings {
		late[tags.Key(name)] = true
	}
	formulas, _ := orderFormulas(c.Tags) // a circle is reported where formulas are added
	for _, name := range formulas {
		if slices.ContainsFunc(formulaInputs(c.Tags[name].Formula), func(input string) bool { return late[tags.Key(input)] }) {
			late[tags.Key(name)] = true
		}
	}
	return late
}

// settleSiblingInputs gives the columns that have no value the types that sibling features take them for.
func (b *build) settleSiblingInputs(parts []*part) {
	for _, name := range slices.Sorted(maps.Keys(b.Config.Products.Siblings)) {
		feature := b.Config.Products.Siblings[name]
		for _, part := range parts {
			for _, test := range ruleTests(feature.Where) {
				if c := part.lookup(test.Tag); c != nil && test.Op != rule.OpMissing {
					c.settle(typeAskedBy(test))
				}
			}
			if c := part.lookup(feature.Of); c != nil {
				c.settle(tags.Int)
			}
		}
	}
}

// addFamilies marks the parent tag, adds the sibling features and the formulas
// over them, and returns the number of parents.
func (b *build) addFamilies(ctx context.Context, p *plan, spine string) (parents uint64, err error) {
	products := b.Config.Products
	if products.Parent == "" {
		return 0, nil
	}
	parent, err := p.catalogue.Find(products.Parent)
	switch {
	case err != nil:
		return 0, fault.Invalid("products.parent: %w", err)
	case parent.Type != tags.String && parent.Type != tags.Int:
		return 0, fault.Invalid("products.parent: %s is of type %s; give it `type: string`", parent.Name, parent.Type)
	case parent.Live:
		return 0, fault.Invalid("products.parent: %s is live, but a product's parent can change only with a build", parent.Name)
	}
	p.catalogue.Parent = parent.Name
	inputs, err := b.siblingInputs(p)
	if err != nil {
		return 0, err
	}
	variants, err := b.readVariants(ctx, p, spine, parent, inputs)
	if err == nil {
		err = b.db.Row(ctx, variants.query("uniqExact("+familyAlias+")"), &parents)
	}
	if err != nil {
		return 0, fmt.Errorf("group the variants: %w", err)
	}
	if len(products.Siblings) == 0 {
		return parents, nil
	}
	return parents, b.addSiblings(ctx, p, variants)
}

func (b *build) siblingInputs(p *plan) (inputs []*tags.Tag, err error) {
	late := b.Config.afterSiblings()
	for _, name := range slices.Sorted(maps.Keys(b.Config.Products.Siblings)) {
		if other := p.catalogue.Lookup(name); other != nil {
			return nil, fault.Invalid("products.siblings.%s: %s has a tag of that name too; rename one of them", name, other.Source)
		}
		for _, used := range b.Config.Products.Siblings[name].inputs() {
			if late[tags.Key(used)] {
				return nil, fault.Invalid("products.siblings.%s: %s is itself worked out over siblings; combine the two in a formula", name, used)
			}
			input, err := p.catalogue.Find(used)
			if err != nil {
				return nil, fault.Invalid("products.siblings.%s: %w", name, err)
			}
			if !slices.Contains(inputs, input) {
				inputs = append(inputs, input)
			}
		}
	}
	return inputs, nil
}

// readVariants merges just the tags that are needed, into rows with a key and a family.
func (b *build) readVariants(ctx context.Context, p *plan, spine string, parent *tags.Tag, inputs []*tags.Tag) (*table, error) {
	needed := map[*tags.Tag]bool{p.catalogue.Lookup(p.catalogue.Key): true, parent: true}
	for _, input := range inputs {
		needed[input] = true
	}
	for _, e := range slices.Backward(p.entries) {
		if needed[e.tag] && e.formula != "" {
			for _, name := range formulaInputs(e.formula) {
				needed[p.catalogue.Lookup(name)] = true
			}
		}
	}
	few := &plan{entries: slices.DeleteFunc(slices.Clone(p.entries), func(e *entry) bool { return !needed[e.tag] })}
	few.parts = slices.DeleteFunc(slices.Clone(p.parts), func(source *part) bool { return len(few.entriesOf(source)) == 0 })
	list := []string{
		generation.KeyColumn + " AS " + keyAlias,
		fmt.Sprintf("if(%s, concat('k', %s), concat('p', toString(%s))) AS %s", parent.MissingSQL(), generation.KeyColumn, parent.Storage.Column, familyAlias),
	}
	variants := &table{name: ProductsSource, key: keyAlias}
	for _, input := range inputs {
		variants.columns = append(variants.columns, newColumn(input.Name, input.Type, input.Scale, b.alias(&list, input.OpenSQL())))
	}
	merged, err := b.mergeSQL(ctx, few, spine)
	if err != nil {
		return nil, err
	}
	return variants, b.storeRows(ctx, variants, b.spreads(), "variants", b.stagingEngine(), fmt.Sprintf("SELECT %s FROM (%s)", strings.Join(list, ", "), merged))
}

func (b *build) addSiblings(ctx context.Context, p *plan, variants *table) error {
	source, configs := Source{Name: ProductsSource, Features: b.Config.Products.Siblings}, byKey(b.Config.Tags)
	siblings := &part{table: &table{name: ProductsSource, key: keyAlias}, report: p.parts[0].report}
	list := []string{fmt.Sprintf("groupArray(%s) AS %[1]ss", keyAlias)}
	for _, name := range slices.Sorted(maps.Keys(source.Features)) {
		c, err := b.aggregate(variants, source, source.Features[name])
		if err != nil {
			return fmt.Errorf("products.siblings.%s: %w", name, err)
		}
		c.Name, c.Storage.Column = tags.Clean(name), b.alias(&list, c.sql())
		siblings.columns = append(siblings.columns, c)
	}
	var err error
	siblings.from, err = b.materialise(ctx, "siblings", fmt.Sprintf("SELECT arrayJoin(%ss) AS %[1]s, %s FROM (%s GROUP BY %s)",
		keyAlias, sqltext.Join(siblings.columns, (*column).sql), variants.query(strings.Join(list, ", ")), familyAlias))
	if err != nil {
		return fmt.Errorf("compute the sibling features: %w", err)
	}
	planned := len(p.entries)
	for _, c := range siblings.columns {
		config := configs[tags.Key(c.Name)]
		feature, e := byKey(source.Features)[tags.Key(c.Name)], &entry{part: siblings, column: c}
		if slices.ContainsFunc(feature.inputs(), p.isLive) {
			config.Live, e.derivation = true, &generation.Derivation{Tag: c.Name, Fn: feature.Fn, Of: feature.Of, Where: feature.Where}
		} else if config.Live {
			return fault.Invalid("tag %s is worked out over siblings, so it takes no live updates; make live the tags that it counts", c.Name)
		}
		if feature.StartsAtZero() {
			config.Default = "0"
		}
		if err := b.addSourceTag(p, e, source, config); err != nil {
			return fmt.Errorf("tag %s: %w", c.Name, err)
		}
	}
	late, formulas := b.Config.afterSiblings(), map[string]TagConfig{}
	for name, config := range b.Config.Tags {
		if late[tags.Key(name)] && p.catalogue.Lookup(name) == nil {
			formulas[tags.Clean(name)] = config
		}
	}
	if err := b.addFormulas(p, formulas); err != nil {
		return err
	}
	p.parts = append(p.parts, siblings)
	return b.narrow(ctx, &plan{catalogue: p.catalogue, parts: []*part{siblings}, entries: p.entries[planned:]})
}
