// Package tags describes the typed attributes of products: their names, types
// and values, and how each is stored in each engine.
//
// It does no I/O. Finding out what the tags are is the job of package
// widetable.
package tags

import (
	"encoding/json"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/suggest"
)

// Tag is one typed attribute of a product, or one column of a source.
type Tag struct {
	Name  string `json:"name"`
	Type  Type   `json:"type"`
	Scale int    `json:"scale,omitempty"` // decimal places, for a decimal
	Live  bool   `json:"live,omitempty"`

	Source      string `json:"source,omitempty"` // "" for a tag that only the config makes
	Label       string `json:"label,omitempty"`
	Description string `json:"description,omitempty"`
	Group       string `json:"group,omitempty"`
	Unit        string `json:"unit,omitempty"`

	Storage Storage  `json:"storage"`
	Search  Indexing `json:"search,omitzero"`
	Stats   Stats    `json:"stats,omitzero"`
	// TextBytes is the length of a string tag's values together. Only the build that read them knows it.
	TextBytes uint64 `json:"-"`
}

// Indexing says what the search engine holds of a tag. The zero value is
// nothing.
type Indexing struct {
	Packed bool `json:"packed,omitempty"` // its codes, as terms of one shared field
	Field  bool `json:"field,omitempty"`  // a field of its own, to filter and sort by
	Text   bool `json:"text,omitempty"`   // its characters, for contains, starts with and ends with
}

// Stats describes a tag's values in one generation.
type Stats struct {
	Missing uint64 `json:"missing,omitempty"` // products without a value
	// The least and greatest code in use, for a tag with one code a product; 0 if none is.
	MinCode uint64 `json:"min_code,omitempty"`
	MaxCode uint64 `json:"max_code,omitempty"`
}

// Catalogue is a set of tags, found by name.
type Catalogue struct {
	Tags []*Tag `json:"tags"`
	// The tags with a special part. A source's columns have none of them.
	Key      string   `json:"key,omitempty"`
	Title    string   `json:"title,omitempty"`
	Category []string `json:"category,omitempty"` // top level first
	Parent   string   `json:"parent,omitempty"`   // which groups variants

	byKey map[string]*Tag
}

// NewCatalogue returns a catalogue of tags, whose names must differ.
func NewCatalogue(tags ...*Tag) *Catalogue {
	c := &Catalogue{}
	for _, tag := range tags {
		c.Add(tag)
	}
	return c
}

// Add appends a tag whose name is new.
func (c *Catalogue) Add(tag *Tag) {
	if c.byKey == nil {
		c.byKey = map[string]*Tag{}
	}
	c.Tags = append(c.Tags, tag)
	c.byKey[Key(tag.Name)] = tag
}

// Lookup returns the tag of that name, whatever its letter case, or nil.
func (c *Catalogue) Lookup(name string) *Tag { return c.byKey[Key(name)] }

// Find is Lookup with an error that suggests the nearest name.
func (c *Catalogue) Find(name string) (*Tag, error) {
	if tag := c.Lookup(name); tag != nil {
		return tag, nil
	}
	return nil, fault.Say("unknown tag %q%s", name, suggest.Hint(name, c.Names()))
}

// Names lists the tags' names in order.
func (c *Catalogue) Names() []string {
	names := make([]string, len(c.Tags))
	for i, tag := range c.Tags {
		names[i] = tag.Name
	}
	return names
}

// UnmarshalJSON reads a stored catalogue and indexes it.
func (c *Catalogue) UnmarshalJSON(data []byte) error {
	type plain Catalogue
	if err := json.Unmarshal(data, (*plain)(c)); err != nil {
		return err
	}
	c.byKey = NewCatalogue(c.Tags...).byKey
	return nil
}
