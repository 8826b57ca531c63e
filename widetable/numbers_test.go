package widetable_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/widetable"
)

func TestAProductKeepsItsNumberThroughAnAbsence(t *testing.T) {
	db := buildtest.Open(t)
	config := widetable.Config{Products: widetable.Products{Input: widetable.Input{Path: "p.csv", Key: "sku"}}}
	for _, day := range []struct {
		file string
		want map[string]uint32
	}{
		{"sku\nb\na\n", map[string]uint32{"b": 1, "a": 2}},
		{"sku\nc\nb\n", map[string]uint32{"b": 1, "c": 3}},
		{"sku\nd\na\nc\n", map[string]uint32{"a": 2, "c": 3, "d": 4}},
	} {
		gen := buildtest.Build(t, db, buildtest.Shop{Config: config, Files: map[string]string{"p.csv": day.file}})
		var got map[string]uint32
		if err := db.Row(t.Context(), "SELECT mapFromArrays(groupArray(key), groupArray(number)) FROM "+gen.Table(), &got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(day.want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestABuildRefusesToGiveLostNumbersToOtherKeys(t *testing.T) {
	for _, loss := range []string{"TRUNCATE TABLE ", "DROP TABLE "} {
		db := buildtest.Open(t)
		config := widetable.Config{Products: widetable.Products{Input: widetable.Input{Path: "p.csv", Key: "sku"}}}
		gen := buildtest.Build(t, db, buildtest.Shop{Config: config, Files: map[string]string{"p.csv": "sku\na\nb\n"}})
		if err := db.Exec(t.Context(), loss+gen.Names.NumbersTable()); err != nil {
			t.Fatal(err)
		}
		_, err := widetable.Prepare(t.Context(), db, widetable.Job{Config: config, Scratch: t.TempDir(), Names: gen.Names, Previous: gen})
		if err == nil || !strings.Contains(err.Error(), "has 0 of the 2 product numbers") {
			t.Errorf("after %s: %v", loss, err)
		}
	}
}
