package columns

import (
	"errors"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/assort-dev/assort/internal/fault"
)

// Config bounds the cache.
type Config struct {
	Size Bytes `yaml:"size"` // 0 for no cache
}

// DefaultConfig holds a million products by 490 tags in a server of under 1 GB.
func DefaultConfig() Config { return Config{Size: 768_000_000} }

// Validate reports a fault in the settings.
func (c Config) Validate() error {
	if c.Size < 0 {
		return fault.Setting("size", sizeHint)
	}
	return nil
}

const sizeHint = "needs a size such as 512MB or 2GB, or 0"

// Bytes is an amount of memory, written as 512MB or 2GiB.
type Bytes int64

// UnmarshalText reads an amount with its unit.
func (b *Bytes) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size > math.MaxInt64 {
		return errors.New(sizeHint)
	}
	*b = Bytes(size)
	return nil
}
