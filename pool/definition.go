package pool

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// The limits of pools. Past one, an edit is refused.
const (
	MaxPools     = 2000
	MaxName      = 64      // characters
	MaxText      = 2000    // characters of a description or a note
	MaxKeys      = 200_000 // in include, and in exclude
	MaxCaps      = 8
	MaxOverrides = 10_000 // of one cap
)

var namePattern = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_. '’%+&:()!-]*$`)

func checkName(name string) error {
	switch {
	case utf8.RuneCountInString(name) > MaxName:
		return fault.Invalid("a pool's name has at most %d characters", MaxName)
	case !namePattern.MatchString(name), strings.HasSuffix(name, " "):
		return fault.Invalid("%q cannot name a pool; begin with a letter or digit, and go on with those, inner spaces and _ . - ' %% + & : ( ) !", name)
	case name != tags.Clean(name):
		return fault.Invalid("%q cannot name a pool, as no rule could name it; write it in Unicode NFC", name)
	}
	return nil
}

func checkText(field, text string) error {
	if utf8.RuneCountInString(text) > MaxText {
		return fault.Invalid("%s has more than %d characters", field, MaxText)
	}
	return nil
}

// tidy checks what can be checked without a catalogue, and returns the
// definition with its keys as the catalogue would spell them, each once.
func tidy(d Definition) (_ Definition, err error) {
	if _, err := rule.Parse(d.Rule); err != nil {
		return d, fault.Invalid("rule: %w", err)
	}
	if _, err := rule.Parse(d.Require); err != nil {
		return d, fault.Invalid("require: %w", err)
	}
	switch {
	case d.Limit != nil && *d.Limit < 1:
		return d, fault.Invalid("limit is %d; use 1 or more, or leave it out for no limit", *d.Limit)
	case len(d.Sort) > selection.MaxSort:
		return d, fault.Invalid("sort has more than %d tags", selection.MaxSort)
	case d.Score != nil && (len(d.Score.Parts) == 0 || len(d.Score.Parts) > selection.MaxParts):
		return d, fault.Invalid("score has %d parts; give 1 to %d, or leave it out", len(d.Score.Parts), selection.MaxParts)
	case len(d.Caps) > MaxCaps:
		return d, fault.Invalid("there are more than %d caps", MaxCaps)
	case d.Starts != nil && d.Ends != nil && !d.Ends.After(*d.Starts):
		return d, fault.Invalid("ends is %s, which is not after starts, %s", d.Ends.Format(time.RFC3339), d.Starts.Format(time.RFC3339))
	}
	// Go reads an offset of +24:00, but cannot store it.
	if _, err := json.Marshal([]*time.Time{d.Starts, d.Ends}); err != nil {
		return d, fault.Invalid("starts or ends is no RFC 3339 time; its offset must be under 24 hours")
	}
	for i, limit := range d.Caps {
		if err := checkCap(limit); err != nil {
			return d, fault.Invalid("caps[%d]: %w", i, err)
		}
	}
	var pinned map[string]bool
	if d.Include, pinned, err = tidyKeys("include", d.Include); err != nil {
		return d, err
	}
	if d.Exclude, _, err = tidyKeys("exclude", d.Exclude); err != nil {
		return d, err
	}
	if at := slices.IndexFunc(d.Exclude, func(key string) bool { return pinned[key] }); at >= 0 {
		return d, fault.Invalid("key %.80q is in both include and exclude; take it out of one", d.Exclude[at])
	}
	return d, nil
}

func checkCap(limit Cap) error {
	switch {
	case tags.Clean(limit.Per) == "":
		return fault.Invalid("per names no tag")
	case limit.Max < 0:
		return fault.Invalid("max is %d; use 0 or more", limit.Max)
	case len(limit.Overrides) > MaxOverrides:
		return fault.Invalid("there are more than %s overrides", count(MaxOverrides))
	}
	for value, most := range limit.Overrides {
		if most < 0 {
			return fault.Invalid("the override of %.80q is %d; use 0 or more", value, most)
		}
	}
	return nil
}

// tidyKeys passes over the blank lines of a pasted list.
func tidyKeys(field string, given []string) (keys []string, seen map[string]bool, err error) {
	if len(given) > MaxKeys {
		return nil, nil, fault.Invalid("%s has %s keys, and %s is the most; load so long a list as a source, and test its tag", field, count(len(given)), count(MaxKeys))
	}
	seen = make(map[string]bool, len(given))
	for _, key := range given {
		if key = tags.Clean(key); len(key) > tags.MaxKeyBytes {
			return nil, nil, fault.Invalid("%s has a key of more than %d bytes, beginning %.40q; give each key by itself", field, tags.MaxKeyBytes, key)
		} else if key != "" && !seen[key] {
			keys, seen[key] = append(keys, key), true
		}
	}
	return keys, seen, nil
}

func early(d *Definition, now time.Time) bool  { return d.Starts != nil && now.Before(*d.Starts) }
func ended(d *Definition, now time.Time) bool  { return d.Ends != nil && !now.Before(*d.Ends) }
func closed(d *Definition, now time.Time) bool { return early(d, now) || ended(d, now) }

// mentions is what a definition names.
type mentions struct {
	Tags  []string `json:"tags,omitempty"` // by tags.Key
	Pools []string `json:"pools,omitempty"`
}

// mentionsOf takes a definition that has been through tidy. A pool that reads
// its own snapshot of some day does not thereby depend on itself.
func mentionsOf(name string, d *Definition) (m mentions) {
	for _, text := range []string{d.Rule, d.Require} {
		parsed, err := rule.Parse(text)
		if err != nil {
			continue
		}
		m.Tags = append(m.Tags, parsed.Tags()...)
		for _, test := range parsed.Pools() {
			if test.Day == nil || test.Pool.Text != name {
				m.Pools = append(m.Pools, test.Pool.Text)
			}
		}
	}
	m.Tags = append(m.Tags, orderTags(d)...)
	for _, limit := range d.Caps {
		m.Tags = append(m.Tags, limit.Per)
	}
	for i, tag := range m.Tags {
		m.Tags[i] = tags.Key(tag)
	}
	return mentions{Tags: distinct(m.Tags), Pools: distinct(m.Pools)}
}

// orderTags names the tags of the sort and of the score.
func orderTags(d *Definition) (names []string) {
	for _, level := range d.Sort {
		if tag, _ := selection.ParseSort(level); d.Score == nil || tags.Key(tag) != selection.ScoreName {
			names = append(names, tag)
		}
	}
	if d.Score != nil {
		for _, part := range d.Score.Parts {
			names = append(names, part.Tag)
		}
		if d.Score.Within != "" {
			names = append(names, d.Score.Within)
		}
	}
	return names
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
