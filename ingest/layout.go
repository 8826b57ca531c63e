package ingest

import (
	"fmt"
	"slices"

	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
)

// The columns that every stream's table has.
const (
	keyColumn      = "key"
	timeColumn     = "time"
	idColumn       = "id"
	revisionColumn = "revision"
)

// increaseSuffix names the column that holds a counter's increases, beside its readings.
const increaseSuffix = "_increase"

// storedDigits is how many digits always fit a slot of numbers.
const storedDigits = 18

// layout is what a stream has learnt of its columns. It is stored as JSON.
type layout struct {
	Columns []column      `json:"columns"`
	Time    cells.Reading `json:"time"`
	Serial  int           `json:"serial"` // counts the stored columns
	Zone    string        `json:"zone"`   // of the table's day column
	Keep    int           `json:"keep"`   // the days after which the table drops rows; 0 for never
}

// column is one of a stream's own columns.
type column struct {
	Name    string        `json:"name"`
	Reading cells.Reading `json:"reading"`
	Digits  int           `json:"digits,omitempty"` // the most that a number has had before its point
	// Slots are where its values lie, newest first. A column that changes its type
	// or gains decimal places gets a new one, so that no row is ever rewritten.
	Slots []slot `json:"slots"`
}

// slot is a stored column, in the Open form or as text.
type slot struct {
	Name    string    `json:"name"`
	Type    tags.Type `json:"type"`
	Scale   int       `json:"scale,omitempty"`
	Counter bool      `json:"counter,omitempty"`
}

func (l *layout) find(name string) int {
	return slices.IndexFunc(l.Columns, func(c column) bool { return sameName(c.Name, name) })
}

func (l layout) clone() layout {
	l.Columns = slices.Clone(l.Columns)
	return l
}

// place returns the column of that name, with a slot that fits the decision.
func (l *layout) place(name string, decision cells.Decision, counter bool) (column, error) {
	at := l.find(name)
	if at < 0 {
		at, l.Columns = len(l.Columns), append(l.Columns, column{Name: name})
	}
	c, want := &l.Columns[at], slot{Type: decision.Type, Scale: decision.Scale, Counter: counter}
	c.Reading = decision.Reading
	// More places must not push earlier numbers out of range. The rows that need them are rejected.
	want.Scale = min(want.Scale, max(0, storedDigits-c.Digits))
	if len(c.Slots) > 0 {
		if has := c.Slots[0]; has.Type == want.Type && has.Scale >= want.Scale && has.Counter == counter {
			return *c, nil
		}
	}
	for _, earlier := range c.Slots {
		if want.Type == tags.Decimal {
			want.Scale = max(want.Scale, earlier.Scale)
		}
		if earlier.readAs(want, "") == "" {
			return *c, fmt.Errorf("earlier rows hold it as %s, which cannot be read as %s; set that type again, or give the stream a new name", earlier.Type, want.Type)
		}
	}
	want.Name, l.Serial = fmt.Sprint("c", l.Serial), l.Serial+1
	c.Slots = slices.Concat([]slot{want}, c.Slots)
	return *c, nil
}

// sqlType returns the slot's type in ClickHouse.
func (s slot) sqlType() string {
	switch s.Type {
	case tags.String:
		return "String"
	case tags.List:
		return "Array(String)"
	case tags.Float:
		return "Nullable(Float64)"
	}
	return "Nullable(Int64)"
}

// readAs returns the slot's values in another's terms, or "" if they have none there.
func (s slot) readAs(to slot, suffix string) string {
	stored := s.Name + suffix
	if s.Type == to.Type && s.Scale == to.Scale {
		return stored
	}
	text := stored
	switch s.Type {
	case tags.Int, tags.Float:
		text = fmt.Sprintf("ifNull(toString(%s), '')", stored)
	case tags.Decimal:
		text = fmt.Sprintf("ifNull(toString(toDecimal128(%s, %d) / %s), '')", stored, s.Scale, powerOfTen(s.Scale))
	case tags.String:
	default:
		return ""
	}
	switch to.Type {
	case tags.String:
		return text
	case tags.Float:
		return "toFloat64OrNull(" + text + ")"
	case tags.Decimal:
		return fmt.Sprintf("accurateCastOrNull(toInt128(toDecimal128OrNull(%s, %d) * %s), 'Int64')", text, to.Scale, powerOfTen(to.Scale))
	case tags.Int:
		if s.Type == tags.String {
			return "toInt64OrNull(" + text + ")"
		}
	}
	return ""
}

func powerOfTen(places int) string { return "1000000000"[:places+1] }

// valueSQL returns the column's values over all its slots: as they came, or
// with increaseSuffix, a counter's increases.
func (c column) valueSQL(suffix string) (sql string) {
	for _, s := range slices.Backward(c.Slots) {
		if suffix != "" && !s.Counter {
			continue
		}
		switch value := s.readAs(c.Slots[0], suffix); {
		case sql == "":
			sql = value
		case c.Slots[0].Type == tags.String || c.Slots[0].Type == tags.List:
			sql = fmt.Sprintf("if(notEmpty(%s), %[1]s, %s)", value, sql)
		default:
			sql = fmt.Sprintf("ifNull(%s, %s)", value, sql)
		}
	}
	return sql
}

// tag describes values of the slot's type that an expression gives.
func (s slot) tag(name, sql string) *tags.Tag {
	form := tags.Open
	if s.Type == tags.String || s.Type == tags.List {
		form = tags.Text
	}
	return &tags.Tag{Name: name, Type: s.Type, Scale: s.Scale, Storage: tags.Storage{Column: sql, Form: form}}
}
