package live

import (
	"cmp"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/kafka"
	"github.com/assort-dev/assort/widetable"
)

// Config is the settings of live updates. The zero value is the defaults.
type Config struct {
	// MaxAhead is how far past this server's clock an update may be dated.
	MaxAhead widetable.Span `yaml:"max_ahead"`
	// MaxWaiting is the most keys that may have values and no product.
	MaxWaiting int          `yaml:"max_waiting"`
	Kafka      kafka.Config `yaml:"kafka"`
}

// Validate reports every fault in the settings, but for those of Kafka.
func (c Config) Validate() error {
	if c.MaxWaiting < 0 {
		return fault.Setting("max_waiting", "it is %d; use 1 or more", c.MaxWaiting)
	}
	return nil
}

func (c Config) withDefaults() Config {
	c.MaxAhead, c.MaxWaiting = cmp.Or(c.MaxAhead, widetable.Span(5*time.Minute)), cmp.Or(c.MaxWaiting, 1_000_000)
	return c
}
