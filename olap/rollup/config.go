package rollup

import (
	"errors"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/selection/columns"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

// Config is the `rollups` section of assort.yaml.
type Config struct {
	// Sources has, by a source's name, the dimensions of each of its rollups. A
	// source that is not named gets those that pay, and one with an empty list none.
	Sources map[string][][]string `yaml:"sources"`
	// MinRows is the size below which a source gets no rollups unasked.
	MinRows uint64 `yaml:"min_rows"`
	// Mapped names the tags to keep in dictionaries, besides those of the category tree and of rollups.
	Mapped []string `yaml:"mapped"`
	// Memory bounds a server's copy of the rollups. With 0, ClickHouse answers from them.
	Memory columns.Bytes `yaml:"memory"`
}

// DefaultConfig returns the settings that hold unless the file says otherwise.
func DefaultConfig() Config {
	return Config{MinRows: 50_000, Mapped: []string{"brand"}, Memory: 512 << 20}
}

// Validate reports the names under `sources` that are of no source with features.
func (c Config) Validate(sources []widetable.Source) error {
	var stored []string
	for _, source := range sources {
		if len(source.Features) > 0 {
			stored = append(stored, source.Name)
		}
	}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(c.Sources)) {
		if !slices.ContainsFunc(stored, func(source string) bool { return tags.Key(source) == tags.Key(name) }) {
			faults = append(faults, fault.Setting("sources."+name, "only a source with `features` has rollups, and none has this name%s", suggest.Hint(name, stored)))
		}
	}
	return errors.Join(faults...)
}
