package fleet

import (
	"errors"
	"net"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
)

const defaultDrain = 5 * time.Second

// Config is how one server lives among others. The zero value is the defaults.
type Config struct {
	Listen    string         `yaml:"listen"`    // for the other servers; by default a free port beside the API's
	Advertise string         `yaml:"advertise"` // where they find that, if not where it listens
	Drain     *time.Duration `yaml:"drain"`     // how long it goes on answering after a signal to stop
	Term      time.Duration  `yaml:"term"`      // how long it may be silent before it loses its place
	Revision  int            `yaml:"revision"`  // raised to let a changed config join the old one
}

// Validate reports every fault in the settings.
func (c Config) Validate() error {
	var faults []error
	for _, setting := range [][2]string{{"listen", c.Listen}, {"advertise", c.Advertise}} {
		if _, port, _ := net.SplitHostPort(setting[1]); setting[1] != "" && port == "" {
			faults = append(faults, fault.Setting(setting[0], "needs HOST:PORT, such as 10.0.0.5:8081"))
		}
	}
	if c.Advertise != "" && c.Listen == "" {
		faults = append(faults, fault.Setting("advertise", "needs `listen` beside it, as the port is otherwise chosen afresh at each start"))
	}
	if c.Drain != nil && (*c.Drain < 0 || *c.Drain > 10*time.Minute) {
		faults = append(faults, fault.Setting("drain", "is %v; use 0s to 10m", *c.Drain))
	}
	if c.Term != 0 && (c.Term < meta.DefaultTerm || c.Term > 10*time.Minute) {
		faults = append(faults, fault.Setting("term", "is %v; use %v to 10m", c.Term, meta.DefaultTerm))
	}
	if c.Revision < 0 {
		faults = append(faults, fault.Setting("revision", "is %d; use 0 or more", c.Revision))
	}
	return errors.Join(faults...)
}
