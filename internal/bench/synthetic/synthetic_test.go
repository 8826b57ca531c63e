package synthetic

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
)

func TestEverySizeHasItsNumberOfTagsAndEveryKind(t *testing.T) {
	for _, size := range []int{MinTags, 21, 60, UsualTags, MaxTags} {
		c, err := New(Spec{Seed: 1, Products: MinProducts, Tags: size})
		if err != nil {
			t.Fatal(err)
		}
		kinds := map[string]int{}
		for _, column := range c.Columns {
			kind, _, _ := strings.Cut(column.Name, "_")
			kinds[kind]++
		}
		if len(c.Columns) != size {
			t.Errorf("asked for %d tags, got %d", size, len(c.Columns))
		}
		for kind, usual := range map[string]int{"flag": 200, "enum": 109, "count": 97, "rate": 49, "date": 14, "list": 12} {
			if kinds[kind] == 0 || size == UsualTags && kinds[kind] != usual {
				t.Errorf("%d tags hold %d of kind %s", size, kinds[kind], kind)
			}
		}
	}
}

func TestSizeOutOfRangeIsRefused(t *testing.T) {
	for _, spec := range []Spec{{Products: 5, Tags: UsualTags}, {Products: 1000, Tags: 3}} {
		if _, err := New(spec); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("New(%+v) = %v", spec, err)
		}
	}
}

func TestSeedFixesTheRows(t *testing.T) {
	db, err := clickhouse.Open(t.Context(), enginetest.ClickHouse(t))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	type summary struct{ Rows, Keys, Checksum uint64 }
	write := func(seed uint64) map[string]summary {
		dir, files := t.TempDir(), map[string]summary{}
		c, err := New(Spec{Seed: seed, Products: 1000, Tags: 40})
		if err == nil {
			err = c.Write(t.Context(), db, dir)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range []string{ProductsFile, AttributesFile, MetricsFile, OrdersFile} {
			var s summary
			query := fmt.Sprintf("SELECT count(), uniqExact(%s), sum(cityHash64(toString(tuple(*)))) FROM file(%s, Parquet)", Key, sqltext.String(Path(dir, file)))
			if err := db.Row(t.Context(), query, &s.Rows, &s.Keys, &s.Checksum); err != nil {
				t.Fatal(err)
			}
			files[file] = s
		}
		return files
	}
	first, other := write(1), write(2)
	if diff := cmp.Diff(first, write(1)); diff != "" {
		t.Errorf("the same seed gave other rows:\n%s", diff)
	}
	for file, rows := range map[string]uint64{ProductsFile: 1000, AttributesFile: 995, MetricsFile: 980, OrdersFile: 2000} {
		got := first[file]
		if got.Rows != rows || (got.Keys == rows) == (file == OrdersFile) || got.Checksum == other[file].Checksum {
			t.Errorf("%s: got %+v, and %+v from another seed; want %d rows", file, got, other[file], rows)
		}
	}
}
