package rule

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assort-dev/assort/rule/internal/lex"
	"github.com/assort-dev/assort/tags"
)

// Gap is what may stand where someone is typing.
type Gap struct {
	Start int    // in bytes, of the word or quoted text that is being typed
	Typed string // that word or text so far, without quotes

	Words    []string  // the keywords and operators that fit
	Tags     bool      // whether a tag fits
	Pools    bool      // whether a pool's name fits
	ValuesOf *tags.Tag // whose values fit, if any do
}

// operators are offered after a tag, where they suit its type.
var operators = []struct {
	text string
	op   Op
}{
	{"=", OpEqual}, {"!=", OpNotEqual}, {"<", OpLess}, {"<=", OpAtMost}, {">", OpGreater}, {">=", OpAtLeast},
	{"between", OpBetween}, {"in (", OpIn}, {"not in (", OpIn}, {"within", OpWithin},
	{"contains", OpContains}, {"not contains", OpContains}, {"starts with", OpStartsWith}, {"ends with", OpEndsWith},
	{"has any (", OpHasAny}, {"has all (", OpHasAll}, {"has none (", OpHasNone},
	{"is missing", OpMissing}, {"is not missing", OpMissing},
}

var keywords = []string{"and", "or", "with", "any (", "all (", "none (", "missing", "not missing", "days", "on"}

// Complete says what may come at the end of an unfinished rule. It tries each
// candidate on the parser, and so knows no grammar of its own.
func Complete(head string, catalogue *tags.Catalogue) Gap {
	gap := unfinished(head)
	head = head[:gap.Start] + " "
	fits := func(next string) bool { return readsToEnd(head + next) }
	if fits("`tag`") {
		gap.Tags, gap.Words = true, []string{"not", "in pool"}
		return gap
	}
	tag, afterPool := subject(head, catalogue)
	gap.Pools = afterPool
	if tag != nil && !afterPool && fits("'text'") {
		switch tag.Type {
		case tags.Bool:
			gap.Words = []string{"true", "false"}
		case tags.Day, tags.Time:
			gap.Words = []string{"today"}
		default:
			gap.ValuesOf = tag
		}
	}
	for _, operator := range operators {
		if tag != nil && misuse(tag, operator.op) == nil && fits(operator.text) {
			gap.Words = append(gap.Words, operator.text)
		}
	}
	if fits("is missing") && (tag == nil || tag.Type != tags.Bool) { // the parser lets any tag stand alone
		return gap
	}
	for _, word := range keywords {
		if fits(word) {
			gap.Words = append(gap.Words, word)
		}
	}
	return gap
}

// readsToEnd reports whether the parser finds no fault in text but that it is unfinished.
func readsToEnd(text string) bool {
	// Were this the end, an open bracket would be reported where it opened.
	_, err := Parse(text + " /")
	place, _ := errors.AsType[*Error](err)
	return place.Offset >= utf8.RuneCountInString(text)
}

// unfinished finds the open quote, or else the word, at the end of head.
func unfinished(head string) Gap {
	var mark byte
	start, closed := 0, -2
	for i := range len(head) {
		switch c := head[i]; {
		case mark != 0 && c == mark:
			mark, closed = 0, i
		case mark == 0 && (c == '\'' || c == '`'):
			if mark = c; closed != i-1 || head[closed] != c { // a doubled mark goes on with the same text
				start = i
			}
		}
	}
	if mark != 0 {
		quote := string(mark)
		return Gap{Start: start, Typed: strings.ReplaceAll(head[start+1:], quote+quote, quote)}
	}
	before := strings.TrimRightFunc(head, func(r rune) bool {
		return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r == '_' || r == '.'
	})
	return Gap{Start: len(before), Typed: head[len(before):]}
}

// subject returns the last tag that head names, and whether it ends with `in pool`.
func subject(head string, catalogue *tags.Catalogue) (tag *tags.Tag, afterPool bool) {
	var last lex.Token
	starts, between := true, false
	for s := lex.Scan(head); s.Token.Kind != lex.End; last = s.Take() {
		token := s.Token
		afterPool = last.Is("in") && token.Is("pool")
		switch {
		case token.Is("between"), between && token.Is("and"):
			between = !between
		case token.Is("and") || token.Is("or"):
			starts = true
		case starts && !token.Is("not") && !token.Is("("):
			tag, starts = catalogue.Lookup(token.Value), false
		}
	}
	return tag, afterPool
}
