package clickhouse

import (
	"context"
	"fmt"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/vector"
)

// pieceBytes is how much Copy inserts at a time. A piece becomes a part of the table, so it is large.
const pieceBytes = 64 << 20

// Reader runs a query, as a DB and Holders do.
type Reader interface {
	Read(ctx context.Context, sql string, visit Visitor) error
}

// Copy adds rows to a table. They pass through this process, packed, so the two
// servers need not be able to reach each other. The source is what follows FROM in
// a query, and has all of the table's columns. After a failure, some rows may be there.
func Copy(ctx context.Context, from Reader, source string, to *DB, table string) error {
	var (
		name, kind   string
		names, typed []string
		piece        []byte
	)
	err := to.Each(ctx, "SELECT name, type FROM system.columns WHERE database = currentDatabase() AND table = "+sqltext.String(table)+
		" AND default_kind IN ('', 'DEFAULT') ORDER BY position", func() error {
		names, typed = append(names, sqltext.Name(name)), append(typed, sqltext.Name(name)+" "+kind)
		return nil
	}, &name, &kind)
	if err != nil {
		return fmt.Errorf("list the columns of table %s: %w", table, err)
	}
	insert := fmt.Sprintf("INSERT INTO %s SELECT * FROM format(RowBinary, %s, (SELECT data FROM %s))", table, sqltext.String(strings.Join(typed, ", ")), Sent)
	send := func() error {
		data := &proto.ColStr{Buf: piece, Pos: []proto.Position{{End: len(piece)}}}
		piece = piece[:0]
		// Not by ReadWith, which may try twice.
		return classify(ctx, to.do(ctx, ch.Query{Body: insert, ExternalData: proto.Input{{Name: "data", Data: data}}, ExternalTable: Sent, Settings: blockSettings(ctx)}))
	}
	if err := to.Read(ctx, "SELECT 1", func([]vector.Vector) error { return nil }); err != nil { // clears away dead connections
		return err
	}
	query := fmt.Sprintf("SELECT formatRow('RowBinary', %s) FROM %s", strings.Join(names, ", "), source)
	err = from.Read(WithSettings(ctx, Settings{"max_threads": 2, "max_block_size": 8192}), query, func(block []vector.Vector) error {
		if piece = append(piece, block[0].Bytes...); len(piece) < pieceBytes {
			return nil
		}
		return send()
	})
	if err == nil && len(piece) > 0 {
		err = send()
	}
	if err != nil {
		return fmt.Errorf("copy rows to table %s: %w", table, err)
	}
	return nil
}
