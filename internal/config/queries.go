package config

import (
	"errors"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/lanes"
	"github.com/assort-dev/assort/selection/answers"
	"github.com/assort-dev/assort/selection/columns"
)

// Cache is the `cache` section.
type Cache struct {
	columns.Config       `yaml:",inline"`
	answers.SharedConfig `yaml:",inline"`
}

// Validate reports every fault in the settings.
func (c Cache) Validate() error { return errors.Join(c.Config.Validate(), c.SharedConfig.Validate()) }

// Queries is the `queries` section.
type Queries struct {
	lanes.Config `yaml:",inline"`
	Memory       columns.Bytes `yaml:"memory"` // of one query, on each ClickHouse server
}

// Validate reports every fault in the settings.
func (q Queries) Validate() error {
	if q.Memory < 32_000_000 {
		return errors.Join(q.Config.Validate(), fault.Setting("memory", "needs a size of 32MB or more, such as 2GiB"))
	}
	return q.Config.Validate()
}
