package export

import (
	"fmt"
	"io"
	"math/big"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/shopspring/decimal"
)

// Kind is the type of a Parquet column.
type Kind int

// The kinds, each with the Go type of its values. Any value may be nil.
const (
	String    Kind = iota // string
	Bool                  // bool
	Int                   // int64
	Float                 // float64
	Decimal               // decimal.Decimal
	Date                  // time.Time, at midnight UTC
	Timestamp             // time.Time
	List                  // []string
)

// Column describes a Parquet column.
type Column struct {
	Name  string
	Kind  Kind
	Scale int // a Decimal's places
}

const (
	decimalBytes  = 16
	decimalDigits = 38
	// groupBytes bounds a row group, which is held in memory until it is written.
	groupBytes = 32 << 20
	valueBytes = 8
)

// WriteParquet writes rows whose values are of their columns' kinds. The
// columns' names must differ.
func WriteParquet(w io.Writer, columns []Column, rows Rows) error {
	const pageBytes = 64 << 10 // each of what may be hundreds of columns has one open
	out := parquet.NewWriter(w, parquet.NewSchema("products", groupOf(columns)), parquet.Compression(&parquet.Snappy), parquet.PageBufferSize(pageBytes))
	batch, held := make([]parquet.Row, 1), 0
	err := rows(func(row []any) (err error) {
		batch[0] = batch[0][:0]
		for i, value := range row {
			if batch[0], err = columns[i].append(batch[0], value, i); err != nil {
				return err
			}
		}
		for _, value := range batch[0] {
			if held += valueBytes; value.Kind() == parquet.ByteArray {
				held += len(value.ByteArray())
			}
		}
		if _, err := out.WriteRows(batch); err != nil || held < groupBytes {
			return err
		}
		held = 0
		return out.Flush()
	})
	if err != nil {
		return err
	}
	return out.Close()
}

// orderedGroup keeps the columns in the caller's order, where a Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return slices.Clone(g.fields) }

func groupOf(columns []Column) orderedGroup {
	group := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		node := parquet.Optional(column.node())
		group.Group[column.Name] = node
		group.fields = append(group.fields, parquet.Group{column.Name: node}.Fields()...)
	}
	return group
}

func (c Column) node() parquet.Node {
	switch c.Kind {
	case Bool:
		return parquet.Leaf(parquet.BooleanType)
	case Int:
		return parquet.Int(64)
	case Float:
		return parquet.Leaf(parquet.DoubleType)
	case Decimal:
		return parquet.Decimal(c.Scale, decimalDigits, parquet.FixedLenByteArrayType(decimalBytes))
	case Date:
		return parquet.Date()
	case Timestamp:
		return parquet.Timestamp(parquet.Microsecond)
	case List:
		return parquet.List(textNode())
	default:
		return textNode()
	}
}

// textNode is in the one encoding that every reader knows.
func textNode() parquet.Node { return parquet.Encoded(parquet.String(), &parquet.Plain) }

func (c Column) append(row parquet.Row, value any, column int) (parquet.Row, error) {
	var cell parquet.Value
	switch value := value.(type) {
	case nil:
		return append(row, cell.Level(0, 0, column)), nil
	case []string:
		for i, item := range value {
			row = append(row, parquet.ValueOf(item).Level(min(i, 1), 2, column))
		}
		if len(value) > 0 {
			return row, nil
		}
	case decimal.Decimal:
		units := value.Shift(int32(c.Scale)).BigInt()
		if units.CmpAbs(decimalEnd) >= 0 {
			return nil, fmt.Errorf("%s: %s has more than the %d digits of a Parquet decimal", c.Name, value, decimalDigits)
		}
		cell = parquet.FixedLenByteArrayValue(units.And(units, decimalMask).FillBytes(make([]byte, decimalBytes)))
	case time.Time:
		const secondsPerDay = 24 * 60 * 60
		if cell = parquet.Int64Value(value.UnixMicro()); c.Kind == Date {
			cell = parquet.Int32Value(int32(value.Unix() / secondsPerDay))
		}
	default:
		cell = parquet.ValueOf(value)
	}
	return append(row, cell.Level(0, 1, column)), nil
}

var (
	decimalEnd = decimal.New(1, decimalDigits).BigInt()
	// decimalMask turns a negative number into its two's complement.
	decimalMask = new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 8*decimalBytes), big.NewInt(1))
)
