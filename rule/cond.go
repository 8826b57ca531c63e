package rule

import (
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/tags"
)

// Cond is a checked rule in normal form: a few primitives in which missing
// values, dates and decimals are already settled, so that the engines'
// translators have nothing left to disagree about.
//
// Every test is false where its tag is missing, and Not is the exact
// complement.
type Cond interface{ isCond() }

type (
	// Const selects everything or nothing. It occurs only as a whole Cond.
	Const bool
	// And holds where all of two or more conditions do.
	And []Cond
	// Or holds where any of two or more conditions does.
	Or []Cond
	// Not holds where Cond does not.
	Not struct{ Cond Cond }

	// Present holds where the tag has a value.
	Present struct{ Tag *tags.Tag }

	// In holds where the value, or any item of a list, is one of Values, which
	// are sorted, distinct and never empty.
	In struct {
		Tag    *tags.Tag
		Values []tags.Value
	}

	// Range holds from From up to but not including To. A nil end is open.
	Range struct {
		Tag      *tags.Tag
		From, To tags.Value
	}

	// Match holds where the folded text (see tags.Fold) has Text, which is
	// folded and never empty, at Place.
	Match struct {
		Tag   *tags.Tag
		Place Place
		Text  string
	}

	// Codes holds where the stored code, or any code of a list, lies in one of
	// Spans, which are sorted, apart, never empty and never hold 0. Only Lower
	// makes it.
	Codes struct {
		Tag   *tags.Tag
		Spans []Span
	}

	// Among holds for the products in Set, which is never empty. It may have
	// others too, that the generation lacks.
	Among struct{ Set *members.Set }
)

// Span is a run of codes, both ends included.
type Span struct{ First, Last uint64 }

// Place is where in a text a Match must be.
type Place int

// The places of a Match.
const (
	Anywhere Place = iota
	AtStart
	AtEnd
)

func (Const) isCond()   {}
func (And) isCond()     {}
func (Or) isCond()      {}
func (Not) isCond()     {}
func (Present) isCond() {}
func (In) isCond()      {}
func (Range) isCond()   {}
func (Match) isCond()   {}
func (Codes) isCond()   {}
func (Among) isCond()   {}
