package enginetest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
)

func open(t *testing.T, config clickhouse.Config) *clickhouse.DB {
	t.Helper()
	db, err := clickhouse.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

func TestATestLeavesNothingInTheEngines(t *testing.T) {
	db := open(t, ClickHouse(t))
	url, _ := Search(t)
	var database, index string
	t.Run("the test", func(t *testing.T) {
		config := ClickHouse(t)
		open(t, config)
		_, prefix := Search(t)
		database, index = config.Database, prefix+"-products"
		if _, err := call(t.Context(), http.MethodPut, url+"/"+index); err != nil {
			t.Fatal(err)
		}
	})

	var databases uint64
	err := db.Row(t.Context(), "SELECT count() FROM system.databases WHERE name = '"+database+"'", &databases)
	if err != nil || databases != 0 {
		t.Errorf("%d databases are left (%v)", databases, err)
	}
	if _, err := call(t.Context(), http.MethodGet, url+"/"+index); err == nil || !strings.Contains(err.Error(), "index_not_found") {
		t.Errorf("the index is left (%v)", err)
	}
}
