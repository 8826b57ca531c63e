package chpush

import (
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
)

// The embedded engine cannot replicate, so this goes only as far as its parser.
func TestReplicasOfAShardShareAPathUnderTheirOwnNames(t *testing.T) {
	db, err := clickhouse.Open(t.Context(), enginetest.ClickHouse(t))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	key := &tags.Tag{Name: "sku", Type: tags.String, Storage: tags.Storage{Column: generation.KeyColumn, Form: tags.Text}}
	gen := &generation.Generation{Names: generation.Names{Instance: "x", Build: 7}, Catalogue: tags.NewCatalogue(key)}
	statements := createSQL(gen, "main", "shop", clickhouse.Node{Shard: 3, Replica: 2, Replicated: true})
	for i, want := range []string{
		"ReplicatedReplacingMergeTree('/assort/shop/b7_x_day_shard/3', 'replica2')",
		"Distributed('main', 'shop', b7_x_day_shard, cityHash64(key))",
	} {
		if !strings.Contains(statements[i], want) {
			t.Errorf("%s\nlacks %s", statements[i], want)
		}
		if err := db.Exec(t.Context(), "EXPLAIN AST "+statements[i]); err != nil {
			t.Error(err)
		}
	}
}
