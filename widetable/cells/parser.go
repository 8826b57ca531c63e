package cells

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/records"
)

// Parser reads the cells of one column. It is safe for concurrent use.
type Parser struct {
	decision Decision
	zone     *time.Location
	mark     byte
	layout   layout // nil if there is none
	order    side
	// strict says that cells outside the layout cannot be trusted to mean what they usually do, as under YYYY-DD-MM.
	strict bool
}

// NewParser returns a parser that reads times without a zone in zone, which is UTC if nil.
func NewParser(d Decision, zone *time.Location) (*Parser, error) {
	if !slices.Contains(tags.Types, d.Type) || d.Scale < 0 || d.Scale > tags.MaxScale {
		return nil, fault.Invalid("cells cannot be read as type %q with %d decimal places", d.Type, d.Scale)
	}
	p := &Parser{decision: d, zone: zone, mark: '.'}
	if zone == nil {
		p.zone = time.UTC
	}
	if d.Type != tags.Decimal {
		p.decision.Scale = 0
	}
	if d.DecimalComma {
		p.mark = ','
	}
	if d.Layout != "" && (d.Type == tags.Day || d.Type == tags.Time) {
		l, err := parseLayout(d.Layout)
		if err != nil {
			return nil, err
		}
		p.layout, p.order = l, l.order()
		p.strict = l.position('Y') < l.position('D') && l.position('D') < l.position('M')
	}
	return p, nil
}

// Whole reads a bool as 0 or 1, an int, a decimal in units of 10^-Scale, a date
// in days since 1970, or a time in Unix microseconds.
func (p *Parser) Whole(cell string) (n int64, present bool, err error) {
	if cell = trim(cell); cell == "" {
		return 0, false, nil
	}
	switch p.decision.Type {
	case tags.Int, tags.Decimal:
		return p.units(cell)
	case tags.Bool:
		return flag(cell)
	case tags.Day, tags.Time:
		return p.instant(cell)
	}
	return 0, false, fmt.Errorf("a %s has no whole units", p.decision.Type)
}

// Float reads any number.
func (p *Parser) Float(cell string) (value float64, present bool, err error) {
	if cell = trim(cell); cell == "" {
		return 0, false, nil
	}
	var x number
	if present, err = p.number(&x, cell); !present {
		return 0, false, err
	}
	var text [64]byte
	value, err = strconv.ParseFloat(string(x.appendTo(text[:0])), 64)
	return value, err == nil, err
}

// Text reads a cell as text, which is "" if missing. A list's items are joined by |.
func (p *Parser) Text(cell string) string {
	switch cell = tags.Clean(cell); {
	case cell == hiveNull:
		return ""
	case strings.HasPrefix(cell, records.ListMark):
		return strings.Join(p.List(cell), defaultSeparator)
	}
	return cell
}

// Value reads a cell of any type. It is nil if missing.
func (p *Parser) Value(cell string) (tags.Value, error) {
	switch p.decision.Type {
	case tags.String:
		text := p.Text(cell)
		return valueIf(text, text != "", nil)
	case tags.List:
		items := p.List(cell)
		return valueIf(items, len(items) > 0, nil)
	case tags.Float:
		return valueIf(p.Float(cell))
	case tags.Decimal:
		return valueIf(p.decimal(trim(cell)))
	}
	n, present, err := p.Whole(cell)
	switch p.decision.Type {
	case tags.Bool:
		return valueIf(n == 1, present, err)
	case tags.Day:
		return valueIf(tags.Date(n), present, err)
	case tags.Time:
		return valueIf(time.UnixMicro(n).UTC(), present, err)
	}
	return valueIf(n, present, err)
}

func valueIf[T any](value T, present bool, err error) (tags.Value, error) {
	if !present {
		return nil, err
	}
	return value, nil
}

// refuse returns the error for a cell that is not what is wanted, or nil if it only says that there is no value.
func refuse(cell, wanted string) error {
	if meaningOf(cell) == noValue {
		return nil
	}
	return cellError(cell, "is not "+wanted)
}

func cellError(cell, complaint string) error {
	if items, isList := strings.CutPrefix(cell, records.ListMark); isList {
		cell = "[" + strings.ReplaceAll(items, records.ListMark, ", ") + "]"
	}
	return fault.Invalid("%q %s", shorten(cell), complaint)
}

func flag(cell string) (int64, bool, error) {
	if len(cell) == 1 && cell[0]-'0' <= 1 {
		return int64(cell[0] - '0'), true, nil
	}
	switch word := meaningOf(cell); {
	case word == trueWord || word == trueLetter || cell == "1.0":
		return 1, true, nil
	case word == falseWord || word == falseLetter || cell == "0.0":
		return 0, true, nil
	}
	return 0, false, refuse(cell, "true or false")
}

func (p *Parser) number(x *number, cell string) (present bool, err error) {
	switch ok := x.scan(cell, p.mark); {
	case ok && x.padded && !p.decision.Declared:
		return false, cellError(cell, "would lose its leading zero or plus as a number; set `type: string` to keep it, or `type: "+
			string(p.decision.Type)+"` to drop it")
	case ok:
		return true, nil
	case p.decision.Type == tags.Int:
		return false, refuse(cell, "a whole number")
	case p.decision.DecimalComma:
		return false, refuse(cell, "a number with a decimal comma")
	}
	return false, refuse(cell, "a number")
}

func (p *Parser) units(cell string) (int64, bool, error) {
	scale := p.decision.Scale
	if n, places, ok := plainNumber(cell, p.mark); ok && places <= scale && len(cell)+scale <= exactDigits {
		for range scale - max(places, 0) {
			n *= 10
		}
		return n, true, nil
	}
	var x number
	if present, err := p.number(&x, cell); !present {
		return 0, false, err
	}
	x.round(tags.MaxScale)
	n, ok := x.units(scale)
	switch {
	case ok:
		return n, true, nil
	case x.places() <= scale:
		return 0, false, cellError(cell, "is too large")
	case p.decision.Type == tags.Int:
		return 0, false, cellError(cell, "is not a whole number")
	}
	return 0, false, cellError(cell, fmt.Sprintf("has more than %d decimal places", scale))
}

func (p *Parser) decimal(cell string) (value decimal.Decimal, present bool, err error) {
	if cell == "" {
		return value, false, nil
	}
	var x number
	if present, err = p.number(&x, cell); !present {
		return value, false, err
	}
	if x.round(tags.MaxScale); x.point+max(x.places(), p.decision.Scale) > maxDigits {
		return value, false, cellError(cell, fmt.Sprintf("is too large: a decimal has at most %d digits", maxDigits))
	}
	value, err = decimal.NewFromString(string(x.appendTo(nil)))
	return value, err == nil, err
}

// ISO respells a date or time for a reader that knows the zone: it has an offset
// only if the cell does. It is "" if missing.
func (p *Parser) ISO(cell string) (string, error) {
	var m moment
	if cell = trim(cell); !p.scanMoment(&m, cell) {
		return "", p.refuseMoment(&m, cell)
	}
	if m.hasOffset {
		return time.UnixMicro(m.unixMicro(time.UTC)).UTC().Format(time.RFC3339Nano), nil
	}
	return time.UnixMicro(m.unixMicro(time.UTC)).UTC().Format("2006-01-02T15:04:05.999999"), nil
}

func (p *Parser) refuseMoment(m *moment, cell string) error {
	wanted := "a " + string(p.decision.Type)
	switch {
	case !p.decision.Declared && isSerial(cell):
		wanted += "; set `type: " + string(p.decision.Type) + "` if it is a spreadsheet's count of days"
	case p.layout != nil:
		wanted += " in the format " + p.decision.Layout
	case m.unordered && m.day <= 12:
		wanted += " that can be read without a `format`, such as " + dayFirstLayout
	}
	return refuse(cell, wanted)
}

func (p *Parser) instant(cell string) (int64, bool, error) {
	var m moment
	if !p.scanMoment(&m, cell) {
		return 0, false, p.refuseMoment(&m, cell)
	}
	if p.decision.Type == tags.Day {
		return int64(m.date(p.zone)), true, nil
	}
	return m.unixMicro(p.zone), true, nil
}

func (p *Parser) scanMoment(m *moment, cell string) bool {
	switch {
	case p.layout != nil && p.layout.scan(m, cell):
		return m.valid()
	case p.strict:
		return false
	case !m.scan(cell):
		// Under a layout such as DDMMYYYY, other runs of digits are mistakes.
		usual := p.layout == nil || p.decision.Layout == dayFirstLayout || p.decision.Layout == monthFirstLayout
		return p.decision.Declared && (p.layout == nil && m.scanDigits(cell) || usual && m.scanSerial(cell)) && m.valid()
	case !m.unordered:
		return m.valid()
	case p.order == undecided && (p.layout != nil || m.day != m.month && max(m.day, m.month) <= 12):
		return false
	case p.order == monthFirst || p.order == undecided && m.month > 12:
		m.swap()
	}
	return m.valid()
}
