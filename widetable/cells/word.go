package cells

import "strings"

// hiveNull is the one spelling of a missing value that cannot be meant as text.
const hiveNull = `\N`

// meaning is what a word says in a column that is not text.
type meaning uint8

const (
	plainWord meaning = iota
	noValue
	trueWord
	falseWord
	trueLetter // or a word of another language: either may be a code, unless its opposite occurs
	falseLetter
)

// meaningOf looks up a trimmed cell, in any letter case.
func meaningOf(cell string) meaning {
	var lower [len("0000-00-00 00:00:00")]byte
	if len(cell) > len(lower) {
		return plainWord
	}
	for i := range len(cell) {
		if lower[i] = cell[i]; isLetter(cell[i]) {
			lower[i] |= 0x20
		}
	}
	switch string(lower[:len(cell)]) {
	case "true", "yes":
		return trueWord
	case "false", "no":
		return falseWord
	case "t", "y", "ja", "wahr", "oui", "vrai", "si", "sí", "sì", "verdadero", "是":
		return trueLetter
	case "f", "n", "nein", "falsch", "non", "faux", "falso", "否":
		return falseLetter
	case "", `\n`, "-", "--", "–", "—", "?", "n/a", "na", "n.a.", "<na>", "nan", "nat", "null", "(null)", "none", "nil",
		"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!",
		"0000-00-00", "0000-00-00 00:00:00", "00.00.0000", "00/00/0000", "00000000":
		return noValue
	}
	return plainWord
}

// isCode recognises identifiers that mix letters and digits, such as A17 and 12B, and bands such as 65+.
func isCode(cell string) bool {
	letter, digit := false, false
	for i := range len(cell) {
		switch b := cell[i]; {
		case isDigit(b):
			digit = true
		case isLetter(b) || b == '+' && i == len(cell)-1:
			letter = true
		case b != '-' && b != '_' && b != '.' && b != '/':
			return false
		}
	}
	return letter && digit
}

// WithoutUnit takes a unit, in any letter case, off the end of a number.
func WithoutUnit(cell, unit string) string {
	cell = trim(cell)
	if at := len(cell) - len(unit); at > 0 && strings.EqualFold(cell[at:], unit) {
		if number := trim(cell[:at]); isDigit(number[len(number)-1]) {
			return number
		}
	}
	return cell
}

// isMeasure recognises a number with a short unit, such as 12 kg and 4.5%.
func isMeasure(cell string) bool {
	const longestUnit = 4
	end := 0
	for end < len(cell) && (isDigit(cell[end]) || cell[end] == '.' || cell[end] == ',' || end == 0 && cell[0] == '-') {
		end++
	}
	unit := cell[end:]
	if end == 0 || !isDigit(cell[end-1]) || unit == "" || len(unit) > 1+longestUnit {
		return false
	}
	return unit == "%" || unit[0] == ' ' && !strings.ContainsAny(unit, "0123456789")
}
