package widetable

import (
	"fmt"
	"time"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
)

// addColumn adds a column of the narrowest type that a census allows, and
// returns it as the staging table will have it.
func (b *block) addColumn(name string, decision cells.Decision, zone *time.Location) (*column, error) {
	parser, err := cells.NewParser(decision, zone)
	if err != nil {
		return nil, err
	}
	stored := fmt.Sprintf("c%d", len(b.cells))
	c := newColumn(name, decision.Type, decision.Scale, stored)
	var (
		data proto.ColInput
		add  func(string) error
	)
	switch digits := digitsOf(decision); {
	case decision.Type == tags.String:
		texts := new(proto.ColStr)
		data, add = texts, func(cell string) error { texts.Append(parser.Text(cell)); return nil }
	case decision.Type == tags.List:
		lists := new(proto.ColStr).Array()
		data, add = lists, func(cell string) error { lists.Append(parser.List(cell)); return nil }
	case decision.Type == tags.Float:
		data, add = nullable(new(proto.ColFloat64), parser.Float)
	case digits <= 2:
		data, add = nullable(new(proto.ColInt8), parser.Whole)
	case digits <= 4:
		data, add = nullable(new(proto.ColInt16), parser.Whole)
	case digits <= 9:
		data, add = nullable(new(proto.ColInt32), parser.Whole)
	case digits <= 18 || decision.Type != tags.Decimal:
		data, add = nullable(new(proto.ColInt64), parser.Whole)
	default:
		data, add = wideDecimals(c.Tag, parser)
		c.set(c.Type, c.Scale, "toInt128OrNull("+stored+")")
	}
	b.input = append(b.input, proto.InputColumn{Name: stored, Data: data})
	b.names, b.cells = append(b.names, name), append(b.cells, add)
	return c, nil
}

// digitsOf returns how many digits the units of a whole type may have.
func digitsOf(decision cells.Decision) int {
	switch decision.Type {
	case tags.Bool:
		return 1
	case tags.Day:
		return 7
	case tags.Time:
		return 18
	}
	return decision.Digits + decision.Scale + 1 // rounding may carry
}

type number interface {
	int8 | int16 | int32 | int64 | float64
}

func nullable[Stored, Parsed number](values proto.ColumnOf[Stored], parse func(string) (Parsed, bool, error)) (proto.ColInput, func(string) error) {
	data := proto.NewColNullable(values)
	return data, func(cell string) error {
		value, present, err := parse(cell)
		if err == nil && Parsed(Stored(value)) != value {
			err = fmt.Errorf("%q is out of range", cell)
		}
		data.Append(proto.Nullable[Stored]{Value: Stored(value), Set: present && err == nil})
		return err
	}
}

// wideDecimals sends units that outgrow 64 bits as their digits.
func wideDecimals(tag tags.Tag, parser *cells.Parser) (proto.ColInput, func(string) error) {
	const maxBits = 127
	texts := new(proto.ColStr)
	return texts, func(cell string) error {
		value, err := parser.Value(cell)
		digits := ""
		if err == nil && value != nil {
			if units := tag.Units(value); units.BitLen() <= maxBits {
				digits = units.String()
			} else {
				err = fmt.Errorf("%q has more than 38 digits", cell)
			}
		}
		texts.Append(digits)
		return err
	}
}
