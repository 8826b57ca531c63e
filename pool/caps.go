package pool

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// capPlan is a Cap, checked against a catalogue.
type capPlan struct {
	tag       *tags.Tag
	max       int
	overrides map[string]int // by spell
}

func planCap(catalogue *tags.Catalogue, limit Cap) (capPlan, error) {
	tag, err := catalogue.Find(limit.Per)
	if err != nil {
		return capPlan{}, err
	}
	plan := capPlan{tag: tag, max: limit.Max, overrides: make(map[string]int, len(limit.Overrides))}
	for _, text := range slices.Sorted(maps.Keys(limit.Overrides)) {
		value, example, err := parseValue(tag.Type, tags.Clean(text))
		if err != nil {
			return plan, fault.Invalid("the override %.80q is no value of %q, whose type is %s; write it as in %s", text, tag.Name, tag.Type, example)
		}
		if _, twice := plan.overrides[spell(value)]; twice {
			return plan, fault.Invalid("the value %.80q of %q has two overrides; keep one", text, tag.Name)
		}
		plan.overrides[spell(value)] = limit.Overrides[text]
	}
	return plan, nil
}

// parseValue reads the key of an override, which JSON makes text whatever the tag's type.
func parseValue(kind tags.Type, text string) (value tags.Value, example string, err error) {
	switch kind {
	case tags.Bool:
		value, err = strconv.ParseBool(text)
		return value, "true", err
	case tags.Int, tags.Decimal:
		// Spelling a number writes its exponent out.
		const mostDigits = 100
		number, err := decimal.NewFromString(text)
		if exponent := number.Exponent(); exponent > mostDigits || exponent < -mostDigits {
			err = strconv.ErrRange
		}
		return number, "12", err
	case tags.Float:
		value, err = strconv.ParseFloat(text, 64)
		return value, "0.5", err
	case tags.Day:
		value, err = tags.ParseDate(text)
		return value, "2026-03-01", err
	case tags.Time:
		value, err = time.Parse(time.RFC3339, text)
		return value, "2026-03-01T09:00:00Z", err
	}
	if text == "" {
		err = errors.New("empty")
	}
	return text, `"Acme", since a product without the tag is never capped`, err
}

// spell gives equal values the same text.
func spell(value tags.Value) string { return fmt.Sprint(tags.JSON(value, time.UTC)) }

// quota counts the places that are left in each group of one cap.
type quota struct {
	capPlan
	left map[selection.Stored]int
}

func (q *quota) room(group selection.Stored) int {
	left, known := q.left[group]
	if known {
		return left
	}
	if len(q.overrides) == 0 {
		return q.max
	}
	if left, known = q.overrides[spell(group.Decode(q.tag))]; !known {
		left = q.max
	}
	q.left[group] = left
	return left
}

type quotas []quota

func newQuotas(caps []capPlan) quotas {
	all := make(quotas, len(caps))
	for i, plan := range caps {
		all[i] = quota{plan, map[selection.Stored]int{}}
	}
	return all
}

// full returns the first cap that has no room in one of a product's groups, or -1.
func (all quotas) full(groups [][]selection.Stored) int {
	for i := range all {
		for _, group := range groups[i] {
			if all[i].room(group) <= 0 {
				return i
			}
		}
	}
	return -1
}

// take uses up one place in each of a product's groups, even if its list repeats an item.
func (all quotas) take(groups [][]selection.Stored) {
	for i := range all {
		for at, group := range groups[i] {
			if !slices.Contains(groups[i][:at], group) {
				all[i].left[group] = all[i].room(group) - 1
			}
		}
	}
}
