package clickhouse

import (
	"fmt"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/internal/vector"
)

// blockResult decodes the blocks of one query straight into vectors.
type blockResult struct {
	vectors []vector.Vector
}

// DecodeResult reads one block's columns.
func (b *blockResult) DecodeResult(r *proto.Reader, version int, block proto.Block) error {
	if block.Columns > len(b.vectors) {
		b.vectors = make([]vector.Vector, block.Columns)
	}
	for i := range block.Columns {
		name, err := r.Str()
		if err != nil {
			return err
		}
		columnType, err := r.Str()
		if err != nil {
			return err
		}
		if proto.FeatureCustomSerialization.In(version) {
			if custom, err := r.Bool(); err != nil {
				return err
			} else if custom {
				return fmt.Errorf("column %s came in a special encoding", name)
			}
		}
		if block.Rows == 0 {
			continue
		}
		if err := decode(r, proto.ColumnType(columnType), block.Rows, &b.vectors[i]); err != nil {
			return fmt.Errorf("read column %s: %w", name, err)
		}
	}
	return nil
}

func decode(r *proto.Reader, columnType proto.ColumnType, rows int, v *vector.Vector) error {
	switch columnType.Base() {
	case proto.ColumnTypeUInt8:
		v.U8 = v.U8[:0]
		return (*proto.ColUInt8)(&v.U8).DecodeColumn(r, rows)
	case proto.ColumnTypeUInt16:
		v.U16 = v.U16[:0]
		return (*proto.ColUInt16)(&v.U16).DecodeColumn(r, rows)
	case proto.ColumnTypeUInt32:
		v.U32 = v.U32[:0]
		return (*proto.ColUInt32)(&v.U32).DecodeColumn(r, rows)
	case proto.ColumnTypeUInt64:
		v.U64 = v.U64[:0]
		return (*proto.ColUInt64)(&v.U64).DecodeColumn(r, rows)
	case proto.ColumnTypeString:
		return decodeStrings(r, rows, v)
	case proto.ColumnTypeArray:
		v.Ends = v.Ends[:0]
		if err := (*proto.ColUInt64)(&v.Ends).DecodeColumn(r, rows); err != nil {
			return err
		}
		return decode(r, columnType.Elem(), int(v.Ends[rows-1]), v)
	}
	return fmt.Errorf("type %s cannot be read in bulk", columnType)
}

func decodeStrings(r *proto.Reader, rows int, v *vector.Vector) error {
	v.Bytes, v.TextEnds = v.Bytes[:0], v.TextEnds[:0]
	for range rows {
		var err error
		if v.Bytes, err = r.StrAppend(v.Bytes); err != nil {
			return err
		}
		v.TextEnds = append(v.TextEnds, len(v.Bytes))
	}
	return nil
}
