package nightly

import (
	"cmp"
	"errors"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/webhook"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/widetable"
)

// Config says when to build, and what to do with the result. The zero value
// is the default.
type Config struct {
	Schedule  string          `yaml:"schedule"` // a cron spec; "" for no builds unasked
	Builds    Builds          `yaml:"builds"`
	Snapshots snapshot.Config `yaml:"snapshots"`
}

// Builds holds the thresholds, the retention and the webhook. What is left out
// takes its default from limits.
type Builds struct {
	MaxRejectedPercent *float64 `yaml:"max_rejected_percent"` // of a source's rows
	MaxFallPercent     *float64 `yaml:"max_fall_percent"`     // of the products being served
	MaxMissingPoints   *float64 `yaml:"max_missing_points"`   // rise in the percentage of products that lack a tag
	PeakFactor         *float64 `yaml:"peak_factor"`          // times a tag's usual peak

	ReadyWait      *widetable.Span `yaml:"ready_wait"` // from the scheduled time
	CursorLifetime *widetable.Span `yaml:"cursor_lifetime"`
	HeldLifetime   *widetable.Span `yaml:"held_lifetime"`
	KeepHeld       *int            `yaml:"keep_held"`    // builds
	KeepRejects    *int            `yaml:"keep_rejects"` // builds

	Webhook       string `yaml:"webhook"`
	WebhookSecret string `yaml:"webhook_secret"`
}

// limits is Builds with the defaults filled in.
type limits struct {
	rejectedPercent, fallPercent, missingPoints, peakFactor float64
	readyWait, cursorLifetime, heldLifetime, keepSnapshots  time.Duration
	keepHeld, keepRejects                                   int
}

func (b Builds) limits() limits {
	return limits{
		rejectedPercent: or(b.MaxRejectedPercent, 1),
		fallPercent:     or(b.MaxFallPercent, 20),
		missingPoints:   or(b.MaxMissingPoints, 20),
		peakFactor:      or(b.PeakFactor, 10),
		readyWait:       time.Duration(or(b.ReadyWait, widetable.Span(4*time.Hour))),
		cursorLifetime:  time.Duration(or(b.CursorLifetime, widetable.Span(time.Hour))),
		heldLifetime:    time.Duration(or(b.HeldLifetime, widetable.Span(7*24*time.Hour))),
		keepHeld:        or(b.KeepHeld, 3),
		keepRejects:     or(b.KeepRejects, 14),
	}
}

func or[T any](set *T, otherwise T) T { return *cmp.Or(set, &otherwise) }

// Validate reports every fault in the settings.
func (c Config) Validate() error {
	faults := []error{c.Snapshots.Validate()}
	if c.Schedule != "" {
		if _, err := parseSchedule(c.Schedule, time.UTC); err != nil {
			faults = append(faults, fault.Setting("schedule", "%v", err))
		}
	}
	need := func(ok bool, key string, value any, wanted string) {
		if !ok {
			faults = append(faults, fault.Setting("builds."+key, "is %v; use %s", value, wanted))
		}
	}
	percent := func(key string, value float64) { need(value >= 0 && value <= 100, key, value, "0 to 100") }
	l := c.Builds.limits()
	percent("max_rejected_percent", l.rejectedPercent)
	percent("max_fall_percent", l.fallPercent)
	percent("max_missing_points", l.missingPoints)
	need(l.peakFactor > 1, "peak_factor", l.peakFactor, "more than 1")
	need(l.readyWait >= 0, "ready_wait", l.readyWait, "0 or more")
	need(l.cursorLifetime > 0, "cursor_lifetime", l.cursorLifetime, "more than 0")
	need(l.heldLifetime > 0, "held_lifetime", l.heldLifetime, "more than 0")
	need(l.keepHeld > 0, "keep_held", l.keepHeld, "1 or more")
	need(l.keepRejects > 0, "keep_rejects", l.keepRejects, "1 or more")
	if err := webhook.CheckURL(c.Builds.Webhook); err != nil && c.Builds.Webhook != "" {
		faults = append(faults, fault.Setting("builds.webhook", "%v", err))
	}
	if err := webhook.CheckSecret(c.Builds.WebhookSecret); err != nil && c.Builds.WebhookSecret != "" {
		faults = append(faults, fault.Setting("builds.webhook_secret", "%v", err))
	}
	if c.Builds.Webhook == "" && c.Builds.WebhookSecret != "" {
		faults = append(faults, fault.Setting("builds.webhook_secret", "has no use without builds.webhook"))
	}
	return errors.Join(faults...)
}
