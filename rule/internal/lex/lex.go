// Package lex cuts rules and formulas into tokens, and reports faults in them
// by position. It knows no keywords: what a word means is up to each grammar.
package lex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/assort-dev/assort/internal/fault"
)

// The limits that rules and formulas share.
const (
	MaxBytes    = 8 << 20
	MaxDepth    = 100
	MaxDigits   = 80
	MaxExponent = 400 // enough to write every float
)

// Kind is what sort of token it is.
type Kind int

// The kinds of tokens.
const (
	End    Kind = iota
	Word        // a keyword or a tag's name
	Name        // a tag's name in backticks
	Text        // in single quotes
	Number      // without a sign
	Symbol      // an operator, a bracket or a comma
)

// Token is one piece of a text. Value is without quotes.
type Token struct {
	Extent
	Kind  Kind
	Value string
}

// Is reports whether the token is this symbol, or this word in any letter case.
func (t Token) Is(s string) bool {
	// Equal lengths keep letters such as the Kelvin sign from passing for ASCII.
	return (t.Kind == Word || t.Kind == Symbol) && len(t.Value) == len(s) && strings.EqualFold(t.Value, s)
}

// Scanner reads one token at a time. After its first fault it is at the End
// for good, so a parser need only look at Err once it has finished.
type Scanner struct {
	Token   Token // the next to be taken
	LastEnd int   // where the last one taken ended

	source string
	depth  int
	err    error
}

// Scan returns a scanner at the first token of source.
func Scan(source string) Scanner {
	s := Scanner{source: source}
	if len(source) > MaxBytes {
		s.Fail(Extent{}, "this is longer than the limit of %d MiB", MaxBytes>>20)
	}
	s.Take()
	return s
}

// Err returns the first fault, an *Error, or nil.
func (s *Scanner) Err() error { return s.err }

// Fail records a fault, unless there is an earlier one.
func (s *Scanner) Fail(at Extent, format string, args ...any) {
	if s.err == nil {
		s.err = Errorf(s.source, at, format, args...)
	}
	s.Token = Token{}
}

// Expected fails at the next token, saying what should have stood there.
func (s *Scanner) Expected(format string, args ...any) {
	what := fault.Say(format, args...)
	if s.Token.Kind == End {
		s.Fail(s.Token.Extent, "expected %s, but nothing follows", what)
		return
	}
	s.Fail(s.Token.Extent, "expected %s, but found %s", what, Cite(s.source[s.Token.Start:s.Token.End]))
}

// Take returns the next token and moves past it.
func (s *Scanner) Take() Token {
	taken := s.Token
	if s.err == nil {
		s.LastEnd = taken.End
		rest := strings.TrimLeftFunc(s.source[taken.End:], isSpace)
		s.read(len(s.source) - len(rest))
	}
	return taken
}

// Accept takes the next token if it is this word or symbol.
func (s *Scanner) Accept(word string) bool {
	found := s.Token.Is(word)
	if found {
		s.Take()
	}
	return found
}

// Peek returns the token after the next.
func (s *Scanner) Peek() Token {
	ahead := *s
	ahead.Take()
	return ahead.Token
}

// Descend goes one level deeper, at the token that opens the level.
func (s *Scanner) Descend(opener Token) {
	if s.depth++; s.depth > MaxDepth {
		s.Fail(opener.Extent, "this is nested deeper than the limit of %d levels", MaxDepth)
	}
}

// Ascend undoes Descend.
func (s *Scanner) Ascend() { s.depth-- }

// Close takes the bracket that closes open. The alternatives are what else
// could have followed.
func (s *Scanner) Close(open Token, alternatives string) {
	if s.Token.Kind == End {
		s.Fail(open.Extent, `this bracket is never closed; add ")"`)
	} else if !s.Accept(")") {
		s.Expected(`%s or ")"`, alternatives)
	}
}

var symbols = []string{"(", ")", ",", "<=", ">=", "<>", "!=", "==", "=", "<", ">", "+", "-", "*", "/"}

func (s *Scanner) read(start int) {
	rest := s.source[start:]
	if rest == "" {
		s.Token = Token{Extent: Extent{start, start}}
		return
	}
	switch kind, length := bare(rest); {
	case length > 0:
		s.Token = Token{Extent{start, start + length}, kind, rest[:length]}
		if kind == Number {
			s.checkNumber()
		}
	case rest[0] == '\'':
		s.readQuoted(start, Text, "this quote is never closed; end the text with ', and write '' for a quote inside it")
	case rest[0] == '`':
		s.readQuoted(start, Name, "this backtick is never closed; end the name with `")
	default:
		for _, symbol := range symbols {
			if strings.HasPrefix(rest, symbol) {
				s.Token = Token{Extent{start, start + len(symbol)}, Symbol, symbol}
				return
			}
		}
		s.refuse(start)
	}
}

// bare measures the number or word that s starts with. Digits that run on into
// letters, as in 3d_model, are a word.
func bare(s string) (Kind, int) {
	number := digits(s, 0)
	if strings.HasPrefix(s[number:], ".") && digits(s, number+1) > number+1 {
		number = digits(s, number+1)
	}
	if number > 0 && number+1 < len(s) && s[number]|0x20 == 'e' {
		first := number + 1
		if s[first] == '+' || s[first] == '-' {
			first++
		}
		if end := digits(s, first); end > first {
			number = end
		}
	}
	length := len(s) - len(strings.TrimLeftFunc(s[number:], isWordPart))
	if length == number {
		return Number, length
	}
	return Word, length
}

// digits returns where the run of digits that starts at i ends.
func digits(s string, i int) int {
	for i < len(s) && '0' <= s[i] && s[i] <= '9' {
		i++
	}
	return i
}

func isWordPart(r rune) bool {
	return unicode.IsLetter(r) || r == '_' || r == '.' || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

func (s *Scanner) checkNumber() {
	mantissa := s.Token.Value
	if e := strings.IndexAny(mantissa, "eE"); e >= 0 {
		if exponent, err := strconv.Atoi(mantissa[e+1:]); err != nil || exponent < -MaxExponent || exponent > MaxExponent {
			s.Fail(s.Token.Extent, "the exponent of %s is past the limit of ±%d", Shorten(mantissa), MaxExponent)
		}
		mantissa = mantissa[:e]
	}
	if len(mantissa)-strings.Count(mantissa, ".") > MaxDigits {
		s.Fail(s.Token.Extent, "this number is longer than the limit of %d digits", MaxDigits)
	}
}

func (s *Scanner) readQuoted(start int, kind Kind, unclosed string) {
	mark := s.source[start : start+1]
	end := start
	for strings.HasPrefix(s.source[end:], mark) {
		length := strings.Index(s.source[end+1:], mark)
		if length < 0 {
			s.Fail(Extent{start, len(s.source)}, "%s", fault.Say(unclosed))
			return
		}
		end += length + 2
	}
	value := s.source[start+1 : end-1]
	if strings.Contains(value, mark) {
		value = strings.ReplaceAll(value, mark+mark, mark)
	}
	s.Token = Token{Extent{start, end}, kind, value}
	if !utf8.ValidString(value) {
		s.Fail(s.Token.Extent, notUTF8)
	}
}

const notUTF8 = "this is not valid UTF-8; save or send it in that encoding"

// refuse explains a character that starts no token.
func (s *Scanner) refuse(start int) {
	rest := s.source[start:]
	r, size := utf8.DecodeRuneInString(rest)
	if (r == '&' || r == '|') && len(rest) > 1 && rest[1] == rest[0] {
		size++
	}
	at := Extent{start, start + size}
	advice := fault.Say("put text in single quotes, and an odd tag name in backticks")
	switch narrow := width.LookupRune(r).Narrow(); {
	case r == utf8.RuneError && size == 1:
		s.Fail(at, notUTF8)
	case r == '"':
		s.Fail(at, "double quotes are not used; put text in single quotes ('Acme'), and an odd tag name in backticks (`unit price`)")
	case strings.ContainsRune("‘’“”„", r):
		s.Fail(at, "%c is a curly quote; put text in straight single quotes ('Acme')", r)
	case r == '&':
		advice = fault.Say("write %s", `"and"`)
	case r == '|':
		advice = fault.Say("write %s", `"or"`)
	case r == '!':
		advice = fault.Say(`write "not" or "!="`)
	case r == '[' || r == '{':
		advice = fault.Say("use round brackets")
	case r == '≥' || r == '≤' || r == '≠':
		advice = fault.Say(`write ">=", "<=" or "!="`)
	case narrow != 0 && narrow < utf8.RuneSelf:
		advice = fault.Say("it is the full-width form of %s", Cite(string(narrow)))
	}
	s.Fail(at, "unexpected %s; %s", Cite(rest[:size]), advice)
}

// IsWord reports whether a name can be written without backticks, keywords aside.
func IsWord(name string) bool {
	kind, length := bare(name)
	return kind == Word && length == len(name)
}

// Quote puts s between marks, and doubles those inside it.
func Quote(s, mark string) string { return mark + strings.ReplaceAll(s, mark, mark+mark) + mark }
