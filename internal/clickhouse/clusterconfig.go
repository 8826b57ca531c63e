package clickhouse

import (
	"cmp"
	"fmt"
	"net"
	"regexp"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
)

// ClusterConfig is one of several clusters. What it leaves out is as in the Config.
type ClusterConfig struct {
	// Name is how builds, metrics and checks speak of it.
	Name          string   `yaml:"name"`
	Addresses     []string `yaml:"addresses"`
	Cluster       string   `yaml:"cluster"`
	User          string   `yaml:"user"`
	Password      string   `yaml:"password"`
	StoragePolicy string   `yaml:"storage_policy"`
}

var clusterName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)

// Embedded reports whether assort is to run its own ClickHouse.
func (c Config) Embedded() bool { return len(c.Addresses) == 0 && len(c.Clusters) == 0 }

// each returns the settings of every cluster, as if it were the only one.
func (c Config) each() []Config {
	if len(c.Clusters) == 0 {
		return []Config{c}
	}
	all := make([]Config, len(c.Clusters))
	for i, one := range c.Clusters {
		all[i] = c
		own := &all[i]
		own.Clusters, own.name, own.Addresses, own.Cluster = nil, one.Name, one.Addresses, cmp.Or(one.Cluster, c.Cluster)
		own.User, own.Password, own.StoragePolicy = cmp.Or(one.User, c.User), cmp.Or(one.Password, c.Password), cmp.Or(one.StoragePolicy, c.StoragePolicy)
	}
	return all
}

func (c Config) clusterFaults() (faults []error) {
	if len(c.Clusters) == 0 {
		return addressFaults("addresses", c)
	}
	if len(c.Addresses) > 0 {
		faults = append(faults, fault.Setting("addresses", "with `clusters`, each has its own; move these into one of them"))
	}
	var names, addresses []string
	for i, one := range c.each() {
		at := fmt.Sprintf("clusters.%d.", i)
		if !clusterName.MatchString(one.name) {
			faults = append(faults, fault.Setting(at+"name", "give up to 40 lower-case letters, digits, - and _, such as east"))
		} else if slices.Contains(names, one.name) {
			faults = append(faults, fault.Setting(at+"name", "another cluster has this name"))
		}
		if len(one.Addresses) == 0 {
			faults = append(faults, fault.Setting(at+"addresses", "give the host:port of at least one of its servers"))
		} else if slices.ContainsFunc(one.Addresses, func(address string) bool { return slices.Contains(addresses, address) }) {
			faults = append(faults, fault.Setting(at+"addresses", "a server can be in only one cluster"))
		}
		faults = append(faults, addressFaults(at+"addresses", one)...)
		names, addresses = append(names, one.name), append(addresses, one.Addresses...)
	}
	return faults
}

func addressFaults(key string, c Config) (faults []error) {
	for _, address := range c.Addresses {
		if _, _, err := net.SplitHostPort(address); err != nil {
			faults = append(faults, fault.Setting(key, "each must be the host:port of the native protocol, such as 127.0.0.1:9000"))
		}
	}
	if len(c.Addresses) > 1 && c.Cluster == "" {
		faults = append(faults, fault.Setting(key, "several servers need `cluster`: the name under which their remote_servers lists them"))
	}
	return faults
}
