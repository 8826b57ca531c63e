package widetable

import (
	"cmp"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
)

// wishes is all that is known of an input's columns before it is read. Each
// map is by tags.Key of the column's name.
type wishes struct {
	declared  map[string]cells.Reading // by the config
	published map[string]cells.Reading // by the last build
	drop      dropList
	shape     shape
	// allowed lists the types that a column's part permits. A column that turns
	// out as another is read as the last of them.
	allowed map[string][]tags.Type

	spreadBy string // the key column, if a cluster is to share the rows by it
}

// wishesFor gathers the wishes for a source's own files.
func (b *build) wishesFor(source Source) wishes {
	products, used := b.Config.Products, source.usedColumns()
	if source.Name == ProductsSource {
		used = append(used, products.CategoryPath.Column)
	}
	w := b.inputWishes(source.Name, source.Input, source, used)
	if source.Name == ProductsSource {
		w.shape.parent, w.shape.inherit = products.Parent, products.Inherit
		if path := products.CategoryPath; path.Column != "" {
			w.shape.path, w.shape.levels = CategoryPath{path.Column, cmp.Or(path.Separator, ">")}, products.Category
			w.shape.pathSeparator = w.declared[tags.Key(path.Column)].Separator
		}
		w.allow(b.Config.Products.Title, tags.String)
		w.allow(b.Config.Products.Parent, tags.Int, tags.String)
		for _, level := range b.Config.Products.Category {
			w.allow(level, tags.Int, tags.String)
		}
	}
	return w
}

// inputWishes gathers the wishes for one input of a source: its own, or a lookup.
// The source needs the used columns of it, even if they are dropped.
func (b *build) inputWishes(name string, input Input, source Source, used []string) wishes {
	w := wishes{
		declared: map[string]cells.Reading{}, published: map[string]cells.Reading{}, allowed: map[string][]tags.Type{},
		drop: newDropList(input, used), shape: shape{rename: byKey(input.Rename), units: map[string]string{}},
	}
	if !source.hasFeatures() { // its columns are tags
		w.declare(b.Config.Tags)
	}
	w.declare(source.Columns)
	w.declare(input.Columns)
	if b.Previous != nil {
		for column, reading := range b.Previous.Readings[name] {
			w.published[column] = cells.Reading(reading)
		}
		w.followMovedTags(b.Previous.Catalogue, b.Previous.Readings, source)
	}
	w.allow(source.Time, tags.Day, tags.Time)
	w.allow(source.Per, tags.Int, tags.String)
	for _, keyed := range append([]Input{input}, source.Lookup...) {
		w.declared[tags.Key(keyed.Key)] = cells.Reading{Type: tags.String}
	}
	return w
}

// followMovedTags keeps the type of a tag that now comes from another source.
func (w wishes) followMovedTags(previous *tags.Catalogue, readings map[string]map[string]generation.Reading, source Source) {
	for _, tag := range previous.Tags {
		key := tags.Key(tag.Name)
		if reading, typed := readings[tag.Source][key]; typed && !source.hasFeatures() && w.published[key].Type == "" {
			w.published[key] = cells.Reading{Type: reading.Type, Separator: reading.Separator}
		}
	}
}

func (w wishes) declare(configs map[string]TagConfig) {
	for name, config := range configs {
		if reading := config.reading(); reading != (cells.Reading{}) {
			w.declared[tags.Key(name)] = reading
		}
		if unit := config.DroppedUnit(); unit != "" {
			w.shape.units[tags.Key(name)] = unit
		}
	}
}

func (w wishes) allow(name string, types ...tags.Type) {
	if name != "" {
		w.allowed[tags.Key(name)] = types
	}
}

// correction returns the type to read a column as if found is not allowed it, or else "".
func (w wishes) correction(key string, found tags.Type) tags.Type {
	if allowed := w.allowed[key]; allowed != nil && !slices.Contains(allowed, found) {
		return allowed[len(allowed)-1]
	}
	return ""
}

// target returns the type that a column must have, whose file says that it is native.
func (w wishes) target(key string, native tags.Type) tags.Type {
	declared, target := w.declared[key], w.published[key].Type
	switch {
	case declared.Type != "":
		target = declared.Type
	case declared.Separator != "":
		target = tags.List
	case target == "" || target == tags.Int && native == tags.Decimal:
		target = native
	}
	if corrected := w.correction(key, target); corrected != "" {
		return corrected
	}
	return target
}

// reading returns what remember was told.
func (b *build) reading(input, column string) (generation.Reading, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	reading, known := b.readings[input][tags.Key(column)]
	return reading, known
}

// remember keeps how a column was read, for the next build.
func (b *build) remember(input, column string, reading cells.Reading) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.readings[input] == nil {
		b.readings[input] = map[string]generation.Reading{}
	}
	b.readings[input][tags.Key(column)] = generation.Reading(reading)
}
