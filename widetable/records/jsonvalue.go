package records

import (
	"encoding/json"
	"strings"
)

// ParseList turns the text of a JSON array of scalars into a cell that holds that list.
func ParseList(text string) (cell string, ok bool) {
	if !strings.HasPrefix(text, "[") || !json.Valid([]byte(text)) {
		return "", false
	}
	cell = cellOf(text)
	return cell, cell != text
}

// cellOf turns a valid JSON value other than an object into a cell.
func cellOf(value string) string {
	switch value[0] {
	case '"':
		return unquote(value)
	case 'n':
		return ""
	case '[':
		var list strings.Builder
		for rest := skipSpace(value[1:]); rest[0] != ']'; rest = skipSeparator(rest) {
			if rest[0] == '{' || rest[0] == '[' {
				return value
			}
			n := valueLength(rest)
			if item := cellOf(rest[:n]); item != "" {
				list.Grow(len(rest))
				list.WriteString(ListMark)
				list.WriteString(item)
			}
			rest = rest[n:]
		}
		return list.String()
	}
	return value
}

func unquote(literal string) string {
	if !strings.Contains(literal, `\`) {
		return literal[1 : len(literal)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(literal), &text) // known to be valid
	return text
}

// valueLength measures the valid JSON value that text starts with, inside an object or array.
func valueLength(text string) int {
	depth := 0
	for i := 0; ; i++ {
		switch text[i] {
		case '"':
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return i
			}
		case ',', ':', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return i
			}
		}
	}
}

func skipSpace(text string) string {
	for text[0] <= ' ' {
		text = text[1:]
	}
	return text
}

func skipSeparator(text string) string {
	if text = skipSpace(text); text[0] == ',' || text[0] == ':' {
		return skipSpace(text[1:])
	}
	return text
}
