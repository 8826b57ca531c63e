package ingest

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
	"github.com/assort-dev/assort/widetable/cells"
)

// values is one column of a batch, parsed. Which field is used goes by its type.
type values struct {
	column
	wholes []proto.Nullable[int64]
	floats []proto.Nullable[float64]
	texts  []string
	lists  [][]string
}

// decide says how to read a column, given how it has been read so far.
func (b *batch) decide(name string, settings widetable.TagConfig, known cells.Reading) (cells.Decision, error) {
	var census cells.Census
	column, unit := b.column(name), settings.DroppedUnit()
	for row, cell := range column {
		if cell == "" {
			column[row] = string(settings.Default)
		} else if unit != "" {
			column[row] = cells.WithoutUnit(cell, unit)
		}
		if b.rows[row].problem == "" { // a rejected row must not settle a type for good
			census.Add(column[row], cells.Place{File: "the rows", Line: b.rows[row].line})
		}
	}
	declared := cells.Reading{Type: settings.Type, Layout: settings.Format, Separator: settings.Separator}
	hints := cells.Hints{Declared: declared, Published: known, Delimiter: b.delimiter}
	if decision, err := census.Decide(hints); err == nil {
		return decision, nil
	}
	for _, other := range b.cells { // they may show the file's decimal mark
		hints.Others = append(hints.Others, &cells.Census{})
		for _, cell := range other {
			hints.Others[len(hints.Others)-1].Add(cell, cells.Place{})
		}
	}
	return census.Decide(hints)
}

// parse reads a column, and rejects the rows whose cell does not fit it.
func (b *batch) parse(c column, decision cells.Decision, zone *time.Location) (*values, error) {
	decision.Scale = c.Slots[0].Scale
	parser, err := cells.NewParser(decision, zone)
	if err != nil {
		return nil, err
	}
	v := &values{column: c}
	for row, cell := range b.column(c.Name) {
		switch err = nil; decision.Type {
		case tags.String:
			v.texts = append(v.texts, parser.Text(cell))
		case tags.List:
			v.lists = append(v.lists, parser.List(cell))
		case tags.Float:
			v.floats = append(v.floats, proto.Nullable[float64]{})
			v.floats[row].Value, v.floats[row].Set, err = parser.Float(cell)
		default:
			v.wholes = append(v.wholes, proto.Nullable[int64]{})
			v.wholes[row].Value, v.wholes[row].Set, err = parser.Whole(cell)
		}
		if err != nil {
			b.reject(row, fmt.Sprintf("%s: %v", c.Name, err))
		}
	}
	return v, nil
}

// read types and parses a column, and notes in the layout what it has learnt.
// It returns nil for one that has had no value yet.
func (b *batch) read(l *layout, name string, settings widetable.TagConfig, expected tags.Type, counter bool, zone *time.Location) (*values, error) {
	at, known := l.find(name), cells.Reading{Type: expected}
	if at >= 0 {
		known = l.Columns[at].Reading
		known.Type = cmp.Or(known.Type, expected)
	}
	// A decimal comma is the habit of one sender's tables, and says nothing of another's JSON or plain CSV.
	pointed, comma := b.delimiter == 0 || b.delimiter == ',', known.DecimalComma
	known.DecimalComma = comma && !pointed
	decision, err := b.decide(name, settings, known)
	if err != nil || at < 0 && decision.Empty && !decision.Declared && expected == "" {
		return nil, err
	}
	c, err := l.place(name, decision, counter)
	if err != nil {
		return nil, err
	}
	v, err := b.parse(c, decision, zone)
	if err != nil {
		return nil, err
	}
	learnt := &l.Columns[l.find(name)]
	learnt.Digits = max(learnt.Digits, v.digits(b))
	learnt.Reading.DecimalComma = decision.DecimalComma || comma && pointed
	return v, nil
}

// digits returns the most that the sound rows' exact numbers have before their point.
func (v *values) digits(b *batch) int {
	if kind := v.Slots[0].Type; kind != tags.Int && kind != tags.Decimal {
		return 0
	}
	var most int64
	for row, number := range v.wholes {
		if b.rows[row].problem == "" {
			most = max(most, number.Value, -number.Value)
		}
	}
	return max(0, len(strconv.FormatInt(most, 10))-v.Slots[0].Scale)
}

// input returns some rows of the column, to be sent to its newest slot.
func (v *values) input(rows []int) proto.InputColumn {
	var data proto.ColInput
	switch v.Slots[0].Type {
	case tags.String:
		data = pick(new(proto.ColStr), v.texts, rows)
	case tags.List:
		data = pick(new(proto.ColStr).Array(), v.lists, rows)
	case tags.Float:
		data = pick(new(proto.ColFloat64).Nullable(), v.floats, rows)
	default:
		data = pick(new(proto.ColInt64).Nullable(), v.wholes, rows)
	}
	return proto.InputColumn{Name: v.Slots[0].Name, Data: data}
}

func pick[T any](to proto.ColumnOf[T], from []T, rows []int) proto.ColInput {
	for _, row := range rows {
		to.Append(from[row])
	}
	return to
}
