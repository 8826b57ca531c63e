// Package lex cuts rules and formulas into tokens, and reports faults in them
// by position. It knows no keywords: what a word means is up to each grammar.
package lex

import (
	"strings"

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
