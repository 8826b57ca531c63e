package ruletest

import (
	"fmt"

	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// StoredSQL writes a value as a day table holds it, for tests that fill one without a build.
func StoredSQL(tag *tags.Tag, value tags.Value) string {
	if tag.Type == tags.List {
		items, _ := value.([]string)
		return "[" + sqltext.Join(items, func(item string) string { return scalarSQL(tag, item) }) + "]"
	}
	return scalarSQL(tag, value)
}

func scalarSQL(tag *tags.Tag, value tags.Value) string {
	switch {
	case tag.Storage.Coded():
		return fmt.Sprint(Code(tag, value))
	case value == nil:
		return "''"
	case tag.Storage.Form == tags.Digits:
		return sqltext.String(tag.DigitsText(value))
	}
	return sqltext.String(value.(string))
}

// Code returns the code of a coded tag's value, or list item.
func Code(tag *tags.Tag, value tags.Value) uint64 {
	switch {
	case value == nil:
		return 0
	case value == 0.0 && tag.Storage.Form == tags.FloatBits:
		return tag.Ceiling(value) + 1 // the code before is that of -0
	}
	return tag.Ceiling(value)
}
