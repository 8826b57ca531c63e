// Package metatest gives tests a metadata store of their own, in SQLite or in a
// real PostgreSQL, and starts that server for the with-engines command.
package metatest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/assort-dev/assort/internal/enginetest"
)

// The environment variables that tests read.
const (
	ServerVariable = "ASSORT_TEST_POSTGRES" // a URL with a query
	KindVariable   = "ASSORT_TEST_METADATA" // "postgres" moves every Location there
)

// OnPostgres reports whether this run keeps metadata in PostgreSQL.
func OnPostgres() bool { return os.Getenv(KindVariable) == "postgres" }

// Location returns where the store that belongs to a test's folder is.
func Location(t testing.TB, dir string) string {
	t.Helper()
	if OnPostgres() {
		return Postgres(t, dir)
	}
	return filepath.Join(dir, "meta.db")
}

// Postgres returns the URL of a schema that belongs to a test's folder. It goes with the server.
func Postgres(t testing.TB, dir string) string {
	t.Helper()
	url := enginetest.Require(t, ServerVariable, "run `make test`")
	schema := fmt.Sprintf("test%.8x", sha256.Sum256([]byte(dir)))
	Exec(t, url, "CREATE SCHEMA IF NOT EXISTS "+schema)
	return url + "&search_path=" + schema + "&application_name=" + schema
}

// Exec runs a statement on a connection of its own.
func Exec(t testing.TB, url, statement string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), statement); err != nil {
		t.Fatal(err)
	}
}

// Disconnect ends the other connections that were made with a URL from Postgres, as a restart would.
func Disconnect(t testing.TB, url string) {
	t.Helper()
	Exec(t, url, `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
		WHERE application_name = current_setting('application_name') AND pid <> pg_backend_pid()`)
}
