package meta

import (
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/assort-dev/assort/internal/fault"
)

// The codes of a full disk. SQLite reports a quota as any other failed write.
const (
	sqliteFull, sqliteWriteFailed, sqliteIndexTooLarge = 13, 778, 4874
	postgresFull                                       = "53100"
)

// markNoRoom says which disk a transaction found full.
func markNoRoom(err error) error {
	var coded interface{ Code() int }
	if errors.As(err, &coded) && (coded.Code() == sqliteFull || coded.Code() == sqliteWriteFailed || coded.Code() == sqliteIndexTooLarge) {
		return fault.NoRoom("the data folder", err)
	}
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && refused.Code == postgresFull {
		return fault.NoRoom("PostgreSQL", err)
	}
	return err
}
