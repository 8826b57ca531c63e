package ingest

import (
	"errors"
	"fmt"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/kafka"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

// Config is one stream's settings.
type Config struct {
	Name string `yaml:"name"`
	Key  string `yaml:"key"`  // the column that names the device or product
	Time string `yaml:"time"` // without one, rows are dated on arrival
	ID   string `yaml:"id"`   // a column that tells a repeated row from a like one

	Cumulative []string                       `yaml:"cumulative"`
	Checks     Checks                         `yaml:"checks"`
	Columns    map[string]widetable.TagConfig `yaml:"columns"`
	Lookup     []widetable.Input              `yaml:"lookup"`
	Keep       widetable.Span                 `yaml:"keep"` // 0 for ever
	Kafka      kafka.Config                   `yaml:"kafka"`

	Features map[string]Measure `yaml:"features"`
	Alerts   map[string]Alert   `yaml:"alerts"`
}

// Check is a rule that every row must pass.
type Check struct{ Name, Rule string }

// Checks are written as a map, whose order counts.
type Checks []Check

// UnmarshalYAML keeps the order of the map.
func (c *Checks) UnmarshalYAML(node *yaml.Node) error {
	var rules map[string]string
	if err := node.Decode(&rules); err != nil {
		return errors.New(`write each check once, as name: "rule"`)
	}
	for i := 0; i < len(node.Content); i += 2 {
		name := node.Content[i].Value
		*c = append(*c, Check{name, rules[name]})
	}
	return nil
}

// Measure sums up the rows of a window that ends now.
type Measure struct {
	Fn     string `yaml:"fn"`
	Of     string `yaml:"of"`
	Where  string `yaml:"where"`
	Window Window `yaml:"window"`
}

// Alert fires while a measure is past a threshold, or while a key is silent.
type Alert struct {
	Measure `yaml:",inline"`
	Per     string         `yaml:"per"` // the column to measure each value of; by default the whole stream
	Above   *float64       `yaml:"above"`
	Below   *float64       `yaml:"below"`
	Silent  widetable.Span `yaml:"silent"`
}

// Window is a length of time, or the business day so far.
type Window struct {
	span  widetable.Span
	today bool
}

// UnmarshalText reads a length of time, or "today".
func (w *Window) UnmarshalText(text []byte) error {
	if w.today = string(text) == "today"; w.today {
		return nil
	}
	if err := w.span.UnmarshalText(text); err != nil {
		return fmt.Errorf("%w, nor today", err)
	}
	return nil
}

// start returns where the window that ends at now begins.
func (w Window) start(now time.Time, zone *time.Location) time.Time {
	if w.today {
		return tags.DateOf(now.In(zone)).Start(zone)
	}
	return now.Add(-time.Duration(w.span))
}

// DeclareFeatures adds the live tags that the streams' features keep to a
// table's settings, which may describe them further.
func DeclareFeatures(streams []Config, table *widetable.Config) {
	for _, stream := range streams {
		for name, feature := range stream.Features {
			if table.Tags == nil {
				table.Tags = map[string]widetable.TagConfig{}
			}
			name, tag := settingsOf(table.Tags, name)
			if tag.Live = true; tag.Type == "" {
				tag.Type = functions[feature.Fn].result
			}
			if tag.Default == "" && (widetable.Feature{Fn: feature.Fn}).StartsAtZero() {
				tag.Default = "0"
			}
			table.Tags[name] = tag
		}
	}
}

// settingsOf finds a column's settings, and the spelling that they are under.
func settingsOf(all map[string]widetable.TagConfig, column string) (string, widetable.TagConfig) {
	for name, settings := range all {
		if sameName(name, column) {
			return name, settings
		}
	}
	return column, widetable.TagConfig{}
}

func sameName(a, b string) bool { return tags.Key(a) == tags.Key(b) }
