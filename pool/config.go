package pool

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/widetable"
)

// Config holds the safeguards of pools. The zero value is the default.
type Config struct {
	Approval bool `yaml:"approval"` // whether a second person approves each publish
	// ApprovalDriftPercent is how much of a requested diff may change before the request lapses.
	ApprovalDriftPercent *float64 `yaml:"approval_drift_percent"`

	// A pool shrinks sharply if it loses more than both of these.
	MaxShrinkPercent *float64 `yaml:"max_shrink_percent"`
	ShrinkAllowance  *float64 `yaml:"shrink_allowance"` // standard deviations of ordinary turnover

	KeepChanges *widetable.Span `yaml:"keep_changes"` // how far behind a reader of the feed may fall
}

// limits is Config with the defaults filled in.
type limits struct {
	approval                               bool
	driftPercent, shrinkPercent, allowance float64
	keepChanges                            time.Duration
}

func (c Config) limits() limits {
	return limits{
		approval:      c.Approval,
		driftPercent:  *cmp.Or(c.ApprovalDriftPercent, new(5.0)),
		shrinkPercent: *cmp.Or(c.MaxShrinkPercent, new(50.0)),
		allowance:     *cmp.Or(c.ShrinkAllowance, new(2.5)),
		keepChanges:   time.Duration(*cmp.Or(c.KeepChanges, new(widetable.Span(30*24*time.Hour)))),
	}
}

// Validate reports every fault in the settings.
func (c Config) Validate() error {
	var faults []error
	l := c.limits()
	for key, percent := range map[string]float64{"approval_drift_percent": l.driftPercent, "max_shrink_percent": l.shrinkPercent} {
		if math.IsNaN(percent) || percent < 0 || percent > 100 {
			faults = append(faults, fault.Setting(key, "is %v; use 0 to 100", percent))
		}
	}
	if math.IsNaN(l.allowance) || l.allowance < 0 {
		faults = append(faults, fault.Setting("shrink_allowance", "is %v; use 0 or more", l.allowance))
	}
	if l.keepChanges <= 0 {
		faults = append(faults, fault.Setting("keep_changes", "is %v; use more than 0", l.keepChanges))
	}
	return errors.Join(faults...)
}

// CheckRequire reports what is wrong with the configuration's rule for all pools.
func CheckRequire(text string) error {
	parsed, err := rule.Parse(text)
	if err == nil && len(parsed.Pools()) > 0 {
		return errors.New("cannot name a pool, since it binds that pool too; put `in pool` in the require of each pool that needs it")
	}
	return err
}

// shrinkage says in words that a pool is emptied or shrinks sharply, or returns "".
//
// If members come and go by chance, each size is about Poisson, and so their
// difference has the variance before + after. That is what spares small pools.
func (l limits) shrinkage(before, after int) string {
	lost := float64(before - after)
	switch {
	case before > 0 && after == 0:
		return fmt.Sprintf("would be emptied, from %s members to 0", count(before))
	case lost > float64(before)*l.shrinkPercent/100 && lost > l.allowance*math.Sqrt(float64(before+after)):
		return fmt.Sprintf("would shrink sharply, from %s members to %s", count(before), count(after))
	}
	return ""
}

func count(n int) string { return humanize.Comma(int64(n)) }
