package widetable_test

import (
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/widetable"
)

func TestEveryValidParquetFileIsReadOrRefusedClearly(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(enginetest.Data(t, "parquet-testing"), "*.parquet"))
	db := openDB(t, true)
	refused := map[string]bool{"datapage_v2_empty_datapage.snappy.parquet": true, "int96_from_spark.parquet": true, "unknown-logical-type.parquet": true}
	compared := 0
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			columns, err := widetable.Sample(t.Context(), widetable.Input{Path: path}, 10_000, func() (*clickhouse.DB, error) { return db, nil })
			if err != nil {
				if !refused[filepath.Base(path)] || !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), filepath.Base(path)) {
					t.Fatal(err)
				}
				if strings.Contains(err.Error(), "file/uri") {
					t.Errorf("the error shows the engine's workings: %v", err)
				}
				return
			}
			expected, err := os.ReadFile(strings.TrimSuffix(path, ".parquet") + "_expect.csv")
			if err != nil {
				return
			}
			rows, err := csv.NewReader(strings.NewReader(string(expected))).ReadAll()
			if err != nil || len(rows[0]) != len(columns) || len(rows)-1 != len(columns[0].Cells) {
				t.Fatalf("read %d columns of %d rows, unlike the expected ones (error %v)", len(columns), len(columns[0].Cells), err)
			}
			for i, row := range rows[1:] {
				for j, want := range row {
					if got := columns[j].Cells[i]; got != want {
						t.Fatalf("row %d, column %s: got %q, want %q", i+1, columns[j].Name, got, want)
					}
				}
			}
			compared++
		})
	}
	if compared == 0 {
		t.Error("no file was compared with its expected values")
	}
}
