package config

import (
	_ "embed"
	"encoding"
	"reflect"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/assort-dev/assort/ingest"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

// meaningsText has a line for each key: the end of its path, and what it means.
//
//go:embed meanings.txt
var meaningsText string

// meanings is keyed by as much of a path's end as tells it from others.
type meanings map[string]string

// Schema describes the file to an editor. It knows every key and the shape of
// its value; Load alone judges what the values say.
func Schema() *jsonschema.Schema {
	m := meanings{}
	for line := range strings.Lines(meaningsText) {
		if path, meaning, ok := strings.Cut(line, " "); ok {
			m[path] = strings.TrimSpace(meaning)
		}
	}
	root := m.schemaOf(reflect.TypeFor[Config](), "")
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", "assort.yaml"
	return root
}

func (m meanings) of(path string) string {
	for path != "" && m[path] == "" {
		_, path, _ = strings.Cut(path, ".")
	}
	return m[path]
}

// schemaOf follows decode. Any value may be left empty, or come from the environment.
func (m meanings) schemaOf(t reflect.Type, path string) *jsonschema.Schema {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	scalar := func() *jsonschema.Schema { return typed("string", "number", "boolean") }
	orVariable := func(kind string) *jsonschema.Schema {
		s := typed(kind, "string")
		s.Pattern = `\$\{\w+\}`
		return s
	}
	switch {
	case t == reflect.TypeFor[tags.Type]():
		s := typed("string")
		s.Examples = []any{tags.Bool, tags.Int, tags.Decimal, tags.Float, tags.String, tags.Day, tags.Time, tags.List}
		return s
	case t == reflect.TypeFor[ingest.Checks]():
		return m.schemaOf(reflect.TypeFor[map[string]string](), path)
	case t == reflect.TypeFor[search.Tags](), t == reflect.TypeFor[widetable.Literal]():
		return m.schemaOf(reflect.TypeFor[[]string](), path)
	case t.Kind() == reflect.String, t == reflect.TypeFor[time.Duration](), reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return scalar()
	}
	switch t.Kind() {
	case reflect.Struct:
		s, fields := typed("object"), map[string]reflect.Value{}
		s.Properties, s.AdditionalProperties = map[string]*jsonschema.Schema{}, &jsonschema.Schema{Not: &jsonschema.Schema{}}
		collectFields(reflect.New(t).Elem(), fields)
		for name, field := range fields {
			s.Properties[name] = m.schemaOf(field.Type(), join(path, name))
			s.Properties[name].Description = m.of(join(path, name))
		}
		return s
	case reflect.Map:
		s := typed("object")
		s.AdditionalProperties = m.schemaOf(t.Elem(), path)
		return s
	case reflect.Slice:
		s := typed("array")
		if s.Items = m.schemaOf(t.Elem(), path); t.Elem().Kind() == reflect.String {
			s.Types = append(s.Types, "string", "number", "boolean")
		}
		return s
	case reflect.Bool:
		return orVariable("boolean")
	case reflect.Float32, reflect.Float64:
		return orVariable("number")
	}
	return orVariable("integer")
}

func typed(types ...string) *jsonschema.Schema {
	return &jsonschema.Schema{Types: append(types, "null")}
}
