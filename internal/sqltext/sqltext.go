// Package sqltext writes text into ClickHouse SQL so that it stays text.
//
// Statements here are too wide for bound parameters (hundreds of columns,
// lists of 100,000 keys), so every name and value from a user passes through
// this package instead.
package sqltext

import (
	"strings"
)

// String returns s as a string literal.
func String(s string) string { return quote(s, '\'') }

// Name returns s as a quoted identifier.
func Name(s string) string { return quote(s, '`') }

// Strings returns the literals of values, with commas between them.
func Strings(values []string) string { return Join(values, String) }

// Join renders each item and puts commas between them.
func Join[T any](items []T, render func(T) string) string {
	var b strings.Builder
	for i, item := range items {
		if i > 0 {
			b.WriteString(", ")
		}
		b.WriteString(render(item))
	}
	return b.String()
}

// quote escapes the quote marks, control bytes, and all that a client library
// could take for a placeholder.
func quote(s string, mark byte) string {
	const hex = "0123456789ABCDEF"
	b := make([]byte, 0, len(s)+2)
	b = append(b, mark)
	for i := range len(s) {
		if c := s[i]; c < ' ' || strings.IndexByte("'`\"\\?$@{}", c) >= 0 {
			b = append(b, '\\', 'x', hex[c>>4], hex[c&15])
		} else {
			b = append(b, c)
		}
	}
	return string(append(b, mark))
}
