package lex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/assort-dev/assort/internal/fault"
)

var symbols = []string{"(", ")", ",", "<=", ">=", "<>", "!=", "==", "=", "<", ">", "+", "-", "*", "/"}

const notUTF8 = "this is not valid UTF-8; save or send it in that encoding"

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
