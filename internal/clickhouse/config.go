package clickhouse

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/trust"
)

// Config says how to reach ClickHouse. With no addresses assort runs its own.
type Config struct {
	// Addresses are native-protocol ports. Queries go to the first that answers.
	Addresses []string `yaml:"addresses"`
	// Cluster names an entry of the servers' remote_servers, to spread day tables over.
	Cluster  string `yaml:"cluster"`
	Database string `yaml:"database"` // default "assort"
	User     string `yaml:"user"`     // default "default"
	Password string `yaml:"password"`
	TLS      bool   `yaml:"tls"`
	CAFile   string `yaml:"ca_file"` // implies TLS

	// Clusters takes the place of Addresses where several hold the same builds.
	Clusters []ClusterConfig `yaml:"clusters"`
	name     string          // of the one of those that this describes

	// StoragePolicy names an entry of the servers' storage_configuration, for the tables that assort makes.
	StoragePolicy string `yaml:"storage_policy"`
	// ShardsAtOnce is how many shards merge and load at a time; a quarter of them by default.
	ShardsAtOnce int `yaml:"shards_at_once"`
	// Writers is how many threads of a server write a day table; 2 by default.
	Writers int `yaml:"writers"`

	// DiscardColumns names columns, as table.column, whose values may be given up to mend a table.
	DiscardColumns []string `yaml:"discard_columns"`

	// Gate, if set, is asked just before each statement that may change something, and can refuse it.
	Gate func(context.Context) error `yaml:"-"`

	// Folder is where the embedded server keeps its files, and is empty for any other.
	Folder string `yaml:"-"`

	// SharesFiles says that the server can read this machine's files, so that
	// they need not be sent to it.
	SharesFiles bool `yaml:"shares_files"`
}

// WithDefaults fills in what is left out.
func (c Config) WithDefaults() Config {
	c.Database, c.User = cmp.Or(c.Database, "assort"), cmp.Or(c.User, "default")
	return c
}

// Validate reports every fault in the settings.
func (c Config) Validate() error {
	faults := c.clusterFaults()
	if c.StoragePolicy != "" && c.Embedded() {
		faults = append(faults, fault.Setting("storage_policy", "the embedded ClickHouse has none; give the `addresses` of a server that does"))
	}
	if c.ShardsAtOnce < 0 {
		faults = append(faults, fault.Setting("shards_at_once", "must be 1 or more; leave it out for a quarter of the shards"))
	}
	if c.Writers < 0 {
		faults = append(faults, fault.Setting("writers", "must be 1 or more"))
	}
	for _, column := range c.DiscardColumns {
		if !strings.Contains(column, ".") {
			faults = append(faults, fault.Setting("discard_columns", "%q is not table.column; `assort doctor` gives the names", column))
		}
	}
	return errors.Join(faults...)
}

// ShardsAtOnce returns how many of so many shards may load at a time.
func (db *DB) ShardsAtOnce(shards int) int { return cmp.Or(db.config.ShardsAtOnce, (shards+3)/4) }

// Writers returns how many threads of a server may write a table.
func (db *DB) Writers() int { return cmp.Or(db.config.Writers, 2) }

func (c Config) tlsConfig() (*tls.Config, error) {
	if !c.TLS && c.CAFile == "" {
		return nil, nil
	}
	return trust.Config(c.CAFile)
}

// MayDiscard reports whether the config gives up a column's values.
func (db *DB) MayDiscard(table, column string) bool {
	return slices.Contains(db.config.DiscardColumns, table+"."+column)
}

func (c Config) pass(ctx context.Context) error {
	if c.Gate == nil {
		return nil
	}
	return c.Gate(ctx)
}
