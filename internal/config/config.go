// Package config reads assort.yaml into the settings of each package, and
// reports everything that is wrong with it at once, by line.
//
// What a setting means, its default and its checks belong to the package that
// uses it.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"
	_ "time/tzdata" // so that zones work where the system has none

	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/ingest"
	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/fleet"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/lanes"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/nightly"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns"
	"github.com/assort-dev/assort/widetable"
)

// Config is all of assort's settings.
type Config struct {
	Timezone   Zone              `yaml:"timezone"`
	Table      widetable.Config  `yaml:",inline"`
	Streams    []ingest.Config   `yaml:"streams"`
	Require    string            `yaml:"require"` // a rule that binds the members of pools
	Pools      pool.Config       `yaml:"pools"`
	Nightly    nightly.Config    `yaml:",inline"`
	Metadata   meta.Config       `yaml:"metadata"`
	ClickHouse clickhouse.Config `yaml:"clickhouse"`
	Throttle   headroom.Config   `yaml:"throttle"`
	Search     search.Config     `yaml:"search"`
	Cache      Cache             `yaml:"cache"`
	Queries    Queries           `yaml:"queries"`
	Live       live.Config       `yaml:"live"`
	Rollups    rollup.Config     `yaml:"rollups"`
	Access     people.Config     `yaml:"access"`
	Servers    fleet.Config      `yaml:"servers"`

	// Base is the file's folder, which its paths are relative to.
	Base string `yaml:"-"`
	// Digests stand for the sections that several servers must agree on. It is nil on SQLite.
	Digests meta.Digests `yaml:"-"`
}

// Zone is a time zone, written by its IANA name.
type Zone struct{ *time.Location }

// UnmarshalText loads the zone. "Local" would make a day depend on the machine.
func (z *Zone) UnmarshalText(name []byte) error {
	zone, err := time.LoadLocation(string(name))
	if err != nil || zone == time.Local {
		return fmt.Errorf("%q is not a time zone; use a name such as UTC, Europe/Madrid or Asia/Shanghai", name)
	}
	z.Location = zone
	return nil
}

// Load reads and checks a file. If its contents are at fault, the error is a *Faults.
func Load(path string) (*Config, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Invalid("there is no %s; write one with `assort init FILE...`, name yours with --config, or try `assort demo`", path)
	}
	if err != nil {
		return nil, fmt.Errorf("read the config: %w", err)
	}
	config := &Config{Timezone: Zone{time.UTC}, Cache: Cache{Config: columns.DefaultConfig()}, Queries: Queries{lanes.DefaultConfig(), selection.MaxMemory}, Rollups: rollup.DefaultConfig(), Throttle: headroom.DefaultConfig()}
	if config.Base, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return nil, err
	}
	d := &document{
		faults: Faults{File: path},
		nodes:  map[string]*yaml.Node{}, lines: map[string]int{},
		written: map[*yaml.Node]string{}, unset: map[*yaml.Node]bool{},
	}
	if root := d.parse(text); root != nil {
		d.decode(root, reflect.ValueOf(config).Elem(), "")
		d.checkAddresses()
		if d.check(config); config.Metadata.URL != "" && len(d.faults.List) == 0 {
			config.Digests = digests(root)
		}
	}
	if len(d.faults.List) > 0 {
		slices.SortStableFunc(d.faults.List, func(a, b Fault) int { return a.Line - b.Line })
		return nil, &d.faults
	}
	files := append([]*string{&config.ClickHouse.CAFile, &config.Search.CAFile, &config.Access.OIDC.CAFile}, config.Live.Kafka.Files()...)
	for i := range config.Streams {
		files = append(files, config.Streams[i].Kafka.Files()...)
	}
	for _, file := range files {
		if *file != "" && !filepath.IsAbs(*file) {
			*file = filepath.Join(config.Base, *file)
		}
	}
	return config, nil
}

// HasProducts reports whether there is anything to build. Streams can be used alone.
func (c *Config) HasProducts() bool {
	return len(c.Streams) == 0 || !reflect.ValueOf(c.Table.Products).IsZero() || len(c.Table.Sources) > 0
}

// check lets each package judge its own settings.
func (d *document) check(config *Config) {
	if config.HasProducts() {
		d.reportAll("", config.Table.Validate())
	}
	d.reportAll("", ingest.Validate(config.Streams, config.Table))
	ingest.DeclareFeatures(config.Streams, &config.Table)
	d.reportAll("", config.Nightly.Validate())
	d.reportAll("metadata", config.Metadata.Validate())
	d.reportAll("clickhouse", config.ClickHouse.Validate())
	d.reportAll("throttle", config.Throttle.Validate())
	d.reportAll("search", config.Search.Validate())
	d.reportAll("cache", config.Cache.Validate())
	d.reportAll("queries", config.Queries.Validate())
	d.reportAll("access", config.Access.Validate())
	d.reportAll("access.oidc", config.Access.OIDC.Validate())
	d.reportAll("live", config.Live.Validate())
	d.reportAll("live.kafka", config.Live.Kafka.Validate())
	d.reportAll("servers", config.Servers.Validate())
	d.reportAll("pools", config.Pools.Validate())
	d.reportAll("rollups", config.Rollups.Validate(config.Table.Sources))
	if err := pool.CheckRequire(config.Require); err != nil {
		d.report("require", err.Error())
	}
}

func (d *document) reportAll(section string, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && !slices.Contains(joined.Unwrap(), fault.ErrInvalid) {
		for _, one := range joined.Unwrap() {
			d.reportAll(section, one)
		}
	} else if setting, ok := errors.AsType[*fault.SettingError](err); ok {
		d.report(join(section, setting.Path), setting.Problem)
	} else if err != nil {
		d.report(section, err.Error())
	}
}
