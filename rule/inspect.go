package rule

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/assort-dev/assort/tags"
)

// Leaves yields the parts of cond that are made of no others, in order of appearance.
func Leaves(cond Cond) iter.Seq[Cond] {
	return func(yield func(Cond) bool) { eachLeaf(cond, yield) }
}

func eachLeaf(cond Cond, yield func(Cond) bool) (more bool) {
	switch cond.(type) {
	case And, Or, Not:
		return !slices.ContainsFunc(partsOf(cond), func(part Cond) bool { return !eachLeaf(part, yield) })
	}
	return yield(cond)
}

// Tags returns the tags that cond tests, each once, in order of appearance.
func Tags(cond Cond) (found []*tags.Tag) {
	for leaf := range Leaves(cond) {
		if tag := tagOf(leaf); tag != nil && !slices.Contains(found, tag) {
			found = append(found, tag)
		}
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
