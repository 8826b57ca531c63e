package widetable

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule/formula"
	"github.com/assort-dev/assort/tags"
)

// spreader rewrites the config's tags so that what it says of `price` is said
// of price.east and price.west. Its maps are by tags.Key.
type spreader struct {
	configs map[string]TagConfig
	names   map[string]string
	values  map[string][]string // by stem
	plain   map[string]bool     // names that are tags as they stand
}

// spreadSettings applies the settings of a column of a `per` source to each of
// its tags, and makes a formula over such columns once for each value.
func (b *build) spreadSettings(parts []*part) error {
	s := spreader{byKey(b.Config.Tags), map[string]string{}, map[string][]string{}, map[string]bool{}}
	for name := range b.Config.Tags {
		s.names[tags.Key(name)] = name
	}
	for i, source := range b.Config.allSources() {
		for _, piece := range parts[i].pieces() {
			for _, c := range piece.columns {
				if c.stem == "" {
					s.plain[tags.Key(c.Name)] = true
				} else if err := b.spreadColumn(s, source, c); err != nil {
					return err
				}
			}
		}
	}
	formulas, err := orderFormulas(b.Config.Tags)
	if err != nil {
		return err
	}
	for _, name := range formulas {
		s.spreadFormula(tags.Clean(name))
	}
	b.Config.Tags = map[string]TagConfig{}
	for key, config := range s.configs {
		if s.values[key] == nil || s.plain[key] {
			b.Config.Tags[s.names[key]] = config
		}
	}
	return nil
}

func (b *build) spreadColumn(s spreader, source Source, c *column) error {
	stem, own := tags.Key(c.stem), s.configs[tags.Key(c.Name)]
	shared := s.configs[stem]
	if shared.Formula != "" { // that is another tag's
		shared = TagConfig{}
	}
	if !source.hasFeatures() {
		shared = shared.describedBy(byKey(source.Columns)[stem])
		if own.Type != "" && !c.convert(own.Type, "", b.Zone) {
			return fault.Invalid("tag %s cannot be made %s, as column %s is read as %s for every %s; give the type to %[3]s", c.Name, own.Type, c.stem, c.Type, source.Per)
		}
	} else if byKey(source.Features)[stem].StartsAtZero() {
		own.Default = "0"
	}
	s.set(c.stem, strings.TrimPrefix(c.Name, c.stem+"."), own, shared)
	return nil
}

func (s spreader) set(stem, value string, own, shared TagConfig) {
	if shared.Label != "" {
		shared.Label += " (" + value + ")"
	}
	own.Type = cmp.Or(own.Type, shared.Type)
	key := tags.Key(stem + "." + value)
	s.configs[key], s.names[key] = own.describedBy(shared), stem+"."+value
	s.values[tags.Key(stem)] = append(s.values[tags.Key(stem)], value)
}

func (s spreader) spreadFormula(name string) {
	shared := s.configs[tags.Key(name)]
	spread := func(input string) bool { return s.values[tags.Key(input)] != nil && !s.plain[tags.Key(input)] }
	inputs := slices.DeleteFunc(formulaInputs(shared.Formula), func(input string) bool { return !spread(input) })
	if len(inputs) == 0 || s.values[tags.Key(name)] != nil {
		s.plain[tags.Key(name)] = true
		return
	}
	having, spelt := map[string]int{}, map[string]string{}
	for _, input := range inputs {
		for _, value := range s.values[tags.Key(input)] {
			having[tags.Key(value)]++
			spelt[tags.Key(value)] = value
		}
	}
	for _, key := range slices.Sorted(maps.Keys(having)) {
		if value := spelt[key]; having[key] == len(inputs) {
			own := s.configs[tags.Key(name+"."+value)]
			own.Formula = cmp.Or(own.Formula, formula.Rename(shared.Formula, func(input string) string {
				if spread(input) {
					return input + "." + value
				}
				return input
			}))
			s.set(name, value, own, shared)
		}
	}
}
