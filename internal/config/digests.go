package config

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/meta"
)

// ownSections may differ between the servers of one store, as they change no answer.
var ownSections = []string{"metadata", "servers", "cache", "queries"}

// Digest stands for a value without holding it. It is just long enough to tell two configs apart.
func Digest(value any) string {
	return fmt.Sprintf("%.3x", sha256.Sum256(fmt.Appendf(nil, "%#v", value)))
}

// digests goes by the values, so comments, layout and the order of keys do not count.
func digests(root *yaml.Node) meta.Digests {
	var sections map[string]any
	_ = root.Decode(&sections) // what it cannot read is left out alike on every server
	all := meta.Digests{}
	for name, section := range sections {
		if section != nil && !slices.Contains(ownSections, name) {
			all[name] = Digest(section)
		}
	}
	return all
}

// DigestsAfter returns the digests of what is in force in a server that started with
// c, now that its file holds edited. Builds read some sections afresh.
func (c *Config) DigestsAfter(edited *Config) meta.Digests {
	reread := map[string]reflect.Value{"require": {}}
	collectFields(reflect.ValueOf(&edited.Table).Elem(), reread)
	all := maps.Clone(c.Digests)
	for name := range reread {
		if all[name] = edited.Digests[name]; all[name] == "" {
			delete(all, name)
		}
	}
	return all
}
