package clickhouse

import (
	"fmt"

	"github.com/assort-dev/assort/internal/sqltext"
)

// DictionarySource returns the SOURCE clause of a dictionary over one of this
// database's tables. It holds the password, which the server hides in its logs.
func (db *DB) DictionarySource(table string) string {
	return fmt.Sprintf("SOURCE(CLICKHOUSE(DB %s TABLE %s USER %s PASSWORD %s))",
		sqltext.String(db.config.Database), sqltext.String(table), sqltext.String(db.config.User), sqltext.String(db.config.Password))
}
