package snapshot

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

// Override is a value with a max of its own.
type Override struct {
	Value tags.Value
	Max   int
}

// Overridden reads the cap's overrides as values of its tag, and returns them by Spell.
func (c Cap) Overridden(tag *tags.Tag) (map[string]Override, error) {
	overrides := make(map[string]Override, len(c.Overrides))
	for _, text := range slices.Sorted(maps.Keys(c.Overrides)) {
		value, example, err := parseValue(tag.Type, tags.Clean(text))
		if err != nil {
			return nil, fault.Invalid("the override %.80q is no value of %q, whose type is %s; write it as in %s", text, tag.Name, tag.Type, example)
		}
		if _, twice := overrides[Spell(value)]; twice {
			return nil, fault.Invalid("the value %.80q of %q has two overrides; keep one", text, tag.Name)
		}
		overrides[Spell(value)] = Override{value, c.Overrides[text]}
	}
	return overrides, nil
}

// Maxes returns the max of each value of the cap's tag, or of each item of a list.
func (c Cap) Maxes(tag *tags.Tag) (func(tags.Value) int, error) {
	overrides, err := c.Overridden(tag)
	if err != nil {
		return nil, err
	}
	return func(value tags.Value) int {
		if own, found := overrides[Spell(value)]; found {
			return own.Max
		}
		return c.Max
	}, nil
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

// Spell gives equal values the same text.
func Spell(value tags.Value) string { return fmt.Sprint(tags.JSON(value, time.UTC)) }
