package chpush_test

import (
	"fmt"
	"testing"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
)

func TestMoreTagsThanOneQuerySumsUpEachGetTheirOwnStats(t *testing.T) {
	const width = clickhouse.ColumnsPerAggregation + 2
	header, row := "sku,cat", "a,x"
	for i := range width {
		header, row = fmt.Sprintf("%s,n%d", header, i), fmt.Sprintf("%s,%d", row, i)
	}
	db, wide := buildtest.Open(t), shop()
	wide.Files["p.csv"] = header + "\n" + row + "\n"
	merge, err := buildtest.Prepare(t, db, wide)
	if err != nil {
		t.Fatal(err)
	}
	buildtest.Load(t, db, merge)
	if _, err := chpush.Reconcile(t.Context(), db, merge.Generation, merge); err != nil {
		t.Fatal(err)
	}
	for i := range width {
		tag := merge.Generation.Catalogue.Lookup(fmt.Sprint("n", i))
		if got := tag.Decode(tag.Stats.MaxCode); got != int64(i) {
			t.Errorf("the greatest %s is %v", tag.Name, got)
		}
	}
}
