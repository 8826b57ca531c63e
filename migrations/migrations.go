// Package migrations holds the schema of the metadata store, as goose
// migrations that SQLite and PostgreSQL both accept. Package meta applies them.
//
// A released migration never changes: add another.
package migrations

import "embed"

// Files are the migrations, applied in order of their numbers.
//
//go:embed *.sql
var Files embed.FS
