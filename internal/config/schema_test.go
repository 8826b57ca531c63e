package config

import (
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

func TestTheSchemaExplainsEveryKey(t *testing.T) {
	var walk func(s *jsonschema.Schema, path string)
	walk = func(s *jsonschema.Schema, path string) {
		if s == nil {
			return
		}
		for name, property := range s.Properties {
			if property.Description == "" {
				t.Errorf("meanings.txt lacks %s", join(path, name))
			}
			walk(property, join(path, name))
		}
		walk(s.Items, path)
		walk(s.AdditionalProperties, path)
	}
	walk(Schema(), "")
}

func TestTheSchemaTakesWhatLoadTakes(t *testing.T) {
	schema, err := Schema().Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{
		"products: {path: p.csv, key: sku, category: department}":                    true,
		"products: {path: p.csv, key: 2026, category: [department, aisle]}":          true,
		"tags: {colours: {type: list, default: [red]}, size: {default: 3}, spare: }": true,
		"search: {enabled: '${SEARCH}', index: all}":                                 true,
		"streams: [{name: meters, checks: {sane: litres >= 0}, keep: 30d}]":          true,
		"cache: {size: 0}":                   true,
		"products: {catgory: department}":    false,
		"search: {enabled: maybe}":           false,
		"queries: {light: 1.5}":              false,
		"sources: {name: stock}":             false,
		"tags: {price: {formula: [1, 2]}}":   false,
		"sources: [{features: {n: count }}]": false,
	} {
		var settings map[string]any
		if err := yaml.Unmarshal([]byte(text), &settings); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(settings); (err == nil) != valid {
			t.Errorf("%s: valid is %v, but got %v", text, valid, err)
		}
	}
}
