package lex

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/assort-dev/assort/internal/fault"
)

// Extent is a part of a text, in bytes, from Start up to but not including End.
type Extent struct{ Start, End int }

// Where returns the extent, for the types that embed it.
func (e Extent) Where() Extent { return e }

// Error is a fault at one place in a text. It is a fault.ErrInvalid. All its
// numbers count characters (Unicode code points), not bytes.
type Error struct {
	Message string `json:"message"`
	Line    int    `json:"line"`   // from 1
	Column  int    `json:"column"` // from 1
	Offset  int    `json:"offset"` // from 0, at the start of the text
	Length  int    `json:"length"` // 0 where something is lacking at the end

	before, marked, after string // the line, around the fault
	phrase                *fault.Phrase
}

// Errorf returns an error about a part of source.
func Errorf(source string, at Extent, format string, args ...any) *Error {
	head, marked := source[:at.Start], source[at.Start:at.End]
	e := &Error{
		Message: fmt.Sprintf(format, args...),
		Line:    1 + strings.Count(head, "\n"),
		Offset:  utf8.RuneCountInString(head),
		Length:  utf8.RuneCountInString(marked),
		phrase:  fault.Say(format, args...),
		before:  head[strings.LastIndexByte(head, '\n')+1:],
	}
	e.Column = 1 + utf8.RuneCountInString(e.before)
	rest, _, _ := strings.Cut(source[at.Start:], "\n")
	cut := min(len(marked), len(rest))
	e.marked, e.after = rest[:cut], rest[cut:]
	return e
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// Phrase makes the error a fault.Worded.
func (e *Error) Phrase() *fault.Phrase { return e.phrase }

// Unwrap marks the error as the caller's to mend.
func (e *Error) Unwrap() error { return fault.ErrInvalid }

// Excerpt returns the line at fault and, under it, a line with ^^^ at the place.
func (e *Error) Excerpt() string {
	before, marked := e.before, Shorten(e.marked)
	if runes := []rune(before); len(runes) > shown {
		before = "…" + string(runes[len(runes)-shown:])
	}
	line := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, before+marked+Shorten(e.after))
	return strings.TrimRight(line, " ") + "\n" + strings.Repeat(" ", cells(before)) + strings.Repeat("^", max(1, cells(marked)))
}

// shown is how many characters of a long text an error repeats.
const shown = 60

// Shorten cuts a text to a length that suits a message.
func Shorten(s string) string {
	count := 0
	for i := range s {
		if count++; count > shown {
			return s[:i] + "…"
		}
	}
	return s
}

// Cite returns a text in double quotes, for a message.
func Cite(s string) string { return strconv.Quote(Shorten(s)) }

// cells returns how wide a terminal draws s.
func cells(s string) int {
	total := 0
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			total += 2
		default:
			total++
		}
	}
	return total
}
