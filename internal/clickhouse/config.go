package clickhouse

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/trust"
)

// Config says how to reach ClickHouse. With no addresses assort runs its own.
type Config struct {
	// Addresses are native-protocol ports. Builds are directed from the first;
	// queries go to the first that answers.
	Addresses []string `yaml:"addresses"`
	// Cluster names an entry of the servers' remote_servers, to spread day tables over.
	Cluster  string `yaml:"cluster"`
	Database string `yaml:"database"` // default "assort"
	User     string `yaml:"user"`     // default "default"
	Password string `yaml:"password"`
	TLS      bool   `yaml:"tls"`
	CAFile   string `yaml:"ca_file"` // implies TLS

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
	var faults []error
	for _, address := range c.Addresses {
		if _, _, err := net.SplitHostPort(address); err != nil {
			faults = append(faults, fault.Setting("addresses", "each must be the host:port of the native protocol, such as 127.0.0.1:9000"))
		}
	}
	if len(c.Addresses) > 1 && c.Cluster == "" {
		faults = append(faults, fault.Setting("addresses", "several servers need `cluster`: the name under which their remote_servers lists them"))
	}
	return errors.Join(faults...)
}

func (c Config) tlsConfig() (*tls.Config, error) {
	if !c.TLS && c.CAFile == "" {
		return nil, nil
	}
	return trust.Config(c.CAFile)
}
