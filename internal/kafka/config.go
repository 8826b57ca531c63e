package kafka

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/trust"
)

// Config says which topic to read, and how to reach it. The zero value is no topic.
type Config struct {
	Brokers []string `yaml:"brokers"`
	Topic   string   `yaml:"topic"`
	Group   string   `yaml:"group"` // default: one of the data folder's own
	Start   string   `yaml:"start"` // where a new group begins: earliest (the default) or latest

	TLS      bool   `yaml:"tls"`
	CAFile   string `yaml:"ca_file"`   // implies TLS
	CertFile string `yaml:"cert_file"` // the client's own certificate; implies TLS
	KeyFile  string `yaml:"key_file"`

	SASL     string `yaml:"sasl"` // plain, scram-sha-256 or scram-sha-512
	User     string `yaml:"user"`
	Password string `yaml:"password"`
}

// On reports whether there is a topic to read.
func (c Config) On() bool { return c.Topic != "" }

// Files returns the settings that name files, for the caller to resolve.
func (c *Config) Files() []*string { return []*string{&c.CAFile, &c.CertFile, &c.KeyFile} }

// Validate reports every fault in the settings.
func (c Config) Validate() error {
	var faults []error
	check := func(wrong bool, setting, problem string) {
		if wrong {
			faults = append(faults, fault.Setting(setting, "%s", problem))
		}
	}
	check(c.On() && len(c.Brokers) == 0, "topic", "it needs `brokers`, such as [\"127.0.0.1:9092\"]")
	check(!c.On() && len(c.Brokers) > 0, "brokers", "they need a `topic` to read")
	for _, broker := range c.Brokers {
		_, _, err := net.SplitHostPort(broker)
		check(err != nil, "brokers", "each must be a host:port, such as 127.0.0.1:9092")
	}
	check(c.Start != "" && c.Start != "earliest" && c.Start != "latest", "start", "use earliest or latest")
	check((c.CertFile == "") != (c.KeyFile == ""), "cert_file", "cert_file and key_file go together")
	check(c.SASL != "" && c.mechanism() == nil, "sasl", "use plain, scram-sha-256 or scram-sha-512")
	check(c.SASL != "" && c.User == "", "sasl", "it needs a `user` and a `password`")
	check(c.SASL == "" && c.User != "", "user", "it needs `sasl`: plain, scram-sha-256 or scram-sha-512")
	return errors.Join(faults...)
}

func (c Config) mechanism() sasl.Mechanism {
	switch auth := (scram.Auth{User: c.User, Pass: c.Password}); c.SASL {
	case "plain":
		return plain.Auth{User: c.User, Pass: c.Password}.AsMechanism()
	case "scram-sha-256":
		return auth.AsSha256Mechanism()
	case "scram-sha-512":
		return auth.AsSha512Mechanism()
	}
	return nil
}

func (c Config) options() ([]kgo.Opt, error) {
	start := kgo.NewOffset().AtStart()
	if c.Start == "latest" {
		start = kgo.NewOffset().AtEnd()
	}
	options, err := c.connection()
	return append(options,
		kgo.ConsumeTopics(c.Topic), kgo.ConsumerGroup(c.Group), kgo.ConsumeStartOffset(start),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()), // past retention, whatever is left is still wanted
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
	), err
}

func (c Config) connection() ([]kgo.Opt, error) {
	options := []kgo.Opt{kgo.SeedBrokers(c.Brokers...), kgo.ClientID("assort")}
	if mechanism := c.mechanism(); mechanism != nil {
		options = append(options, kgo.SASL(mechanism))
	}
	if !c.TLS && cmp.Or(c.CAFile, c.CertFile) == "" {
		return options, nil
	}
	secure, err := trust.Config(c.CAFile)
	if err != nil {
		return nil, err
	}
	if c.CertFile != "" {
		own, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("read cert_file and key_file: %w", err)
		}
		secure.Certificates = []tls.Certificate{own}
	}
	return append(options, kgo.DialTLSConfig(secure)), nil
}
