package headroom

import (
	"errors"
	"time"

	"github.com/assort-dev/assort/internal/fault"
)

// Config says when work gives way. Limits are percentages, and 0 turns one off.
type Config struct {
	CPU    float64 `yaml:"cpu"`
	Memory float64 `yaml:"memory"`
	Load   float64 `yaml:"load"` // threads that are ready to run, per processor
	// Grace is how long a piece of work runs before it can be paused.
	Grace time.Duration `yaml:"grace"`
	// MaxPause bounds each pause, after which one more step is taken. 0 is no throttling.
	MaxPause time.Duration `yaml:"max_pause"`
}

// DefaultConfig returns the settings that hold where none are given.
func DefaultConfig() Config {
	return Config{CPU: 80, Memory: 70, Load: 60, Grace: 10 * time.Second, MaxPause: 5 * time.Minute}
}

// Validate reports every fault in the settings.
func (c Config) Validate() error {
	var faults []error
	for i, limit := range c.limits() {
		// A fraction such as 0.8 would keep everything paused.
		if fits := limit == 0 || limit >= 1 && (limit <= 100 || i == load); !fits {
			faults = append(faults, fault.Setting(resources[i], "is %v; use a percentage such as 80, or 0 for no limit", limit))
		}
	}
	if c.Grace < 0 {
		faults = append(faults, fault.Setting("grace", "is negative; use a time such as 10s"))
	}
	if c.MaxPause < 0 {
		faults = append(faults, fault.Setting("max_pause", "is negative; use a time such as 5m"))
	}
	return errors.Join(faults...)
}

func (c Config) limits() usage { return usage{cpu: c.CPU, memory: c.Memory, load: c.Load} }
