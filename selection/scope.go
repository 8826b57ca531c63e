package selection

import (
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// Scope is the part of a request that selections and breakdowns share.
type Scope struct {
	Pool, Day, Engine string
	Cache             *bool
}

// Check reports what the generation cannot serve.
func (s Scope) Check(gen *generation.Generation) error {
	if s.Engine != "" && s.Engine != EngineClickHouse && s.Engine != EngineSearch {
		return fault.Invalid("unknown engine %q; use %s or %s, or leave it out for the fastest", s.Engine, EngineClickHouse, EngineSearch)
	}
	if s.Pool != "" {
		return fault.Invalid("unknown pool %q; there are no pools", s.Pool)
	}
	if s.Day == "" {
		return nil
	}
	day, err := tags.ParseDate(s.Day)
	if err != nil {
		return fault.Invalid("day: %w", err)
	}
	if day != gen.Day {
		return fault.Invalid("day is %s, but the day being served is %s; other days are kept only in a pool's snapshots", day, gen.Day)
	}
	return nil
}

// Stored reports whether a stored whole answer will do.
func (s Scope) Stored() bool { return s.Engine == "" && (s.Cache == nil || *s.Cache) }

// Compile reads a rule as of a generation.
func Compile(gen *generation.Generation, text string) (*rule.Compiled, error) {
	return rule.Compile(text, rule.Env{Catalogue: gen.Catalogue, Today: gen.Day, Zone: gen.Zone.Location})
}

// CheckLimit returns the limit that a request asks for, or usual if it gives none.
func CheckLimit(limit *int, usual, most int) (int, error) {
	if limit == nil {
		return usual, nil
	}
	if *limit < 0 || *limit > most {
		return 0, fault.Invalid("limit is %d; use 0 to %d", *limit, most)
	}
	return *limit, nil
}

// ParseSort splits an entry of a sort into its name and direction. A leading
// plus is for names that themselves start with a sign.
func ParseSort(entry string) (name string, descending bool) {
	entry = strings.TrimSpace(entry)
	if name, descending = strings.CutPrefix(entry, "-"); descending {
		return name, true
	}
	return strings.TrimPrefix(entry, "+"), false
}
