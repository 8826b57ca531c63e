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

func rows(t *testing.T, db *clickhouse.DB, table string) (text string) {
	t.Helper()
	must(t, db.Row(t.Context(), "SELECT toString(arraySort(groupArray(tuple(*)))) FROM "+table, &text))
	return text
}

func TestOnlyValuesThatMayGoAreGivenUp(t *testing.T) {
	config := enginetest.ClickHouse(t)
	config.DiscardColumns = []string{"the_config_can_give_a_column_up.v"}
	db := open(t, config)
	for _, c := range []struct {
		name, columns   string
		table           Table
		empty           bool
		want, complaint string
	}{
		{name: "a new column takes its place", columns: "k UInt8;s String;v UInt16", want: "[(1,'',300)]"},
		{name: "a wider type keeps the values", columns: "k UInt8;v Nullable( Int64 ) CODEC(ZSTD)", want: "[(1,300)]"},
		{name: "a narrower type is refused", columns: "k UInt8;v UInt8", want: "[(1,300)]", complaint: "clickhouse.discard_columns"},
		{name: "an unused column is left", columns: "k UInt8", want: "[(1,300)]"},
		{name: "what can be rebuilt is dropped", columns: "k UInt8", table: Table{Rebuildable: true}, want: "[(1)]"},
		{name: "what can be rebuilt is converted", columns: "k UInt8;v String", table: Table{Rebuildable: true}, want: "[(1,'300')]"},
		{name: "an empty table takes any change", columns: "k UInt8;v UInt8;s String", table: Table{Sealed: true}, empty: true, want: "[]"},
		{name: "sealed rows get no made-up values", columns: "k UInt8;v UInt16;s String", table: Table{Sealed: true}, want: "[(1,300)]", complaint: "lacks column s"},
		{name: "another engine is never replaced", table: Table{Over: "a_new_column_takes_its_place", Engine: "Distributed(c, d, t)"}, want: "[(1,300)]", complaint: "is a MergeTree"},
		{name: "the config can give a column up", columns: "k UInt8", want: "[(1)]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			name := strings.NewReplacer(" ", "_", "-", "_").Replace(c.name)
			before := Table{Name: name, Definitions: []string{"k UInt8", "v UInt16", "INDEX i k TYPE minmax"}, Engine: "MergeTree ORDER BY k"}
			must(t, Ensure(t.Context(), db, before))
			if !c.empty {
				must(t, db.Exec(t.Context(), "INSERT INTO "+name+" VALUES (1, 300)"))
			}
			must(t, Ensure(t.Context(), db, before))
			after := c.table
			if after.Name = name; after.Over == "" {
				after.Definitions, after.Engine = strings.Split(c.columns, ";"), before.Engine
			}
			if err := Ensure(t.Context(), db, after); (err == nil) != (c.complaint == "") || !strings.Contains(fmt.Sprint(err), c.complaint) {
				t.Errorf("got error %v, want %q", err, c.complaint)
			}
			if got := rows(t, db, name); got != c.want {
				t.Errorf("the rows are %s, want %s", got, c.want)
			}
			left, err := Compare(t.Context(), db, func(clickhouse.Node) []Table { return []Table{after} })
			must(t, err)
			for _, d := range left {
				if d.Manual == "" {
					t.Errorf("still, %s", d)
				}
			}
		})
	}
}

func TestEveryNodeIsBroughtIntoLine(t *testing.T) {
	ctx, config := t.Context(), enginetest.Shards(t, 2)
	db, columns := open(t, config), []string{"k UInt8", "old UInt8", "v UInt8"}
	layout := func(clickhouse.Node) []Table {
		return []Table{
			{Name: "local", Definitions: columns, Engine: "MergeTree ORDER BY k", Rebuildable: true},
			{Name: "whole", Over: "local", Engine: fmt.Sprintf("Distributed(%s, %s, local, k)", db.Cluster(), db.Database())},
		}
	}
	differences := func(found []Difference, err error) string {
		t.Helper()
		must(t, err)
		var problems []string
		for _, d := range found {
			problems = append(problems, d.Table+" "+d.Problem)
		}
		return strings.Join(problems, "; ")
	}
	onSecond := func(statement string) {
		must(t, db.EachNode(ctx, func(node clickhouse.Node) error {
			if node.Shard != 2 {
				return nil
			}
			return node.Exec(ctx, statement)
		}))
	}
	want := func(got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	must(t, Apply(ctx, db, layout))
	must(t, db.Exec(ctx, "INSERT INTO whole SETTINGS distributed_foreground_insert = 1 VALUES (1, 1, 1), (2, 2, 2)"))
	columns = []string{"k UInt8", "v UInt32", "fresh String"}
	must(t, Apply(ctx, db, layout))
	want(rows(t, db, "whole"), "[(1,1,''),(2,2,'')]")
	want(differences(Compare(ctx, db, layout)), "")

	onSecond("DROP TABLE whole")
	want(differences(Compare(ctx, db, layout)), "whole is missing")
	want(differences(Mend(ctx, db, layout)), "whole is missing")
	want(differences(Compare(ctx, db, layout)), "")

	onSecond("DROP TABLE local")
	want(differences(Mend(ctx, db, layout)), "local is missing")
	if db.Exec(ctx, "SELECT count() FROM whole") == nil {
		t.Error("a shard that has lost its rows answers as if it had none")
	}
}
