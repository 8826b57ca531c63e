package widetable_test

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
	"github.com/assort-dev/assort/widetable/records"
)

// The refusals, by file. The first are of ClickHouse's reader, and the others come with a build.
var (
	unreadableParquet = map[string]string{
		"datapage_v2_empty_datapage.snappy.parquet": "snappy",
		"int96_from_spark.parquet":                  "timestamp out of range",
		"unknown-logical-type.parquet":              "logical",
	}
	unusableParquet = map[string]string{"binary_truncated_min_max.parquet": "not UTF-8 text", "fixed_length_byte_array.parquet": "not UTF-8 text"}
)

// firstValues has one for each file that is nested, or in a codec that parquet-go lacks.
var firstValues = map[string][2]string{
	"hadoop_lz4_compressed.parquet":      {"c0", "1593604800"},
	"non_hadoop_lz4_compressed.parquet":  {"c0", "1593604800"},
	"datapage_v2.snappy.parquet":         {"e", "|1|2|3"},
	"list_columns.parquet":               {"utf8_list", "|abc|efg|hij"},
	"map_no_value.parquet":               {"my_map", `{"1":null,"2":null,"3":null}`},
	"nested_lists.snappy.parquet":        {"a", `[[["a","b"],["c"]],[[],["d"]]]`},
	"nested_maps.snappy.parquet":         {"a", `{"a":{"1":true,"2":false}}`},
	"nonnullable.impala.parquet":         {"int_array_array", "[[-1,-2],[]]"},
	"null_list.parquet":                  {"emptylist", ""},
	"nullable.impala.parquet":            {"int_map", `{"k1":1,"k2":100}`},
	"old_list_structure.parquet":         {"a", "[[1,2],[3,4]]"},
	"repeated_primitive_no_list.parquet": {"group_of_lists.Int32_list_in_group", "|0|1|2|3"},
}

// Each file is read as text and compared with what another reader, or its
// makers, find in it. Then it is built where it lies, and compared with that text.
func TestEveryValidParquetFileIsReadRightlyOrRefusedClearly(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(enginetest.Data(t, "parquet-testing"), "*.parquet"))
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	db := openDB(t, true)
	for _, path := range paths {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			columns, err := widetable.Sample(t.Context(), widetable.Input{Path: path}, 10_000, func() (*clickhouse.DB, error) { return db, nil })
			if isRefused(t, err, unreadableParquet[name]) {
				if !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "file/uri") || strings.Contains(err.Error(), "read stage") {
					t.Errorf("the error lacks the file, or shows the engine's workings: %v", err)
				}
				return
			}
			if len(columns[0].Cells) > 0 && !compareWithMakers(t, path, columns) && compareWithReader(t, path, columns)+compareFirstValue(t, name, columns) == 0 {
				t.Error("no value was compared")
			}
			compareWithBuild(t, db, path, columns)
		})
	}
}

func isRefused(t *testing.T, err error, want string) bool {
	t.Helper()
	if (err != nil) != (want != "") || err != nil && (!errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want)) {
		t.Fatalf("got the error %v, want %q", err, want)
	}
	return err != nil
}

func compareWithMakers(t *testing.T, path string, columns []widetable.SampleColumn) (compared bool) {
	expected, err := os.ReadFile(strings.TrimSuffix(path, ".parquet") + "_expect.csv")
	if err != nil {
		return false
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
	return true
}

func compareFirstValue(t *testing.T, file string, columns []widetable.SampleColumn) (compared int) {
	for _, c := range columns {
		if want := firstValues[file]; c.Name == want[0] {
			if compared++; strings.ReplaceAll(c.Cells[0], records.ListMark, "|") != want[1] {
				t.Errorf("column %s: got %q, want %q", c.Name, c.Cells[0], want[1])
			}
		}
	}
	return compared
}

// compareWithReader checks the columns that hold one value a row against parquet-go.
func compareWithReader(t *testing.T, path string, columns []widetable.SampleColumn) (compared int) {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parquet.OpenFile(strings.NewReader(string(content)), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range columns {
		leaf, found := file.Schema().Lookup(strings.Split(c.Name, ".")...)
		if !found || leaf.MaxRepetitionLevel > 0 {
			continue
		}
		values, err := columnValues(file, leaf.ColumnIndex)
		if err != nil {
			t.Logf("parquet-go cannot read %s: %v", c.Name, err)
			continue
		}
		if len(values) != len(c.Cells) {
			t.Fatalf("column %s: got %d rows, want %d", c.Name, len(c.Cells), len(values))
		}
		for i, value := range values {
			if want := spell(value, leaf.Node.Type(), c.Type); !sameValue(c.Type, c.Cells[i], want) {
				t.Fatalf("row %d, column %s: got %q, want %q", i+1, c.Name, c.Cells[i], want)
			}
		}
		compared++
	}
	return compared
}

func columnValues(file *parquet.File, column int) (all []parquet.Value, err error) {
	for _, group := range file.RowGroups() {
		reader := parquet.NewColumnChunkValueReader(group.ColumnChunks()[column])
		for n, values := 0, make([]parquet.Value, 1000); err == nil; {
			n, err = reader.ReadValues(values)
			for _, value := range values[:n] {
				all = append(all, value.Clone())
			}
		}
		if !errors.Is(err, io.EOF) {
			return nil, err
		}
		err = reader.Close()
	}
	return all, err
}

func spell(v parquet.Value, stored parquet.Type, kind tags.Type) string {
	const julianDayOf1970 = 2440588
	switch logical := stored.LogicalType(); {
	case v.IsNull():
		return ""
	case kind == tags.Decimal:
		units := big.NewInt(v.Int64())
		if v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray {
			units.SetBytes(v.ByteArray()) // none is negative
		}
		return decimal.NewFromBigInt(units, -logical.Value.(*format.DecimalType).Scale).String()
	case v.Kind() == parquet.Int96:
		parts := v.Int96()
		return time.Unix((int64(parts[2])-julianDayOf1970)*86400, int64(parts[1])<<32|int64(parts[0])).UTC().Format(time.RFC3339Nano)
	case kind == tags.Time:
		return time.UnixMicro(v.Int64()).UTC().Format(time.RFC3339Nano)
	case kind == tags.Float:
		if number := floatOf(v); !math.IsNaN(number) && !math.IsInf(number, 0) {
			return strconv.FormatFloat(number, 'g', -1, 64)
		}
		return ""
	case v.Kind() == parquet.FixedLenByteArray:
		return strings.TrimRight(v.String(), "\x00") // which pad a fixed width
	}
	return v.String()
}

func floatOf(v parquet.Value) float64 {
	switch v.Kind() {
	case parquet.Float:
		return float64(v.Float())
	case parquet.Double:
		return v.Double()
	}
	half := int(v.ByteArray()[1])<<8 | int(v.ByteArray()[0])
	sign, exponent, fraction := float64(1-2*(half>>15)), half>>10&31, float64(half&1023)
	switch exponent {
	case 0:
		return sign * math.Ldexp(fraction, -24)
	case 31:
		return math.NaN()
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}

// sameValue allows for a 32-bit float's being read by its shortest digits.
func sameValue(kind tags.Type, a, b string) bool {
	x, xErr := strconv.ParseFloat(a, 64)
	y, yErr := strconv.ParseFloat(b, 64)
	return a == b || kind == tags.Float && xErr == nil && yErr == nil && (x == y || float32(x) == float32(y) && (float64(float32(x)) == x || float64(float32(y)) == y))
}

// compareWithBuild keys a file by its most varied column.
func compareWithBuild(t *testing.T, db *clickhouse.DB, path string, columns []widetable.SampleColumn) {
	variety := func(c widetable.SampleColumn) int {
		if c.Type != tags.Int && c.Type != tags.String {
			return 0
		}
		return len(slices.Compact(slices.Sorted(slices.Values(c.Cells))))
	}
	key := slices.MaxFunc(columns, func(a, b widetable.SampleColumn) int { return variety(a) - variety(b) })
	config := widetable.Config{Products: widetable.Products{Input: widetable.Input{Path: path, Key: key.Name}}}
	merge, err := buildtest.Prepare(t, db, buildtest.Shop{Config: config})
	if isRefused(t, err, unusableParquet[filepath.Base(path)]) {
		return
	}
	if read := merge.Sources[0].Rows; read != uint64(len(key.Cells)) {
		t.Fatalf("the build read %d rows, want %d", read, len(key.Cells))
	}
	if len(columns) == 1 || variety(key) == 0 {
		return
	}
	buildtest.Load(t, db, merge)
	built, last := buildtest.Rows(t, db, merge.Generation), map[string]int{}
	for i, cell := range key.Cells {
		if cell = tags.Clean(cell); cell != "" {
			last[cell] = i
		}
	}
	if len(built) != len(last) {
		t.Fatalf("built %d products, want %d", len(built), len(last))
	}
	for product, i := range last {
		for _, c := range columns {
			got, want := built[product][c.Name], tags.Clean(c.Cells[i])
			if c.Name != key.Name && c.Type != tags.List && utf8.ValidString(want) && !sameValue(c.Type, got, want) {
				t.Fatalf("row %d, column %s: built %q, want %q", i+1, c.Name, got, want)
			}
		}
	}
}
