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
	Rules             []string // all that the request has
}

// check returns the scope's day, if it has one.
func (s Scope) check() (day *tags.Date, err error) {
	if s.Engine != "" && s.Engine != EngineClickHouse && s.Engine != EngineSearch {
		return nil, fault.Invalid("unknown engine %q; use %s or %s, or leave it out for the fastest", s.Engine, EngineClickHouse, EngineSearch)
	}
	if s.Day != "" {
		day = new(tags.Date)
		if *day, err = tags.ParseDate(s.Day); err != nil {
			return nil, fault.Invalid("day: %w", err)
		}
	}
	return day, nil
}

// Stored reports whether a stored whole answer will do.
func (s Scope) Stored() bool { return s.Engine == "" && (s.Cache == nil || *s.Cache) }

// Compile reads a rule as of a generation. With no resolver it may name no pool.
func Compile(gen *generation.Generation, text string, pools rule.Resolver) (*rule.Compiled, error) {
	return rule.Compile(text, rule.Env{Catalogue: gen.Catalogue, Today: gen.Day, Zone: gen.Zone.Location, Pools: pools})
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
