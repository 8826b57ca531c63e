package widetable

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/tags"
)

// maxTags bounds the width of the wide table.
const maxTags = 5000

// plan says where every tag of the wide table comes from.
type plan struct {
	catalogue *tags.Catalogue
	parts     []*part
	entries   []*entry // in the catalogue's order, which has each formula after its inputs
}

// entry is one tag of a plan.
type entry struct {
	tag      *tags.Tag
	part     *part   // nil for a tag that only the config makes
	column   *column // its values in the part
	fallback tags.Value
	formula  string

	derivation *generation.Derivation // of a live tag that is worked out from others

	encoded string // its stored form, over the part's rows or, for a formula, over other tags
}

// planTags decides which tags there are, and their types and defaults.
func (b *build) planTags(parts []*part) (*plan, error) {
	if err := b.spreadSettings(parts); err != nil {
		return nil, err
	}
	p, configs := &plan{catalogue: tags.NewCatalogue()}, byKey(b.Config.Tags)
	var sources []Source // by part
	for i, source := range b.Config.allSources() {
		for _, piece := range parts[i].pieces() {
			p.parts, sources = append(p.parts, piece), append(sources, source)
		}
	}
	b.settleFormulaInputs(p.parts)
	b.settleSiblingInputs(p.parts)
	for i, source := range sources {
		features, described := byKey(source.Features), byKey(source.Columns)
		for _, c := range p.parts[i].columns {
			if i > 0 && !source.hasFeatures() && tags.Key(c.Name) == tags.Key(source.Key) {
				continue
			}
			if c.folder && p.catalogue.Lookup(c.Name) != nil { // as when every source has its dt=
				c.Name = source.Name + "." + c.Name
			}
			key := tags.Key(c.Name)
			config := configs[key]
			if !source.hasFeatures() {
				config = config.describedBy(described[key])
			} else if features[key].StartsAtZero() {
				config.Default = "0"
			}
			if err := b.addSourceTag(p, &entry{part: p.parts[i], column: c}, source, config); err != nil {
				return nil, fmt.Errorf("tag %s: %w", c.Name, err)
			}
		}
	}
	if err := b.addConfigTags(p); err != nil {
		return nil, err
	}
	if len(p.entries) > maxTags {
		return nil, fault.Invalid("there are %d tags, and the most is %d; list those not needed under `drop`", len(p.entries), maxTags)
	}
	return p, p.markSpecialTags(b.Config.Products)
}

func (b *build) addSourceTag(p *plan, e *entry, source Source, config TagConfig) error {
	c := e.column
	if other := p.catalogue.Lookup(c.Name); other != nil {
		return fault.Invalid("both %s and %s have it; list it under `drop` in one of them", other.Source, source.Name)
	}
	if config.Formula != "" {
		return fault.Invalid("it has a formula, but %s has a column of that name too; rename it, or list the column under `drop`", source.Name)
	}
	if config.Type != "" && source.hasFeatures() && !c.convert(config.Type, config.Separator, b.Zone) {
		return fault.Invalid("this feature is of type %s, which cannot be made %s", c.Type, config.Type)
	}
	config.Formula = c.formula
	return b.addTag(p, e, source.Name, config)
}

// addTag completes an entry and appends it.
func (b *build) addTag(p *plan, e *entry, source string, config TagConfig) error {
	c := e.column
	if config.Default != "" {
		var err error
		if e.fallback, err = c.admit(config, b.Zone); err != nil {
			return fault.Invalid("%w", err)
		}
	}
	e.tag = &tags.Tag{
		Name: c.Name, Type: c.Type, Scale: c.Scale, Live: config.Live, Source: source,
		Label: config.Label, Description: config.Description, Group: config.Group, Unit: config.Unit,
		Storage: tags.Storage{Column: fmt.Sprintf("t%d", len(p.entries))},
	}
	b.followInputs(p, e, config.Formula)
	p.catalogue.Add(e.tag)
	p.entries = append(p.entries, e)
	return nil
}

// addConfigTags adds the tags that no source has: live ones, constants and formulas.
func (b *build) addConfigTags(p *plan) error {
	formulas, late := map[string]TagConfig{}, b.Config.afterSiblings()
	for _, name := range slices.Sorted(maps.Keys(b.Config.Tags)) {
		config := b.Config.Tags[name]
		switch {
		case p.catalogue.Lookup(name) != nil || late[tags.Key(name)]:
		case config.Formula != "":
			formulas[tags.Clean(name)] = config
		case config.Live && config.Type == "" && config.Default == "":
			return fault.Invalid("tag %s is live and in no source, so it needs a `type`", name)
		case config.Live || config.Type != "" && config.Default != "":
			c := &column{Tag: tags.Tag{Name: tags.Clean(name)}, untyped: true}
			if config.Type != "" {
				c.settle(config.Type)
			}
			if err := b.addTag(p, &entry{column: c}, "", config); err != nil {
				return fmt.Errorf("tag %s: %w", name, err)
			}
		default:
			b.warn("the config describes a tag %q that no source has%s", name, suggest.Hint(name, p.catalogue.Names()))
		}
	}
	return b.addFormulas(p, formulas)
}

// markSpecialTags finds the key, the title and the categories.
func (p *plan) markSpecialTags(products Products) error {
	own := func(setting, name string) (*tags.Tag, error) {
		if tag := p.catalogue.Lookup(name); tag != nil && tag.Source == ProductsSource {
			return tag, nil
		}
		if p.parts[0].rowless {
			return nil, fault.Invalid("the products file has no rows")
		}
		return nil, fault.Invalid("products.%s: there is no column %q%s", setting, name, p.parts[0].hint(name))
	}
	key, err := own("key", products.Key)
	if err != nil {
		return err
	}
	p.catalogue.Key, key.Storage.Column = key.Name, generation.KeyColumn
	for _, name := range products.Category {
		level, err := own("category", name)
		if err != nil {
			return err
		}
		p.catalogue.Category = append(p.catalogue.Category, level.Name)
	}
	if products.Title == "" {
		return nil
	}
	title, err := p.catalogue.Find(products.Title)
	if err != nil {
		return fault.Invalid("products.title: %w", err)
	}
	if title.Type != tags.String {
		return fault.Invalid("products.title: %s is of type %s, and not text", title.Name, title.Type)
	}
	p.catalogue.Title = title.Name
	return nil
}

// describedBy fills in what the config of a tag leaves to that of its column.
func (c TagConfig) describedBy(column TagConfig) TagConfig {
	c.Label, c.Description = cmp.Or(c.Label, column.Label), cmp.Or(c.Description, column.Description)
	c.Group, c.Unit = cmp.Or(c.Group, column.Group), cmp.Or(c.Unit, column.Unit)
	c.Default = cmp.Or(c.Default, column.Default)
	c.Format, c.Separator = cmp.Or(c.Format, column.Format), cmp.Or(c.Separator, column.Separator)
	c.Live = c.Live || column.Live
	return c
}
