package export

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/shopspring/decimal"
)

// The tests of package snapshot have ClickHouse read each kind of column back.

func TestLargeParquetIsWrittenAGroupAtATime(t *testing.T) {
	const rows = 5000
	var out bytes.Buffer
	early, text := 0, strings.Repeat("x", 2*groupBytes/rows)
	err := WriteParquet(&out, []Column{{Name: "z"}, {Name: "a", Kind: Int}}, func(emit func([]any) error) (err error) {
		for i := 0; i < rows && err == nil; i++ {
			early, err = out.Len(), emit([]any{text, int64(i)})
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	file, err := parquet.OpenFile(bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil {
		t.Fatal(err)
	}
	if first := file.Schema().Fields()[0].Name(); file.NumRows() != rows || len(file.RowGroups()) < 2 || early < out.Len()/3 || first != "z" {
		t.Errorf("%d rows in %d groups, led by %s, with %d of %d bytes out before the last row", file.NumRows(), len(file.RowGroups()), first, early, out.Len())
	}
}

func TestDecimalTooLongForParquetIsRefused(t *testing.T) {
	err := WriteParquet(io.Discard, []Column{{Name: "price", Kind: Decimal, Scale: 2}}, func(emit func([]any) error) error {
		return emit([]any{decimal.New(-1, 36)})
	})
	if err == nil || !strings.Contains(err.Error(), "price") {
		t.Errorf("got %v, want the column named", err)
	}
}
