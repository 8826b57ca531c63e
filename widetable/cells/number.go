package cells

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxDigits is the most that a decimal holds, before and after the point together.
	maxDigits = 38
	// exactDigits always fit an int64.
	exactDigits = 18
)

// number is a cell read as 0.digits × 10^point, and how it was written.
type number struct {
	digits   [maxDigits + 10]byte // without leading or trailing zeros; any more are dropped
	n        int
	point    int
	negative bool

	marked   bool // with a decimal mark
	grouped  bool // with points or commas between thousands
	exponent bool
	padded   bool // as codes are: 007, +4930123456
	currency rune
}

// scan reads a trimmed cell whose decimal mark, if it has one, is mark.
func (x *number) scan(cell string, mark byte) bool {
	*x = number{}
	plus := false
	if !isDigit(cell[0]) || !isDigit(cell[len(cell)-1]) {
		var ok bool
		if cell, plus, ok = x.stripSigns(cell); !ok {
			return false
		}
	}
	rest, written := x.scanWhole(cell, mark)
	if written < 0 {
		return false
	}
	const shortestPhoneNumber = 8
	x.padded = written > 1 && x.point < written || plus && written >= shortestPhoneNumber && rest == "" && !x.grouped
	if b, size := symbol(rest); b == mark {
		x.marked, rest = true, rest[size:]
		for b, size = symbol(rest); isDigit(b); b, size = symbol(rest) {
			if written, rest = written+1, rest[size:]; x.n == 0 && b == '0' {
				x.point--
			} else {
				x.push(b)
			}
		}
	}
	if written == 0 || rest != "" && !x.scanExponent(rest) {
		return false
	}
	x.dropZeros()
	return x.point <= 308 || x.point == 309 && string(x.digits[:x.n]) <= "17976931348623158" // the greatest float64
}

// scanWhole reads the digits before the mark and counts them, or gives -1 if they are grouped wrongly.
func (x *number) scanWhole(cell string, mark byte) (rest string, written int) {
	var separator byte
	run := 0 // digits since the last separator
	for {
		b, size := symbol(cell)
		switch {
		case isDigit(b):
			if run, written = run+1, written+1; b != '0' || x.point > 0 {
				x.push(b)
				x.point++
			}
		case b == mark || b != ',' && b != '.' && b != ' ' && b != '\'':
			if separator != 0 && run != 3 {
				return "", -1
			}
			x.grouped = separator == ',' || separator == '.'
			return cell, written
		case separator == 0 && run >= 1 && run <= 3 && x.point == run,
			b == separator && (run == 3 || run == 2 && b == ','): // 12,34,567 in India
			separator, run = b, 0
		default:
			return "", -1
		}
		cell = cell[size:]
	}
}

func (x *number) scanExponent(rest string) bool {
	if len(rest) < 2 || len(rest) > len("e-308") || rest[0]|0x20 != 'e' || x.grouped {
		return false
	}
	c := cursor{rest[1:]}
	sign := 1
	if !c.take("+") && c.take("-") {
		sign = -1
	}
	power, length := c.number(3)
	x.point, x.exponent = x.point+sign*power, true
	return length > 0 && c.rest == ""
}

// stripSigns takes off one sign (in front, behind, or an accountant's brackets) and one currency symbol.
func (x *number) stripSigns(cell string) (body string, plus, ok bool) {
	signs := 0
	for cell != "" {
		first, firstSize := utf8.DecodeRuneInString(cell)
		last, lastSize := utf8.DecodeLastRuneInString(cell)
		switch {
		case first == '(' && last == ')':
			x.negative, signs, cell = true, signs+1, cell[1:len(cell)-1]
		case isMinus(first) || first == '+':
			x.negative, plus, signs, cell = first != '+', first == '+', signs+1, cell[firstSize:]
		case isMinus(last):
			x.negative, signs, cell = true, signs+1, cell[:len(cell)-lastSize]
		case x.currency == 0 && isCurrency(first):
			x.currency, cell = first, strings.TrimSpace(cell[firstSize:])
		case x.currency == 0 && isCurrency(last):
			x.currency, cell = last, strings.TrimSpace(cell[:len(cell)-lastSize])
		default:
			return cell, plus, signs <= 1
		}
	}
	return "", false, false
}

func isMinus(r rune) bool { return r == '-' || r == '−' || r == '－' }

func isCurrency(r rune) bool { return r == '$' || r >= utf8.RuneSelf && unicode.Is(unicode.Sc, r) }

// symbol returns the first character of s as the ASCII one that it stands for in a number, or 0.
func symbol(s string) (b byte, size int) {
	if s != "" && s[0] < utf8.RuneSelf {
		return s[0], 1
	}
	return wideSymbol(s)
}

func wideSymbol(s string) (b byte, size int) {
	switch r, size := utf8.DecodeRuneInString(s); {
	case r >= '，' && r <= '９':
		return byte(r - '０' + '0'), size
	case r == '\u00a0' || r == '\u202f' || r == '\u2009':
		return ' ', size
	case r == '’':
		return '\'', size
	}
	return 0, 0
}

func (x *number) push(digit byte) {
	if x.n < len(x.digits) {
		x.digits[x.n] = digit
		x.n++
	}
}

func (x *number) dropZeros() {
	for x.n > 0 && x.digits[x.n-1] == '0' {
		x.n--
	}
	if x.n == 0 {
		x.point, x.negative = 0, false
	}
}

// places counts the digits needed after the point.
func (x *number) places() int { return max(0, x.n-x.point) }

// round keeps so many places, and rounds halves away from zero.
func (x *number) round(places int) {
	keep := x.point + places
	if keep >= x.n {
		return
	}
	up := keep >= 0 && x.digits[keep] >= '5'
	x.n = max(0, keep)
	if up {
		for x.n > 0 && x.digits[x.n-1] == '9' {
			x.n--
		}
		if x.n == 0 {
			x.digits[0], x.n, x.point = '0', 1, x.point+1
		}
		x.digits[x.n-1]++
	}
	x.dropZeros()
}

// isNoisy recognises a short number spoilt by binary arithmetic, such as
// 0.30000000000000004: one that is short again without its last digits.
func (x *number) isNoisy(places int) bool {
	const trusted, short = 14, 11
	clean := *x
	clean.round(trusted - x.point)
	return x.n > trusted && clean.n <= short && clean.places() <= places
}

// units returns the number times 10^scale, if that is whole and fits.
func (x *number) units(scale int) (int64, bool) {
	length := x.point + scale
	if x.n == 0 {
		return 0, true
	}
	if length < x.n || length > exactDigits+1 {
		return 0, false
	}
	var size uint64
	for _, digit := range x.digits[:x.n] {
		size = size*10 + uint64(digit-'0')
	}
	for range length - x.n {
		size *= 10
	}
	if x.negative {
		return -int64(size), size <= -math.MinInt64
	}
	return int64(size), size <= math.MaxInt64
}

// appendTo writes the number as strconv and package decimal read it.
func (x *number) appendTo(text []byte) []byte {
	if x.negative {
		text = append(text, '-')
	}
	text = append(append(append(text, '0'), x.digits[:x.n]...), 'e')
	return strconv.AppendInt(text, int64(x.point-x.n), 10)
}

// plainNumber reads the usual cell, such as 12 or -0.50, in one short loop. Its
// value is units × 10^-places, and places is -1 if it has no mark.
func plainNumber(cell string, mark byte) (units int64, places int, ok bool) {
	digits := cell
	if cell[0] == '-' {
		digits = cell[1:]
	}
	if len(digits) == 0 || len(digits) > exactDigits || len(digits) > 1 && digits[0] == '0' && digits[1] != mark {
		return 0, 0, false
	}
	places = -1
	for i := range len(digits) {
		switch b := digits[i]; {
		case isDigit(b):
			units = units*10 + int64(b-'0')
		case b == mark && places < 0 && i > 0:
			places = len(digits) - i - 1
		default:
			return 0, 0, false
		}
	}
	if cell[0] == '-' {
		units = -units
	}
	return units, places, true
}
