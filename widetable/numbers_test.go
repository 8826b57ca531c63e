package widetable_test

import (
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
