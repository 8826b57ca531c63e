package widetable

import (
	"fmt"
	"regexp"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
	"github.com/assort-dev/assort/widetable/locate"
	"github.com/assort-dev/assort/widetable/records"
)

// ProductsSource is the name of the products file among the sources.
const ProductsSource = "products"

// Config says what goes into the wide table.
type Config struct {
	Products Products             `yaml:"products"`
	Sources  []Source             `yaml:"sources"`
	Tags     map[string]TagConfig `yaml:"tags"`
	S3       locate.S3Config      `yaml:"s3"`
}

// Input is a set of files with a key column, and how to read them.
type Input struct {
	Path    string               `yaml:"path"`
	Key     string               `yaml:"key"`
	Ready   string               `yaml:"ready"`   // a marker file that says the export is complete
	MaxAge  Span                 `yaml:"max_age"` // 0 for any age
	Where   string               `yaml:"where"`   // a rule for the rows to keep
	Drop    []string             `yaml:"drop"`    // columns to leave out
	Columns map[string]TagConfig `yaml:"columns"`
	// Rename gives columns, by their names in the files, those that every other setting knows them by.
	Rename map[string]string `yaml:"rename"`

	Encoding  string `yaml:"encoding"`  // default UTF-8
	Delimiter string `yaml:"delimiter"` // default: found from the file
	Sheet     string `yaml:"sheet"`     // of a workbook
}

// Products is the file that says which products exist.
type Products struct {
	Input    `yaml:",inline"`
	Category []string `yaml:"category"` // top level first
	Title    string   `yaml:"title"`
	Parent   string   `yaml:"parent"` // groups variants
	// Inherit lists the columns that only the first of a parent's rows has to fill.
	Inherit []string `yaml:"inherit"`
	// CategoryPath, if set, is where the levels that Category names come from.
	CategoryPath CategoryPath `yaml:"category_path"`
	// Siblings are features over the variants of each product's parent.
	Siblings map[string]Feature `yaml:"siblings"`
}

// Source adds tags: its columns if it has one row per product, or else its
// features.
type Source struct {
	Name     string `yaml:"name"`
	Input    `yaml:",inline"`
	Time     string             `yaml:"time"`
	Per      string             `yaml:"per"` // a column, each of whose values gets tags of its own
	Lookup   []Input            `yaml:"lookup"`
	Features map[string]Feature `yaml:"features"`
	Storing  `yaml:",inline"`
}

// Feature sums up a product's rows in a source.
type Feature struct {
	Fn     string `yaml:"fn"`
	Of     string `yaml:"of"`
	Where  string `yaml:"where"`
	Window Span   `yaml:"window"` // whole days; 0 for all history
}

// TagConfig says what inference cannot know of a tag or a column.
type TagConfig struct {
	Type      tags.Type `yaml:"type"`
	Separator string    `yaml:"separator"`
	Format    string    `yaml:"format"`
	Default   Literal   `yaml:"default"`
	Formula   string    `yaml:"formula"`
	Live      bool      `yaml:"live"`

	Label       string `yaml:"label"`
	Description string `yaml:"description"`
	Group       string `yaml:"group"`
	Unit        string `yaml:"unit"`
}

// Literal is a value in the config, kept as the cell that a file would hold,
// so that 0.10 and 007 lose no digit. "" is no value.
type Literal string

// Span is a length of time, written as 90m, 36h, 30d or 4w.
type Span time.Duration

const fullDay = 24 * time.Hour

// allSources returns the products, as a source, and then the others.
func (c Config) allSources() []Source {
	return append([]Source{{Name: ProductsSource, Input: c.Products.Input}}, c.Sources...)
}

func (s Source) hasFeatures() bool { return len(s.Features) > 0 }

func (c TagConfig) reading() cells.Reading {
	return cells.Reading{Type: c.Type, Layout: c.Format, Separator: c.Separator}
}

// DroppedUnit returns the unit that cells may have after their numbers, which takes a declared type.
func (c TagConfig) DroppedUnit() string {
	if !c.Type.Numeric() {
		return ""
	}
	return c.Unit
}

// UnmarshalYAML takes a plain value, or a list of them.
func (l *Literal) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = Literal(node.Value)
		return nil
	}
	var items []string
	if err := node.Decode(&items); err != nil {
		return err
	}
	for _, item := range items {
		*l += Literal(records.ListMark + item)
	}
	return nil
}

var spanText = regexp.MustCompile(`^([1-9]\d{0,3}) ?([smhdw])$`)

// UnmarshalText reads a number and a unit.
func (s *Span) UnmarshalText(text []byte) error {
	match := spanText.FindStringSubmatch(string(text))
	if match == nil {
		return fmt.Errorf("%q is not a length of time such as 90m, 36h, 30d or 4w", text)
	}
	units := map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": fullDay, "w": 7 * fullDay}
	count, _ := strconv.Atoi(match[1])
	*s = Span(time.Duration(count) * units[match[2]])
	return nil
}
