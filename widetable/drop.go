package widetable

import (
	"maps"
	"slices"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// dropList is an input's `drop`. A column that it covers is not read at all or,
// if a setting uses it, is read and hidden: it never becomes a tag.
type dropList struct {
	met    map[string]bool // by each name in the list: whether a column has answered to it
	needed map[string]bool
}

func newDropList(input Input, used []string) dropList {
	d := dropList{met: map[string]bool{}, needed: map[string]bool{}}
	for _, name := range input.Drop {
		d.met[tags.Key(name)] = false
	}
	for _, name := range slices.Concat(used, input.usedColumns()) {
		d.needed[tags.Key(name)] = true
	}
	for name, config := range input.Columns {
		if config.Formula != "" { // settings that name it mean the formula
			delete(d.needed, tags.Key(name))
		}
	}
	return d
}

// covers reports whether the list names a column, or an object that it is nested in.
func (d dropList) covers(name string) (covered bool) {
	for _, key := range append(nestedIn(name), tags.Key(name)) {
		if _, listed := d.met[key]; listed {
			d.met[key], covered = true, true
		}
	}
	return covered
}

// nestedIn returns the keys of the objects around a dotted name.
func nestedIn(name string) (parents []string) {
	key := tags.Key(name)
	for i := range len(key) {
		if key[i] == '.' {
			parents = append(parents, key[:i])
		}
	}
	return parents
}

// skips reports whether a column need not be read.
func (d dropList) skips(name string) bool { return d.covers(name) && !d.needed[tags.Key(name)] }

// unmet returns the names that no column has answered to.
func (d dropList) unmet() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.met)), func(name string) bool { return d.met[name] })
}

// usedColumns returns the columns that an input's own settings name.
func (in Input) usedColumns() []string {
	names := append(ruleInputs(in.Where), in.Key)
	for _, config := range in.Columns {
		names = append(names, formulaInputs(config.Formula)...)
	}
	return names
}

// usedColumns returns the columns, its own or its lookups', that a source's settings name.
func (s Source) usedColumns() []string {
	names := append(s.Input.usedColumns(), s.Time, s.Per)
	for _, lookup := range s.Lookup {
		names = append(names, lookup.Key)
	}
	for _, feature := range s.Features {
		names = append(names, feature.inputs()...)
	}
	return names
}

func ruleInputs(text string) (names []string) {
	for _, test := range ruleTests(text) {
		names = append(names, test.Tag)
	}
	return names
}

// ruleTests returns the conditions of a rule that Config.Validate has passed.
func ruleTests(text string) (tests []*rule.Test) {
	parsed, err := rule.Parse(text)
	if err != nil {
		return nil
	}
	for nodes := []rule.Node{parsed.Root}; len(nodes) > 0; nodes = nodes[1:] {
		switch node := nodes[0].(type) {
		case *rule.Junction:
			nodes = append(nodes, node.Nodes...)
		case *rule.Negation:
			nodes = append(nodes, node.Node)
		case *rule.Brackets:
			nodes = append(nodes, node.Node)
		case *rule.Test:
			tests = append(tests, node)
		}
	}
	return tests
}
