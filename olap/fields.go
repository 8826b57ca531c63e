package olap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

const productsSource = "products"

// subject is what a query is about. Its fields are the products' tags and, if
// it has a source, that source's columns and time grains.
type subject struct {
	view   *selection.View
	source *generation.Events     // nil for products
	owner  *generation.Generation // of the source's rows; nil for a stream
}

func (s subject) isTag(field *tags.Tag) bool { return s.view.Gen.Catalogue.Lookup(field.Name) == field }

func isGrain(field *tags.Tag) bool {
	return field.Storage.Form == tags.Open && slices.Contains(grains, grain(field.Name))
}

// find returns the column or tag of a name, and what to call it. Of two that
// share the name it returns the column, and the tag as its rival.
func (s subject) find(name string) (field, rival *tags.Tag, label string, err error) {
	catalogue := s.view.Gen.Catalogue
	if s.source == nil {
		if field, err = catalogue.Find(name); err != nil {
			return nil, nil, "", err
		}
		return field, nil, field.Name, nil
	}
	tag := catalogue.Lookup(name)
	if column := s.source.Columns.Lookup(name); column != nil {
		return column, tag, column.Name, nil
	} else if tag != nil {
		return tag, nil, tag.Name, nil
	}
	for owner, fields := range map[string]*tags.Catalogue{productsSource: catalogue, s.source.Name: s.source.Columns} {
		if rest, ok := strings.CutPrefix(tags.Key(name), tags.Key(owner)+"."); ok && fields.Lookup(rest) != nil {
			return fields.Lookup(rest), nil, owner + "." + fields.Lookup(rest).Name, nil
		}
	}
	return nil, nil, "", fmt.Errorf("%q is neither a column of %s nor a tag%s", name, s.source.Name,
		suggest.Hint(name, slices.Concat(s.source.Columns.Names(), catalogue.Names())))
}

// dimension returns the field to group by, and what to call it.
func (s subject) dimension(name string) (field *tags.Tag, label string, err error) {
	key := tags.Key(name)
	timed := s.source != nil && s.source.Time != ""
	if timed && slices.Contains(grains, grain(key)) {
		field, err = grain(key).field(s.source, s.view.Gen.Zone.Location)
		return field, key, err
	}
	field, rival, label, err := s.find(name)
	switch {
	case err != nil && strings.HasPrefix(key, grainPrefix) && timed:
		return nil, "", fmt.Errorf("unknown period %q; use one of %s", name, sqltext.Join(grains, func(g grain) string { return string(g) }))
	case err != nil && strings.HasPrefix(key, grainPrefix):
		return nil, "", fmt.Errorf("%q needs a source with a time, and %s; group by a date instead", name, s.untimed())
	// A key is the same on both sides, and a feature is often named for the column that it sums up.
	case rival != nil && field.Name != s.source.Key && rival.Source != s.source.Name:
		return nil, "", fmt.Errorf("%q is both a column of %s and a tag; write %q or %q", name, s.source.Name, s.source.Name+"."+field.Name, productsSource+"."+rival.Name)
	}
	return field, label, err
}

func (s subject) untimed() string {
	if s.source == nil {
		return "products have none"
	}
	return s.source.Name + " has none"
}

// compileRows reads a rule over the source's own rows.
func (s subject) compileRows(text string) (rule.Cond, error) {
	gen := s.view.Gen
	compiled, err := rule.Compile(text, rule.Env{Catalogue: s.source.Columns, Today: gen.Day, Zone: gen.Zone.Location})
	if err == nil {
		return compiled.Cond, nil
	}
	if _, mixed := s.compileAny(text); mixed == nil {
		return nil, fmt.Errorf("it tests only the columns of %s, so put tags and pools in `rule`: %w", s.source.Name, err)
	}
	return nil, err
}

// compileAny reads a rule over columns and tags alike.
func (s subject) compileAny(text string) (rule.Cond, error) {
	if text == "" {
		return rule.Const(true), nil
	}
	view, hidden := *s.view, map[*tags.Tag]*tags.Tag{}
	if s.source != nil {
		gen := *view.Gen
		gen.Catalogue = tags.NewCatalogue(s.source.Columns.Tags...)
		for _, tag := range view.Gen.Catalogue.Tags {
			if gen.Catalogue.Lookup(tag.Name) != nil {
				qualified := *tag
				qualified.Name = productsSource + "." + tag.Name
				hidden[&qualified], tag = tag, &qualified
			}
			gen.Catalogue.Add(tag)
		}
		view.Gen = &gen
	}
	compiled, err := view.Compile(text)
	if err != nil {
		return nil, err
	}
	return rule.Retag(compiled.Cond, func(tag *tags.Tag) *tags.Tag {
		if hidden[tag] != nil {
			return hidden[tag]
		}
		return tag
	}), nil
}

// at returns a field as it reads from an expression of its stored values.
func at(field *tags.Tag, expr string) *tags.Tag {
	moved := *field
	moved.Storage.Column = expr
	return &moved
}

// itemAt is at, but for one item if the field is a list.
func itemAt(field *tags.Tag, expr string) *tags.Tag {
	item := at(field, expr)
	if item.Type == tags.List {
		item.Type = tags.String
	}
	return item
}
