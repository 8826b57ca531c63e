package cells

import (
	"regexp"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
)

// The layouts that inference gives. They stand for the order of day and month,
// whatever the separator and whether or not a time follows.
const (
	dayFirstLayout   = "DD/MM/YYYY"
	monthFirstLayout = "MM/DD/YYYY"
)

var (
	compactDate = layout{"YYYY", "MM", "DD"}
	compactTime = layout{"YYYY", "MM", "DD", "HH", "mm", "ss"}

	layoutPiece = regexp.MustCompile(`(?s)S{3,}|(?i:y+|m+|d+|h+|s+|am/pm|a|z+)|.`)
	fields      = []string{"YYYY", "YY", "MMM", "MM", "M", "DD", "D", "HH", "H", "mm", "ss", "SSS", "A", "Z"}
)

// layout is a user's format, as a run of fields and literal characters.
type layout []string

// parseLayout takes letters in either case, as spreadsheets do: an m means
// minutes after hours or before seconds, and months elsewhere.
func parseLayout(format string) (layout, error) {
	var l layout
	lastField := ""
	for _, at := range layoutPiece.FindAllStringIndex(format, -1) {
		piece := strings.ToUpper(format[at[0]:at[1]])
		switch piece[0] {
		case 'M':
			if strings.HasPrefix(lastField, "H") || strings.HasPrefix(strings.ToLower(format[at[1]:]), ":s") {
				piece = "mm"
			}
			piece = piece[:min(len(piece), 3)]
		case 'S':
			if piece = "ss"; lastField == "ss" {
				piece = "SSS"
			}
		case 'A', 'Z':
			piece = piece[:1]
		}
		if slices.Contains(fields, piece) {
			lastField = piece
		} else if piece == "%" || isLetter(piece[0]) && piece != "T" {
			l = nil
			break
		}
		l = append(l, piece)
	}
	if l.position('Y') < 0 || l.position('M') < 0 {
		return nil, fault.Invalid("the format %q cannot be read; write it with YYYY, MM, DD, HH, mm and ss, as in DD/MM/YYYY HH:mm", format)
	}
	return l, nil
}

// position finds the field that starts with the letter, or gives -1.
func (l layout) position(letter byte) int {
	return slices.IndexFunc(l, func(piece string) bool { return piece[0] == letter })
}

func (l layout) hasClock() bool { return l.position('H') >= 0 }

// order says how the layout has day and month, if it has them before the year.
func (l layout) order() side {
	day, month := l.position('D'), l.position('M')
	switch {
	case day < 0 || l.position('Y') < max(day, month):
		return undecided
	case day < month:
		return dayFirst
	}
	return monthFirst
}

// scan reads a cell that follows the layout exactly, but for leading zeros.
func (l layout) scan(m *moment, cell string) bool {
	*m = moment{day: 1}
	c := cursor{cell}
	for i, piece := range l {
		// A field that touches another must be full, or 1112026 could be either of two days.
		least := 1
		if len(piece) == 2 && (i > 0 && isLetter(l[i-1][0]) || i+1 < len(l) && isLetter(l[i+1][0])) {
			least = 2
		}
		if !m.scanPiece(&c, piece, least) {
			return false
		}
	}
	return c.rest == ""
}

func (m *moment) scanPiece(c *cursor, piece string, least int) (ok bool) {
	length := 0
	switch piece {
	case "YYYY":
		m.year, length = c.number(4)
		return length == 4
	case "YY":
		m.year, length = c.number(2)
		m.year = fullYear(m.year)
		return length == 2
	case "MMM":
		m.month = c.name(monthNames)
		return m.month > 0
	case "MM", "M":
		m.month, length = c.number(2)
	case "DD", "D":
		m.day, length = c.number(2)
	case "HH", "H":
		m.hour, length = c.number(2)
		m.hasClock = true
	case "mm":
		m.minute, length = c.number(2)
	case "ss":
		m.second, length = c.number(2)
	case "SSS":
		m.micros, ok = c.fraction()
		return ok
	case "A":
		return m.scanHalfDay(c)
	case "Z":
		return m.scanOffset(c)
	case " ":
		return c.spaces()
	default:
		return c.take(piece)
	}
	return length >= least
}

// markOf reads a number format such as 1.234,5 or #,##0.00, whose last point or comma is the decimal mark.
func markOf(format string) side {
	last := strings.LastIndexAny(format, ".,")
	if last < 0 || strings.Trim(format, "0123456789#.,' \u00a0") != "" {
		return undecided
	}
	// In 1,234 and 1.234.567 the only marks part thousands.
	partsThousands := len(format)-last == len(",234") && format[0] != '0' &&
		strings.Trim(format, "0123456789#"+format[last:last+1]) == ""
	if (format[last] == ',') != partsThousands {
		return decimalComma
	}
	return decimalPoint
}
