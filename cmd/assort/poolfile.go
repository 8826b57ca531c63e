package main

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/config"
	"github.com/assort-dev/assort/pool"
)

// draft is the body of a pool's edit. The API, not the command, knows and checks its fields.
type draft map[string]any

// editable drops what an answer about a pool has besides its definition. If
// that is the named pool, the edit stands on the version that was shown.
func (d draft) editable(name string) draft {
	if version, shown := d["version"]; shown && d["name"] == name {
		d["base"] = version
	}
	if _, shown := d["saved"]; shown {
		delete(d, "note") // it is about that version
	}
	taken := fieldsOf(reflect.TypeFor[pool.Draft]())
	for _, field := range fieldsOf(reflect.TypeFor[pool.Pool]()) {
		if !slices.Contains(taken, field) {
			delete(d, field)
		}
	}
	return d
}

// fieldsOf returns a struct's JSON names.
func fieldsOf(t reflect.Type) (names []string) {
	for field := range t.Fields() {
		if field.Anonymous {
			names = append(names, fieldsOf(field.Type)...)
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}

// parseDraft reads YAML, and so JSON.
func parseDraft(text []byte) (draft, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		line, problem := config.ExplainSyntax(text, err)
		return nil, fmt.Errorf("line %d: %s", max(line, 1), problem)
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("expected the fields of a pool, such as `rule: price < 20`")
	}
	keepText(&document)
	var read map[string]any
	err := document.Decode(&read)
	return read, err
}

// numericFields hold numbers or flags, or maps of numbers. Everywhere else 007 and 1.50 are text.
var numericFields = []string{"limit", "max", "max_keys", "max_tries", "required", "frozen", "overrides", "base", "version", "score"}

// timeFields may have the spaces that YAML allows in a time, and the API does not.
var (
	timeFields = []string{"starts", "ends", "deadline"}
	spacedTime = regexp.MustCompile(`^(\d{4}-\d\d-\d\d) ([\d:.]+) ?(\S*)$`)
)

// keepText marks as text each scalar under node that is no null and in no numeric field, and closes up times.
func keepText(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" && node.Tag != "!!merge" {
		node.Tag = "!!str"
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && slices.Contains(timeFields, node.Content[i-1].Value) {
			child.Value = spacedTime.ReplaceAllString(child.Value, "${1}T${2}${3}")
		}
		if node.Kind != yaml.MappingNode || i%2 == 0 || !slices.Contains(numericFields, node.Content[i-1].Value) {
			keepText(child)
			continue
		}
		for name := range slices.Chunk(child.Content, 2) { // the values that a cap overrides
			keepText(name[0])
		}
	}
}
