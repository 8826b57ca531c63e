package nightly

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/widetable"
)

func TestDefaultsAreValid(t *testing.T) { check(t, Config{}.Validate()) }

func TestBadSettingIsNamed(t *testing.T) {
	for name, c := range map[string]struct {
		config Config
		path   string
	}{
		"schedule in words":       {Config{Schedule: "nightly"}, "schedule"},
		"schedule with seconds":   {Config{Schedule: "0 0 2 * * *"}, "schedule"},
		"schedule on 30 February": {Config{Schedule: "0 2 30 2 *"}, "schedule"},
		"schedule with a zone":    {Config{Schedule: "TZ=UTC"}, "schedule"},
		"percentage past 100":     {Config{Builds: Builds{MaxFallPercent: new(101.0)}}, "builds.max_fall_percent"},
		"percentage that is NaN":  {Config{Builds: Builds{MaxRejectedPercent: new(math.NaN())}}, "builds.max_rejected_percent"},
		"no time for cursors":     {Config{Builds: Builds{CursorLifetime: new(widetable.Span(0))}}, "builds.cursor_lifetime"},
		"no room for held builds": {Config{Builds: Builds{KeepHeld: new(0)}}, "builds.keep_held"},
		"webhook with no scheme":  {Config{Builds: Builds{Webhook: "example.com/hush"}}, "builds.webhook"},
		"secret with no webhook":  {Config{Builds: Builds{WebhookSecret: "hush"}}, "builds.webhook_secret"},
	} {
		t.Run(name, func(t *testing.T) {
			err := c.config.Validate()
			if setting, ok := errors.AsType[*fault.SettingError](err); !ok || setting.Path != c.path || strings.Contains(err.Error(), "hush") {
				t.Errorf("got %v, want a fault in %s", err, c.path)
			}
		})
	}
}
