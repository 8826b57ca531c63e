package rule

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/assort-dev/assort/tags"
)

// Tags returns the tags that cond tests, each once, in order of appearance.
func Tags(cond Cond) []*tags.Tag { return appendTags(nil, cond) }

func appendTags(found []*tags.Tag, cond Cond) []*tags.Tag {
	if tag := tagOf(cond); tag != nil && !slices.Contains(found, tag) {
		return append(found, tag)
	}
	for _, part := range partsOf(cond) {
		found = appendTags(found, part)
	}
	return found
}

// Fingerprint returns a short key for caches. Conds with the same key select
// the same products of one generation; spelling and order do not change it.
func Fingerprint(cond Cond) string {
	text := fmt.Appendf(nil, "%T ", cond)
	if tag := tagOf(cond); tag != nil {
		text = appendValue(text, tag.Name)
	}
	switch c := cond.(type) {
	case Const:
		text = appendValue(text, bool(c))
	case In:
		for _, value := range c.Values {
			text = appendValue(text, value)
		}
	case Range:
		text = appendValue(appendValue(text, c.From), c.To)
	case Match:
		text = appendValue(appendValue(text, c.Place), c.Text)
	case Codes:
		text = appendValue(text, c.Spans)
	case Among:
		text = appendValue(text, c.Set.Hash())
	}
	var parts []string
	for _, part := range partsOf(cond) {
		parts = append(parts, Fingerprint(part))
	}
	slices.Sort(parts)
	for _, part := range parts {
		text = append(text, part...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

func appendValue(text []byte, value any) []byte {
	switch v := value.(type) {
	case string: // strconv.AppendQuote would copy all of text for each value
		return append(append(strconv.AppendInt(append(text, '"'), int64(len(v)), 10), ':'), v...)
	case time.Time:
		value = v.UnixMicro()
	}
	return fmt.Append(text, value, ";")
}

// tagOf returns the tag of a test, or nil for any other Cond.
func tagOf(cond Cond) *tags.Tag {
	switch c := cond.(type) {
	case Present:
		return c.Tag
	case In:
		return c.Tag
	case Range:
		return c.Tag
	case Match:
		return c.Tag
	case Codes:
		return c.Tag
	}
	return nil
}

func partsOf(cond Cond) []Cond {
	switch c := cond.(type) {
	case And:
		return c
	case Or:
		return c
	case Not:
		return []Cond{c.Cond}
	}
	return nil
}
