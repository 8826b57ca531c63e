package live

import (
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/tags"
)

// kind is the type that a value had when it arrived. It is stored in the log.
type kind uint8

const (
	kindNull kind = iota
	kindBool
	kindFloat
	kindDate
	kindTime
	kindText
	kindList
	// kindNumber is a whole number, and kindNumber+n one of n decimal places.
	kindNumber
)

// itemMark parts the items of a list. No UTF-8 text holds it.
const itemMark = "\xff"

// value is what an update gives one tag, in a form that no generation decides.
type value struct {
	kind  kind
	units int64  // of a whole type, or the bits of a float
	text  string // of text, or a list
}

func (k kind) textual() bool { return k == kindText || k == kindList }

var typeOfKind = [kindNumber]tags.Type{kindBool: tags.Bool, kindDate: tags.Day, kindTime: tags.Time, kindText: tags.String, kindList: tags.List}

// code returns the value's code under a tag, which is 0 for text, and whether
// the tag can hold it at all. A build may have changed the tag's type, and then
// only numbers carry over.
func (v value) code(tag *tags.Tag) (code uint64, fits bool) {
	switch {
	case v.kind == kindNull:
		return 0, true
	case v.kind == kindFloat || v.kind >= kindNumber:
		code = v.numberCode(tag)
	case typeOfKind[v.kind] != tag.Type:
	case v.kind.textual():
		return 0, true
	default:
		code = tag.Storage.StepCode(v.units)
	}
	return code, code != 0
}

func (v value) numberCode(tag *tags.Tag) uint64 {
	places := int(v.kind) - int(kindNumber)
	switch {
	case !tag.Type.Numeric():
		return 0
	case tag.Type == tags.Float && v.kind == kindFloat:
		return tags.FloatCode(math.Float64frombits(uint64(v.units)))
	case tag.Type == tags.Float:
		return tags.FloatCode(decimal.New(v.units, -int32(places)).InexactFloat64())
	case v.kind == kindFloat:
		if exact, ok := readNumber(strconv.AppendFloat(nil, math.Float64frombits(uint64(v.units)), 'g', -1, 64)); ok {
			return exact.numberCode(tag)
		}
		return 0
	case places > tag.Scale:
		return 0
	}
	factor := int64(math.Pow10(tag.Scale - places))
	if v.units > math.MaxInt64/factor || v.units < math.MinInt64/factor {
		return 0
	}
	return tag.Storage.StepCode(v.units * factor)
}

func (v value) items() []string {
	if v.text == "" {
		return nil
	}
	return strings.Split(v.text, itemMark)
}

// readNumber reads a JSON number exactly, but for stray digits past tags.MaxScale
// places. It reports whether the digits fit in 64 bits.
func readNumber(text []byte) (value, bool) {
	const safeDigits = 18
	if len(text) > safeDigits {
		return readLongNumber(string(text))
	}
	units, places := int64(0), 0
	for i, c := range text {
		switch c {
		case '-':
		case '.':
			places = len(text) - i - 1
		case 'e', 'E':
			return readLongNumber(string(text))
		default:
			units = units*10 + int64(c-'0')
		}
	}
	if places > tags.MaxScale {
		return readLongNumber(string(text))
	}
	for ; places > 0 && units%10 == 0; places-- {
		units /= 10
	}
	if text[0] == '-' {
		units = -units
	}
	return value{kind: kindNumber + kind(places), units: units}, true
}

func readLongNumber(text string) (value, bool) {
	const longest = 100
	// An exponent could ask for a billion digits, so the size is judged first.
	size, err := strconv.ParseFloat(text, 64)
	if size = math.Abs(size); err != nil || size > 1e19 || len(text) > longest {
		return value{}, false
	}
	if size < 1e-11 {
		return value{kind: kindNumber}, true
	}
	exact, err := decimal.NewFromString(text)
	whole, fraction, _ := strings.Cut(exact.Round(tags.MaxScale).String(), ".")
	units, tooLong := strconv.ParseInt(whole+fraction, 10, 64)
	return value{kind: kindNumber + kind(len(fraction)), units: units}, err == nil && tooLong == nil
}
