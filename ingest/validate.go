package ingest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

// faults gathers what is wrong with one stream's settings.
type faults struct {
	path string
	list []error
}

func (f *faults) check(wrong bool, setting, format string, args ...any) {
	if wrong {
		f.list = append(f.list, fault.Setting(f.path+"."+setting, format, args...))
	}
}

func (f *faults) checkRule(setting, text string) {
	parsed, err := rule.Parse(text)
	f.check(err != nil, setting, "%v", err)
	f.check(err == nil && len(parsed.Pools()) > 0, setting, "a rule over a stream's rows cannot name a pool")
}

// Validate reports every fault in the streams' settings. Their names share a space with the table's sources.
func Validate(streams []Config, table widetable.Config) error {
	taken, features := map[string]bool{widetable.ProductsSource: true}, map[string]bool{}
	for _, source := range table.Sources {
		taken[tags.Key(source.Name)] = true
		for name := range source.Features {
			features[tags.Key(name)] = true
		}
	}
	var f faults
	for i, c := range streams {
		f.path = fmt.Sprint("streams.", i)
		name := tags.Key(c.Name)
		f.check(name == "" || strings.Contains(name, "/"), "name", "a stream needs a name, with no slash in it")
		f.check(taken[name], "name", "the name %q is taken", c.Name)
		taken[name] = true
		f.checkRows(c)
		for _, name := range slices.Sorted(maps.Keys(c.Features)) {
			f.check(features[tags.Key(name)], "features."+name, "another feature has this name")
			features[tags.Key(name)] = true
			f.checkMeasure("features."+name, c.Features[name], c.Keep)
		}
		for _, name := range slices.Sorted(maps.Keys(c.Alerts)) {
			f.checkAlert("alerts."+name, c.Alerts[name], c.Keep)
		}
		if joined, ok := c.Kafka.Validate().(interface{ Unwrap() []error }); ok {
			for _, err := range joined.Unwrap() {
				if setting, ok := errors.AsType[*fault.SettingError](err); ok {
					f.check(true, "kafka."+setting.Path, "%s", setting.Problem)
				}
			}
		}
	}
	return errors.Join(f.list...)
}

func (f *faults) checkRows(c Config) {
	f.check(tags.Clean(c.Key) == "", "key", "this is required: the column that names the device or product")
	f.check(c.Key != "" && sameName(c.Key, c.Time), "time", "this is the key")
	f.check(time.Duration(c.Keep)%fullDay != 0, "keep", "use a number of whole days, such as 90d")
	for _, name := range c.Cumulative {
		_, settings := settingsOf(c.Columns, name)
		f.check(sameName(name, c.Key) || sameName(name, c.timeColumn()) || sameName(name, c.ID), "cumulative", "%q is the key, time or id", name)
		f.check(settings.Type != "" && settings.Type != tags.Int && settings.Type != tags.Decimal, "cumulative", "%q must be an int or a decimal", name)
	}
	for _, check := range c.Checks {
		f.checkRule("checks."+check.Name, check.Rule)
	}
	f.checkColumns("columns", c.Columns)
	for i, lookup := range c.Lookup {
		at := fmt.Sprint("lookup.", i)
		f.check(lookup.Path == "" || lookup.Key == "", at, "a lookup needs a path and a key")
		f.check(lookup.Ready != "" || lookup.MaxAge != 0 || lookup.Where != "", at, "a stream's lookup has no ready, max_age or where")
		f.checkColumns(at+".columns", lookup.Columns)
	}
}

func (f *faults) checkColumns(at string, columns map[string]widetable.TagConfig) {
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		c := columns[name]
		f.check(c.Type != "" && !slices.Contains(tags.Types, c.Type), at+"."+name+".type", "%q is not one of %v", c.Type, tags.Types)
		f.check(c.Formula != "" || c.Live, at+"."+name, "a stream's column has no formula, and is not a live tag; see features")
	}
}

func (f *faults) checkMeasure(at string, m Measure, keep widetable.Span) {
	_, known := functions[m.Fn]
	f.check(!known, at+".fn", "%q is not one of %s", m.Fn, strings.Join(slices.Sorted(maps.Keys(functions)), ", "))
	f.check(known && m.Of == "" && m.Fn != fnCount, at+".of", "%s needs `of`: the column to take it of", m.Fn)
	f.check(m.Window == Window{}, at+".window", "this is required: a length of time such as 1h, or today")
	f.check(keep > 0 && m.Window.span > keep, at+".window", "this is longer than the stream's rows are kept")
	f.checkRule(at+".where", m.Where)
}

func (f *faults) checkAlert(at string, a Alert, keep widetable.Span) {
	if a.Silent > 0 {
		f.check(a.Fn != "" || a.Of != "" || a.Window != Window{} || a.Above != nil || a.Below != nil, at, "an alert on silence takes only per and where")
		f.checkRule(at+".where", a.Where)
		return
	}
	f.check(a.Above == nil && a.Below == nil, at, "an alert needs above, below or silent")
	f.checkMeasure(at, a.Measure, keep)
}
