package tags

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/assort-dev/assort/internal/vector"
)

// Form is the way that a tag's values are written in a ClickHouse column.
//
// In a day table every tag is either a code or text, and neither is ever NULL.
// A code is an unsigned number that sorts as the value does, with 0 for
// missing. Text sorts as the value does too, with the empty string for missing.
// A list is an array of either, and empty when missing.
type Form string

// The forms. All but Open occur in day tables.
const (
	// Open holds any value of a type other than text and lists: NULL, or a
	// Float64, or a signed number of units. Source rows are in this form.
	Open Form = "open"
	// Steps codes a whole type: units = Base + (code-1)*Step. It also codes a
	// float whose every value is a short decimal, in units of the last of Places.
	Steps Form = "steps"
	// Dictionary codes text and list items: the value is Dictionary[code-1].
	Dictionary Form = "dictionary"
	// FloatBits codes a float by its 32 or 64 bits, rearranged to sort.
	FloatBits Form = "float"
	// Text holds text and list items as they are.
	Text Form = "text"
	// Digits holds a whole type whose range outgrows 64 bits, as padded text.
	Digits Form = "digits"
)

// Storage says where and how a tag is stored in ClickHouse.
type Storage struct {
	Column     string   `json:"column"` // an identifier that needs no quoting
	Form       Form     `json:"form"`
	Bits       int      `json:"bits,omitempty"` // of a code: 8, 16, 32 or 64
	Base       int64    `json:"base,omitempty"`
	Step       uint64   `json:"step,omitempty"`
	Places     int      `json:"places,omitempty"`     // of a float in Steps
	Top        uint64   `json:"top,omitempty"`        // the greatest code of Steps
	Dictionary []string `json:"dictionary,omitempty"` // in byte order
	// Common is, for a flag or a Dictionary tag, an estimate of the code that most products have.
	Common uint64 `json:"common,omitempty"`
}

// Coded reports whether the column holds codes, or lists of them.
func (s *Storage) Coded() bool { return s.Bits != 0 }

// StepsStorage returns the narrowest storage for units from least to greatest,
// all of which are a multiple of step away from least.
func StepsStorage(least, greatest *big.Int, step uint64) Storage {
	span := new(big.Int).Sub(greatest, least)
	// Two codes stay free at the top, for the end of a range and for engines' own use.
	if !least.IsInt64() || !greatest.IsInt64() || span.Uint64()/step > math.MaxUint64-3 {
		return Storage{Form: Digits}
	}
	top := span.Uint64()/step + 1
	return Storage{Form: Steps, Bits: bitsFor(top), Base: least.Int64(), Step: step, Top: top}
}

// DictionaryStorage returns the storage for text that is always one of values.
func DictionaryStorage(values []string) Storage {
	sorted := slices.Compact(slices.Sorted(slices.Values(values)))
	return Storage{Form: Dictionary, Bits: bitsFor(uint64(len(sorted))), Dictionary: sorted}
}

func bitsFor(top uint64) int {
	bits := 8
	for bits < 64 && top>>bits != 0 {
		bits *= 2
	}
	return bits
}

// CodeSpan returns the least and greatest code that stand for a value. The
// first is the greater if none does.
func (s *Storage) CodeSpan() (first, last uint64) {
	switch {
	case s.Form == Dictionary:
		return 1, uint64(len(s.Dictionary))
	case s.Form == FloatBits && s.Bits == 32:
		last = uint64(math.Float32bits(math.MaxFloat32)) | 1<<31
		return ^last & math.MaxUint32, last
	case s.Form == FloatBits:
		last = math.Float64bits(math.MaxFloat64) | 1<<63
		return ^last, last
	}
	return 1, s.Top
}

// Decode returns the value, or list item, that a code stands for.
func (t *Tag) Decode(code uint64) Value {
	s := &t.Storage
	switch {
	case code == 0:
		return nil
	case s.Form == Dictionary:
		return s.Dictionary[code-1]
	case s.Form == Steps:
		return t.fromUnits(s.units(code))
	}
	sign := uint64(1) << (s.Bits - 1)
	bits := code ^ sign
	if code&sign == 0 {
		bits = ^code
	}
	if s.Bits == 64 {
		return math.Float64frombits(bits)
	}
	// A 32-bit 4.1 means 4.1, and not the 4.099999904632568 that widening gives.
	value, _ := strconv.ParseFloat(strconv.FormatFloat(float64(math.Float32frombits(uint32(bits))), 'g', -1, 32), 64)
	return value
}

// units returns what a code of the Steps form stands for.
func (s *Storage) units(code uint64) int64 { return s.Base + int64((code-1)*s.Step) }

// Ceiling returns the least code whose value is v or more, or one past the
// last code if there is none.
func (t *Tag) Ceiling(v Value) uint64 {
	below := func(code uint64) bool { return Compare(t.Decode(code), v) < 0 }
	if t.Type == Decimal && t.Storage.Form == Steps { // comparing decimals allocates at every step
		if units := t.Units(v); units.IsInt64() {
			below = func(code uint64) bool { return t.Storage.units(code) < units.Int64() }
		}
	}
	low, last := t.Storage.CodeSpan()
	for high := last + 1; low < high; {
		if middle := low + (high-low)/2; below(middle) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// digitsOffset lifts every 128-bit number above zero; digitsWidth holds the sum.
var digitsOffset = new(big.Int).Lsh(big.NewInt(1), 127)

const digitsWidth = 39

// DigitsText returns the text that stores v in the Digits form. A value beyond
// the form's range gives text that sorts before or after all stored values.
func (t *Tag) DigitsText(v Value) string {
	lifted := t.Units(v)
	lifted.Add(lifted, digitsOffset)
	switch {
	case lifted.Sign() < 0:
		return "0"
	case lifted.BitLen() > 128:
		return "9"
	}
	return fmt.Sprintf("%0*d", digitsWidth, lifted)
}

// DecodeText returns the value, or list item, that stored text stands for.
func (t *Tag) DecodeText(text string) Value {
	if text == "" {
		return nil
	}
	if t.Storage.Form != Digits {
		return text
	}
	units, _ := new(big.Int).SetString(text, 10)
	return t.FromUnits(units.Sub(units, digitsOffset))
}

// Value returns one row's value from a run of the tag's day table column.
func (t *Tag) Value(column *vector.Vector, row int) Value {
	if t.Type != List {
		return t.item(column, row)
	}
	first, end := column.Items(row)
	if first == end {
		return nil
	}
	items := make([]string, 0, end-first)
	for i := first; i < end; i++ {
		items = append(items, t.item(column, i).(string))
	}
	return items
}

func (t *Tag) item(column *vector.Vector, i int) Value {
	if t.Storage.Coded() {
		return t.Decode(column.Uint(i))
	}
	return t.DecodeText(string(column.Text(i)))
}
