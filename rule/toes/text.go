package toes

import (
	"fmt"
	"unicode/utf8"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/tags/searchdoc"
)

const (
	// maxBound is in bytes. Lucene turns a range of text into an automaton, and
	// some of its versions refuse one of more than 1,000 states in a row.
	maxBound = 900
	// maxPhrase is in characters, each of which the engine opens a reader for.
	maxPhrase = 1000
)

func present(tag *tags.Tag) (set, error) {
	switch {
	case tag.Search.Field:
		return test("exists", "field", searchdoc.Field(tag)), nil
	case tag.Search.Text:
		return test("term", searchdoc.TextField(tag), searchdoc.TextStart), nil
	}
	return set{}, NotIndexed(tag, "filter by")
}

func keywords(in rule.In) (set, error) {
	if !in.Tag.Search.Field {
		return set{}, NotIndexed(in.Tag, "filter by")
	}
	values := make([]string, len(in.Values))
	for i, value := range in.Values {
		values[i] = string(searchdoc.Keyword([]byte(value.(string))))
	}
	return unite(oneOf(searchdoc.Field(in.Tag), values)...), nil
}

func keywordRange(r rule.Range) (set, error) {
	if !r.Tag.Search.Field {
		return set{}, NotIndexed(r.Tag, "filter by")
	}
	bounds := object{}
	for name, bound := range map[string]tags.Value{"gte": r.From, "lt": r.To} {
		if bound == nil {
			continue
		}
		if len(bound.(string)) > maxBound {
			return set{}, fmt.Errorf("the search engine cannot compare %q with text of more than %d bytes", r.Tag.Name, maxBound)
		}
		bounds[name] = bound
	}
	return test("range", searchdoc.Field(r.Tag), bounds), nil
}

// substring looks for the text's characters, each a token, in a row.
func substring(m rule.Match) (set, error) {
	if !m.Tag.Search.Text {
		return set{}, NotIndexed(m.Tag, "look for text in")
	}
	if utf8.RuneCountInString(m.Text) > maxPhrase {
		return set{}, fmt.Errorf("the search engine cannot look for more than %d characters in %q", maxPhrase, m.Tag.Name)
	}
	phrase := m.Text
	switch m.Place {
	case rule.AtStart:
		phrase = searchdoc.TextStart + phrase
	case rule.AtEnd:
		phrase += searchdoc.TextEnd
	}
	return test("match_phrase", searchdoc.TextField(m.Tag), phrase), nil
}
