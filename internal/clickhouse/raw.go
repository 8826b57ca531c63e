package clickhouse

import (
	"context"
	"fmt"
	"strings"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/vector"
)

// chunkBytes makes the parts of a copy large, as most tables are never merged.
const chunkBytes = 32 << 20

// Stored is the columns that a table stores, as two lists in SQL.
type Stored struct{ Names, Typed string }

// StoredColumns describes a table's rows for ReadRaw and InsertRaw.
func (db *DB) StoredColumns(ctx context.Context, table string) (Stored, error) {
	var (
		name, kind   string
		names, typed []string
	)
	err := db.Each(ctx, "SELECT concat('`', name, '`'), type FROM system.columns WHERE database = currentDatabase() AND table = "+sqltext.String(table)+
		" AND default_kind IN ('', 'DEFAULT') ORDER BY position", func() error {
		names, typed = append(names, name), append(typed, name+" "+kind)
		return nil
	}, &name, &kind)
	if err == nil && names == nil {
		err = fmt.Errorf("there is no table %s", table)
	}
	return Stored{strings.Join(names, ", "), strings.Join(typed, ", ")}, err
}

// ReadRaw passes on rows of any type in chunks of RowBinary, whose bytes are reused once visit returns.
func (db *DB) ReadRaw(ctx context.Context, names, from string, visit func(rows uint64, data []byte) error) error {
	var (
		rows uint64
		data []byte
	)
	ctx = WithSettings(ctx, Settings{"max_threads": 1, "max_block_size": 8192})
	err := db.Read(ctx, fmt.Sprintf("SELECT formatRow('RowBinary', %s) FROM %s", names, from), func(block []vector.Vector) error {
		if rows, data = rows+uint64(len(block[0].TextEnds)), append(data, block[0].Bytes...); len(data) < chunkBytes {
			return nil
		}
		err := visit(rows, data)
		rows, data = 0, data[:0]
		return err
	})
	if err != nil || rows == 0 {
		return err
	}
	return visit(rows, data)
}

// InsertRaw stores a chunk that ReadRaw gave, just as it is.
func (db *DB) InsertRaw(ctx context.Context, table, typed string, data []byte) error {
	ctx = WithSettings(ctx, Settings{"max_partitions_per_insert_block": 0, "optimize_on_insert": 0, "insert_deduplicate": 0})
	sent := proto.Input{{Name: "data", Data: &proto.ColStr{Buf: data, Pos: []proto.Position{{End: len(data)}}}}}
	query := fmt.Sprintf("INSERT INTO %s SELECT * FROM format(RowBinary, %s, (SELECT data FROM %s))", table, sqltext.String(typed), Sent)
	return db.ReadWith(ctx, query, sent, func([]vector.Vector) error { return nil })
}
