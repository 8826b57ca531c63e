package widetable

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/formula"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/locate"
)

// faults gathers what is wrong with a config.
type faults []error

func (f *faults) add(path, format string, args ...any) {
	*f = append(*f, fault.Setting(path, format, args...))
}

// Validate reports every fault that shows without reading a file.
func (c Config) Validate() error {
	var f faults
	f.checkInput("products", c.Products.Input)
	f.checkFeatures("products.siblings", c.Products.Siblings, "siblings have no dates; put the window on the feature that this is taken of")
	if len(c.Products.Siblings) > 0 && c.Products.Parent == "" {
		f.add("products.siblings", "these need products.parent: the column that groups variants")
	}
	f.checkShape(c.Products)
	names := map[string]bool{ProductsSource: true}
	for i, source := range c.Sources {
		path := fmt.Sprintf("sources.%d", i)
		switch name := tags.Key(source.Name); {
		case name == "" || strings.Contains(name, "/"):
			f.add(path+".name", "a source needs a name, with no slash in it")
		case names[name]:
			f.add(path+".name", "the name %q is taken", source.Name)
		}
		names[tags.Key(source.Name)] = true
		f.checkSource(path, source)
	}
	f.checkTags("tags", c.Tags, c.Products.Key)
	f.checkRoles("tags", c.Tags, c.Products)
	f.checkRoles("products.columns", c.Products.Columns, c.Products)
	return errors.Join(f...)
}

// checkRoles refuses a declared type that the title or a level of the category tree cannot have.
func (f *faults) checkRoles(path string, configs map[string]TagConfig, products Products) {
	for _, name := range slices.Sorted(maps.Keys(configs)) {
		config := configs[name]
		named := func(role string) bool { return tags.Key(role) == tags.Key(name) }
		switch kind := cmp.Or(config.Type, tags.String); {
		case named(products.Title) && (kind != tags.String || config.Separator != ""):
			f.add(path+"."+name, "this is the title, which is always a string")
		case slices.ContainsFunc(products.Category, named) && (kind != tags.String && kind != tags.Int || config.Separator != ""):
			f.add(path+"."+name, "this is a level of the category tree, which is a string or an int; declare one of those, or take it out of products.category")
		}
	}
}

func (f *faults) checkSource(path string, source Source) {
	f.checkInput(path, source.Input)
	f.checkStoring(path, source)
	for i, lookup := range source.Lookup {
		f.checkInput(fmt.Sprintf("%s.lookup.%d", path, i), lookup)
	}
	if source.Per != "" && (tags.Key(source.Per) == tags.Key(source.Key) || tags.Key(source.Per) == tags.Key(source.Time)) {
		f.add(path+".per", "this is the source's key or time; name the column that holds the region or channel")
	}
	undated := ""
	if source.Time == "" {
		undated = "a window needs the source's `time`: the column that dates its rows"
	}
	f.checkFeatures(path+".features", source.Features, undated)
}

// checkFeatures refuses a window with undated as the reason, if there is one.
func (f *faults) checkFeatures(path string, features map[string]Feature, undated string) {
	for _, name := range slices.Sorted(maps.Keys(features)) {
		feature, at := features[name], path+"."+name
		if tags.Clean(name) == "" {
			f.add(at, "a feature needs a name")
		}
		if !slices.Contains(featureFunctions, feature.Fn) {
			f.add(at+".fn", "%q is not one of %s%s", feature.Fn, strings.Join(featureFunctions, ", "), suggest.Hint(feature.Fn, featureFunctions))
		} else if feature.Of == "" && feature.Fn != fnCount {
			f.add(at+".of", "%s needs `of`: the column to take it of", feature.Fn)
		}
		if time.Duration(feature.Window)%fullDay != 0 {
			f.add(at+".window", "a window is a number of whole days, such as 30d")
		} else if feature.Window != 0 && undated != "" {
			f.add(at+".window", "%s", undated)
		}
		f.checkRule(at+".where", feature.Where)
	}
}

func (f *faults) checkInput(path string, input Input) {
	if input.Path == "" {
		f.add(path+".path", "this is required: a file, a folder, a glob or an s3:// URL")
	} else if _, err := locate.Expand(input.Path, 0); err != nil {
		f.add(path+".path", "%v", err)
	}
	if input.Key == "" {
		f.add(path+".key", "this is required: the column that holds the key")
	} else if slices.ContainsFunc(input.Drop, func(name string) bool { return tags.Key(name) == tags.Key(input.Key) }) {
		f.add(path+".drop", "%s is the key, and cannot be dropped", input.Key)
	}
	f.checkRename(path+".rename", input.Rename)
	f.checkRule(path+".where", input.Where)
	f.checkTags(path+".columns", input.Columns, input.Key)
}

func (f *faults) checkRule(path, text string) {
	if _, err := rule.Parse(text); err != nil {
		f.add(path, "%v", err)
	}
}

func (f *faults) checkTags(path string, configs map[string]TagConfig, key string) {
	seen := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(configs)) {
		config, at := configs[name], path+"."+name
		if other, repeated := seen[tags.Key(name)]; repeated {
			f.add(at, "%q is the same name, since letter case does not count", other)
		}
		seen[tags.Key(name)] = name
		switch {
		case config.Type != "" && !slices.Contains(tags.Types, config.Type):
			f.add(at+".type", "%q is not one of %v", config.Type, tags.Types)
		case tags.Key(name) == tags.Key(key) && (config.Type != "" && config.Type != tags.String || config.Default != "" || config.Live):
			f.add(at, "a key is always a string, with no default, and is never live")
		case config.Separator != "" && config.Type != "" && config.Type != tags.List:
			f.add(at+".separator", "only a list has a separator")
		case config.Formula != "" && config.Type != "" && config.Type != tags.Float:
			f.add(at+".type", "a formula always gives a float")
		}
		if config.Formula != "" {
			if _, err := formula.Parse(config.Formula); err != nil {
				f.add(at+".formula", "%v", err)
			}
		}
	}
}
