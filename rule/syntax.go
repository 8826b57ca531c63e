// Package rule is the language that selects products: it parses a rule, prints
// it, checks it against a catalogue and reduces it to a few primitives.
//
// It reaches no engine. Packages tosql and toes translate the primitives.
package rule

import "github.com/assort-dev/assort/rule/internal/lex"

// The limits of a rule. Past one, it is refused.
const (
	MaxBytes        = lex.MaxBytes
	MaxDepth        = lex.MaxDepth // of brackets and `not`
	MaxConditions   = 1000
	MaxValues       = 200_000 // in all its lists together
	MaxSearchLength = 1000    // characters
	MaxDays         = 3_660_000
)

type (
	// Error is a fault at one place in a rule or formula.
	Error = lex.Error
	// Extent is where a part of a rule was written, in bytes.
	Extent = lex.Extent
)

// Rule is a rule as it was written, not yet checked against any catalogue.
type Rule struct {
	Root Node // nil for the empty rule
}

// Node is a *Junction, *Negation, *Brackets, *Test or *PoolTest.
type Node interface{ Where() Extent }

type (
	// Junction is two or more nodes joined by `and` or, if Any, by `or`.
	Junction struct {
		Extent
		Any   bool
		Nodes []Node
	}

	// Negation is `not` before a node.
	Negation struct {
		Extent
		Node Node
	}

	// Brackets is a node in brackets.
	Brackets struct {
		Extent
		Node Node
	}

	// Test is one condition on one tag.
	Test struct {
		Extent
		Tag     string
		TagAt   Extent
		Op      Op
		Negated bool // as in `not in` and `is not missing`
		Values  []Literal
	}

	// PoolTest is `in pool`.
	PoolTest struct {
		Extent
		Pool Literal
		Day  *Literal // nil for the current members
	}
)

// Op is the operator of a Test, as it is printed.
type Op string

// The operators.
const (
	OpFlag       Op = "" // a tag by itself
	OpEqual      Op = "="
	OpNotEqual   Op = "!="
	OpLess       Op = "<"
	OpAtMost     Op = "<="
	OpGreater    Op = ">"
	OpAtLeast    Op = ">="
	OpBetween    Op = "between"
	OpIn         Op = "in"
	OpContains   Op = "contains"
	OpStartsWith Op = "starts with"
	OpEndsWith   Op = "ends with"
	OpHasAny     Op = "has any"
	OpHasAll     Op = "has all"
	OpHasNone    Op = "has none"
	OpWithin     Op = "within" // its value is a number of days
	OpMissing    Op = "is missing"
)

// Literal is a value as it was written. Only a tag's type gives it a meaning:
// text may be a date, for one.
type Literal struct {
	Extent
	Kind LiteralKind
	Text string // the text without its quotes, the signed number, or true or false
	Days int    // after today, for TodayLiteral; the count, for OpWithin
}

// LiteralKind is how a literal was written.
type LiteralKind int

// The kinds of literals.
const (
	TextLiteral LiteralKind = iota
	NumberLiteral
	BoolLiteral
	TodayLiteral
)
