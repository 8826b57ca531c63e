package chpush_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/members"
)

func TestDamagedArchiveIsCopiedAgain(t *testing.T) {
	db := buildtest.Open(t)
	gen := load(t, db).Generation
	all, err := chpush.Numbers(t.Context(), db, gen)
	if err != nil {
		t.Fatal(err)
	}
	kept := members.SetOf(all.Bitmap().ToArray()[:products-20]...)
	last, price := kept.Bitmap().Maximum(), gen.Catalogue.Lookup("price").Storage.Column
	archive := func(t *testing.T) (table string) {
		t.Helper()
		if err := chpush.Archive(t.Context(), db, gen, kept); err != nil {
			t.Fatal(err)
		}
		var got, want []string
		query := fmt.Sprintf(`SELECT (SELECT arraySort(groupArray(toString(tuple(*)))) FROM %s), (SELECT arraySort(groupArray(toString(tuple(*)))) FROM %s WHERE number <= %d),
			toString(uuid) FROM system.tables WHERE database = currentDatabase() AND name = '%[1]s'`, gen.Archive().Table(), gen.Table(), last)
		if err := db.Row(t.Context(), query, &got, &want, &table); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" || len(got) != kept.Len() {
			t.Errorf("the archive has %d rows (-want +got):\n%s", len(got), diff)
		}
		return table
	}
	if first, second := archive(t), archive(t); first != second {
		t.Error("a sound archive was made again")
	}
	for name, statements := range map[string][]string{
		"lost row":                 {fmt.Sprint("DELETE FROM TABLE WHERE number = ", last)},
		"doubled row":              {"INSERT INTO TABLE SELECT * FROM TABLE LIMIT 1"},
		"one lost and one doubled": {fmt.Sprint("DELETE FROM TABLE WHERE number = ", last), "INSERT INTO TABLE SELECT * FROM TABLE LIMIT 1"},
		"altered value":            {fmt.Sprintf("ALTER table TABLE UPDATE %s = 0 WHERE number = %d", price, last)},
		"lost table":               {"DROP table TABLE SYNC"},
	} {
		t.Run(name, func(t *testing.T) {
			damage(t, db, gen.Archive(), statements)
			archive(t)
		})
	}

	damage(t, db, gen, []string{fmt.Sprint("DELETE FROM TABLE WHERE number = ", last)})
	if err := chpush.Archive(t.Context(), db, gen, kept); err == nil || !strings.Contains(err.Error(), "279 rows for 280 products") {
		t.Errorf("got %v, want a day table that has lost a row to be refused", err)
	}
	if _, err := chpush.Numbers(t.Context(), db, gen); err == nil {
		t.Error("a day table that has lost a row was listed as whole")
	}
}
