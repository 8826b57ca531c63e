package chschema

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, config clickhouse.Config) *clickhouse.DB {
	db, err := clickhouse.Open(t.Context(), config)
	must(t, err)
	t.Cleanup(db.Close)
	return db
}

func wantRows(t *testing.T, db *clickhouse.DB, table, want string) {
	t.Helper()
	var got string
	must(t, db.Row(t.Context(), "SELECT toString(arraySort(groupArray(tuple(*)))) FROM "+table, &got))
	if got != want {
		t.Errorf("the rows are %s, want %s", got, want)
	}
}

func TestOnlyValuesThatMayGoAreGivenUp(t *testing.T) {
	config := enginetest.ClickHouse(t)
	config.DiscardColumns = []string{"the_config_can_give_a_column_up.v"}
	db := open(t, config)
	for _, c := range []struct {
		name, row, columns string
		table              Table
		want, complaint    string
	}{
		{name: "a new column takes its place", row: "1, 300", columns: "k UInt8;s String;v UInt16", want: "[(1,'',300)]"},
		{name: "a wider type keeps the values", row: "1, 300", columns: "k UInt8;v Nullable( Int64 ) CODEC(ZSTD)", want: "[(1,300)]"},
		{name: "a narrower type is refused", row: "1, 300", columns: "k UInt8;v UInt8", want: "[(1,300)]", complaint: "clickhouse.discard_columns"},
		{name: "a column with no values takes any type", row: "1, 0", columns: "k UInt8;v String", want: "[(1,'')]"},
		{name: "an unused column with values is left", row: "1, 300", columns: "k UInt8", want: "[(1,300)]", complaint: "clickhouse.discard_columns"},
		{name: "an unused column with none is dropped", row: "1, 0", columns: "k UInt8", want: "[(1)]"},
		{name: "what can be rebuilt is dropped", row: "1, 300", columns: "k UInt8", table: Table{Rebuildable: true}, want: "[(1)]"},
		{name: "the config can give a column up", row: "1, 300", columns: "k UInt8", want: "[(1)]"},
		{name: "an empty table takes any change", columns: "k UInt8;v UInt8;s String", table: Table{Sealed: true}, want: "[]"},
		{name: "sealed rows get no new values", row: "1, 300", columns: "k UInt8;v UInt16;s String", table: Table{Sealed: true}, want: "[(1,300)]", complaint: "lacks column s"},
	} {
		t.Run(c.name, func(t *testing.T) {
			table := c.table
			table.Name, table.Columns = strings.ReplaceAll(c.name, " ", "_"), strings.Split(c.columns, ";")
			must(t, db.Exec(t.Context(), "CREATE TABLE "+table.Name+" (k UInt8, v UInt16) ENGINE = MergeTree ORDER BY k"))
			if c.row != "" {
				must(t, db.Exec(t.Context(), "INSERT INTO "+table.Name+" VALUES ("+c.row+")"))
			}
			if err := Align(t.Context(), db, table); (err == nil) != (c.complaint == "") || !strings.Contains(fmt.Sprint(err), c.complaint) {
				t.Errorf("got error %v, want %q", err, c.complaint)
			}
			wantRows(t, db, table.Name, c.want)
			if left, err := Compare(t.Context(), db, []Table{table}); err != nil || (left == nil) != (c.complaint == "") {
				t.Errorf("afterwards: %v, %v", left, err)
			}
		})
	}
}

func TestEveryServerIsBroughtIntoLine(t *testing.T) {
	ctx, db := t.Context(), open(t, enginetest.StartCluster(t, 2, 1).Config())
	before := clickhouse.Table{Name: "whole", Columns: []string{"k UInt8", "old UInt8", "v UInt8"}, Engine: "MergeTree", Keys: "ORDER BY k", ShardBy: "k"}
	must(t, db.EachNode(ctx, func(node clickhouse.Node) error {
		must(t, node.Exec(ctx, node.LocalSQL(before, node.Local(before.Name))))
		return node.Exec(ctx, node.DistributedSQL(before, 2))
	}))
	must(t, db.Exec(ctx, "INSERT INTO whole SETTINGS distributed_foreground_insert = 1 VALUES (1, 1, 1), (2, 2, 2)"))
	after := []Table{{Name: "whole", Columns: []string{"k UInt8", "v UInt32", "fresh String"}, Sharded: true, Rebuildable: true}, {Name: "absent", Columns: []string{"k UInt8"}}}
	wantFound := func(found []Difference, err error) int {
		must(t, err)
		return len(found)
	}
	if got := [3]int{wantFound(Compare(ctx, db, after)), wantFound(Mend(ctx, db, after)), wantFound(Compare(ctx, db, after))}; got != [3]int{8, 8, 0} {
		t.Errorf("comparing, mending and comparing found %v differences", got)
	}
	must(t, db.EachNode(ctx, func(node clickhouse.Node) error {
		wantRows(t, node.DB, "whole", "[(1,1,''),(2,2,'')]")
		wantRows(t, node.DB, "(SELECT name, comment FROM system.tables WHERE database = currentDatabase())", "[('whole','groups: 2'),('whole_shard','')]")
		return nil
	}))
}
