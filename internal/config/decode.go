package config

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/suggest"
)

const (
	nullTag  = "!!null"
	mergeTag = "!!merge"
	// mostNodes stops aliases that multiply without end.
	mostNodes = 200_000
)

// decode fills target from node. Unlike yaml's own decoder it goes on after any
// fault, knows the keys that it could have taken, and never quotes a value.
func (d *document) decode(node *yaml.Node, target reflect.Value, path string) {
	if node = d.visit(node); node == nil {
		return
	}
	d.nodes[path] = node
	if d.unset[node] {
		d.broken = append(d.broken, path)
		return
	}
	if node.ShortTag() == nullTag {
		return
	}
	for target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch custom := target.Addr().Interface().(type) {
	case yaml.Unmarshaler:
		d.refuseIf(path, custom.UnmarshalYAML(node))
		return
	case interface{ UnmarshalYAML(func(any) error) error }:
		d.refuseIf(path, node.Decode(custom))
		return
	case encoding.TextUnmarshaler:
		if d.isScalar(node, path) {
			d.refuseIf(path, custom.UnmarshalText([]byte(node.Value)))
		}
		return
	}
	switch target.Kind() {
	case reflect.Struct:
		d.decodeStruct(node, target, path)
	case reflect.Map:
		target.Set(reflect.MakeMap(target.Type()))
		for _, entry := range d.entries(node, path) {
			value := reflect.New(target.Type().Elem()).Elem()
			d.decode(entry.value, value, join(path, entry.key.Value))
			target.SetMapIndex(reflect.ValueOf(entry.key.Value).Convert(target.Type().Key()), value)
		}
	case reflect.Slice:
		d.decodeList(node, target, path)
	default:
		d.decodeScalar(node, target, path)
	}
}

// visit follows an alias. It returns nil once the file has grown too large.
func (d *document) visit(node *yaml.Node) *yaml.Node {
	if d.visited++; d.visited > mostNodes {
		d.refuse("", fmt.Sprintf("the file has more than %d settings once its aliases are followed", mostNodes))
		return nil
	}
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (d *document) refuseIf(path string, err error) {
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		d.refuse(path, syntaxLine.ReplaceAllString(mismatch.Errors[0], ""))
	} else if err != nil {
		d.refuse(path, syntaxLine.ReplaceAllString(err.Error(), ""))
	}
}

func (d *document) decodeStruct(node *yaml.Node, target reflect.Value, path string) {
	fields := map[string]reflect.Value{}
	collectFields(target, fields)
	known := slices.Sorted(maps.Keys(fields))
	for _, entry := range d.entries(node, path) {
		name, at := entry.key.Value, join(path, entry.key.Value)
		if field, ok := fields[name]; ok {
			d.decode(entry.value, field, at)
			continue
		}
		hint := suggest.Hint(name, known)
		meant := suggest.Nearest(name, known)
		if before, _, glued := strings.Cut(name, ":"); glued { // what follows may be a password
			name, meant, hint = before+":…", before, "; put a space after the colon"
		} else if hint == "" {
			hint = "; the keys here are " + strings.Join(known, ", ")
		}
		if meant != "" {
			d.broken = append(d.broken, join(path, meant))
		}
		if path != "" {
			hint = " in " + path + hint
		}
		d.faults.add(entry.key.Line, "unknown key %q%s", name, hint)
	}
}

func collectFields(target reflect.Value, fields map[string]reflect.Value) {
	for field, value := range target.Fields() {
		switch name, option, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case option == "inline":
			collectFields(value, fields)
		case name != "" && name != "-":
			fields[name] = value
		}
	}
}

type entry struct{ key, value *yaml.Node }

// entries lists a mapping's own entries, and then those that `<<` adds.
func (d *document) entries(node *yaml.Node, path string) []entry {
	var all []entry
	seen := map[string]int{}
	for queue := []*yaml.Node{node}; len(queue) > 0; queue = queue[1:] {
		mapping := d.visit(queue[0])
		if mapping == nil {
			return nil
		}
		if mapping.Kind != yaml.MappingNode {
			d.refuse(path, "needs settings of the form `name: value`")
			return nil
		}
		for pair := range slices.Chunk(mapping.Content, 2) {
			key, value := pair[0], pair[1]
			first, repeated := seen[key.Value]
			switch {
			case key.ShortTag() == mergeTag && value.Kind == yaml.SequenceNode:
				queue = append(queue, value.Content...)
			case key.ShortTag() == mergeTag:
				queue = append(queue, value)
			case !repeated:
				seen[key.Value], d.lines[join(path, key.Value)] = key.Line, key.Line
				all = append(all, entry{key, value})
			case mapping == node:
				d.faults.add(key.Line, "%s is set twice; the first is on line %d", join(path, key.Value), first)
			}
		}
	}
	return all
}

func (d *document) decodeList(node *yaml.Node, target reflect.Value, path string) {
	items := node.Content
	if node.Kind == yaml.ScalarNode && target.Type().Elem().Kind() == reflect.String {
		items = []*yaml.Node{node}
	} else if node.Kind != yaml.SequenceNode {
		d.refuse(path, "needs a list; start each item with `- `")
		return
	}
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		at := join(path, strconv.Itoa(i))
		d.lines[at] = item.Line
		d.decode(item, target.Index(i), at)
	}
}

func (d *document) decodeScalar(node *yaml.Node, target reflect.Value, path string) {
	if !d.isScalar(node, path) {
		return
	}
	if target.Kind() == reflect.String {
		target.SetString(node.Value)
		return
	}
	// Without its tag and quotes, a value from the environment is read for what it is.
	bare := yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}
	err := bare.Decode(target.Addr().Interface())
	whole := target.CanInt() || target.CanUint()
	switch {
	case err == nil && (!whole || bare.ShortTag() != "!!float"):
	case target.Kind() == reflect.Bool:
		d.refuse(path, "needs true or false")
	case target.Type() == reflect.TypeFor[time.Duration]():
		d.refuse(path, "needs a length of time, such as 90s, 30m or 6h")
	case whole:
		d.refuse(path, "needs a whole number")
	default:
		d.refuse(path, "needs a number")
	}
}

func (d *document) isScalar(node *yaml.Node, path string) bool {
	if node.Kind != yaml.ScalarNode {
		d.refuse(path, "needs a single value; put quotes around one that starts with a brace or a bracket")
	}
	return node.Kind == yaml.ScalarNode
}
