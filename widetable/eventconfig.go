package widetable

import (
	"maps"
	"slices"
	"time"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/locate"
)

// The values of `history`.
const (
	historyAdd     = "add"
	historyReplace = "replace"
)

// Storing says how the rows of a source with features are kept between builds.
type Storing struct {
	Keep Span `yaml:"keep"` // whole days before the build's; 0 for all
	// History says what each day's export, at a path with {day}, does to the
	// rows of earlier ones. By default that is found from the rows.
	History   string   `yaml:"history"`
	Visitors  []string `yaml:"visitors"`   // columns to number, besides those that features count distinct
	OrderBy   []string `yaml:"order_by"`   // within a day; by product if none
	SkipIndex []string `yaml:"skip_index"` // columns to give a skipping index
}

func (s Span) days() tags.Date { return tags.Date(time.Duration(s) / fullDay) }

// accumulates reports whether the source's history is each day's export so far,
// and not just what its path holds now.
func (s Source) accumulates() bool {
	fixed, _ := locate.Expand(s.Path, 0)
	return s.Time != "" && fixed != s.Path
}

func (f *faults) checkStoring(path string, source Source) {
	s := source.Storing
	if !source.hasFeatures() {
		if s.Keep != 0 || s.History != "" || len(s.Visitors)+len(s.OrderBy)+len(s.SkipIndex) > 0 {
			f.add(path, "keep, history, visitors, order_by and skip_index are for a source with `features`; without them a source has one row per product")
		}
		return
	}
	switch {
	case s.History != "" && s.History != historyAdd && s.History != historyReplace:
		f.add(path+".history", "%q is neither %s nor %s", s.History, historyAdd, historyReplace)
	case s.History != "" && !source.accumulates():
		f.add(path+".history", "this is for a source with a `time`, and {day} in its path")
	}
	switch {
	case s.Keep == 0:
		return
	case time.Duration(s.Keep)%fullDay != 0:
		f.add(path+".keep", "this is a number of whole days, such as 400d")
	case source.Time == "":
		f.add(path+".keep", "this needs the source's `time`: the column that dates its rows")
	}
	for _, name := range slices.Sorted(maps.Keys(source.Features)) {
		if window := source.Features[name].Window; window == 0 || window > s.Keep {
			f.add(path+".keep", "feature %s counts rows that would expire; give it a window of at most %dd, or keep more", name, s.Keep.days())
		}
	}
}

// usesToday reports whether a rule means something else each day.
func usesToday(text string) bool {
	return slices.ContainsFunc(ruleTests(text), func(test *rule.Test) bool {
		return test.Op == rule.OpWithin || slices.ContainsFunc(test.Values, func(v rule.Literal) bool { return v.Kind == rule.TodayLiteral })
	})
}
