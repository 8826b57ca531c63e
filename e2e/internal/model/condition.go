package model

import (
	"fmt"
	"slices"
	"strings"
)

// Condition is one top-level condition of a rule.
type Condition struct {
	Text string
	Tag  string // "" for a test of a pool
	test func(key string, value any, pools Pools) bool
}

func onTag(tag, text string, test func(value any) bool) Condition {
	return Condition{text, tag, func(_ string, value any, _ Pools) bool { return value != nil && test(value) }}
}

// AtLeast tests a number.
func AtLeast(tag string, least int) Condition {
	return onTag(tag, fmt.Sprint(tag, " >= ", least), func(v any) bool { return v.(int) >= least })
}

// Below tests a number.
func Below(tag string, bound int) Condition {
	return onTag(tag, fmt.Sprint(tag, " < ", bound), func(v any) bool { return v.(int) < bound })
}

// Is tests a text.
func Is(tag, text string) Condition {
	return onTag(tag, fmt.Sprintf("%s = '%s'", tag, text), func(v any) bool { return v == text })
}

// True tests a flag.
func True(tag string) Condition { return onTag(tag, tag, func(v any) bool { return v == true }) }

// Has tests a list.
func Has(tag, item string) Condition {
	return onTag(tag, fmt.Sprintf("%s has any ('%s')", tag, item), func(v any) bool { return slices.Contains(v.([]string), item) })
}

// InPool tests the members of the moment.
func InPool(name string) Condition {
	return Condition{fmt.Sprintf("in pool '%s'", name), "", func(key string, _ any, pools Pools) bool { return pools[name].Holds(key) }}
}

// InPoolOn tests the members of a past day.
func InPoolOn(name string, past *Snapshot) Condition {
	text := fmt.Sprintf("in pool '%s' on '%s'", name, past.Catalogue.Day)
	return Condition{text, "", func(key string, _ any, _ Pools) bool { return past.Holds(key) }}
}

// Not is the exact complement.
func Not(c Condition) Condition {
	return Condition{"not " + c.Text, c.Tag, func(key string, value any, pools Pools) bool { return !c.test(key, value, pools) }}
}

// Rule is conditions that must all hold.
type Rule []Condition

func (r Rule) String() string {
	var texts []string
	for _, c := range r {
		texts = append(texts, c.Text)
	}
	return strings.Join(texts, " and ")
}

// MarshalText gives the rule as a person would type it.
func (r Rule) MarshalText() ([]byte, error) { return []byte(r.String()), nil }
