package snapshot

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

func TestExport(t *testing.T) {
	s := newShop(t, buildtest.Open(t))
	s.config.Products.Title, s.config.Products.Category = "title", []string{"aisle"}
	s.config.Tags = map[string]widetable.TagConfig{"sizes": {Type: tags.List, Separator: "|"}, "weight": {Type: tags.Float}}
	s.build(1, `sku,title,aisle,price,units,weight,new,listed,seen,sizes
007,=1+1,Tea,-12345678901234567890.10,-9007199254740993,-1e-9,true,1969-12-31,2026-03-01T10:00:00.25Z,s|m
7,奶,,,,,,,,
out,x,Tea,0.01,1,2.5,false,2026-03-01,2026-03-01T10:00:00Z,l
`)
	record := s.record(Record{}, "7 007")

	t.Run("CSV has key, title and category in the pool's order", func(t *testing.T) {
		same(t, "file", s.exported(record, export.CSV), "sku,title,aisle\n7,奶,\n007,'=1+1,Tea\n")
	})
	t.Run("JSON Lines keeps exact digits", func(t *testing.T) {
		same(t, "file", s.exported(record, export.JSONLines, "Price", "units", "sizes", "listed"),
			`{"sku":"7","price":null,"units":null,"sizes":null,"listed":null}
{"sku":"007","price":-12345678901234567890.1,"units":-9007199254740993,"sizes":["s","m"],"listed":"1969-12-31"}
`)
	})
	t.Run("xlsx keeps keys and titles as text", func(t *testing.T) {
		book := must(excelize.OpenReader(strings.NewReader(s.exported(record, export.XLSX, "title", "units"))))
		sheet := book.GetSheetName(0)
		same(t, "cells", must(book.GetRows(sheet)), [][]string{{"sku", "title", "units"}, {"7", "奶"}, {"007", "=1+1", "-9007199254740993"}})
		same(t, "formula", must(book.GetCellFormula(sheet, "B3")), "")
	})
	t.Run("ClickHouse reads the Parquet with its types", func(t *testing.T) {
		file := "format(Parquet, unhex('" + fmt.Sprintf("%x", s.exported(record, export.Parquet, "*")) + "'))"
		var (
			row  string
			rows []string
		)
		query := "SELECT formatRowNoNewline('CSV', *) FROM " + file
		check(t, s.deps.DB.Each(s.ctx, query, func() error { rows = append(rows, row); return nil }, &row))
		same(t, "rows", rows, []string{
			`"7","奶",\N,\N,\N,\N,\N,\N,\N,"[]"`,
			`"007","=1+1","Tea",-12345678901234567890.1,-9007199254740993,-1e-9,true,"1969-12-31","2026-03-01 10:00:00.250000","['s','m']"`,
		})
		check(t, s.deps.DB.Row(s.ctx, "SELECT toTypeName((sku, price, units, weight, new, listed, seen, sizes)) FROM "+file+" LIMIT 1", &row))
		same(t, "types", row, "Tuple(Nullable(String), Nullable(Decimal(38, 2)), Nullable(Int64), Nullable(Float64), Nullable(Bool), "+
			"Nullable(Date32), Nullable(DateTime64(6, 'UTC')), Array(String))")
	})
	t.Run("empty pool gives a header", func(t *testing.T) {
		same(t, "file", s.exported(s.record(Record{}, ""), export.CSV), "sku,title,aisle\n")
	})
	t.Run("refusal comes before any byte", func(t *testing.T) {
		var out strings.Builder
		wantFault(t, s.Export(s.ctx, &out, record, "pdf", nil), fault.ErrInvalid, "unknown format")
		wantFault(t, s.Export(s.ctx, &out, record, export.CSV, []string{"prise"}), fault.ErrInvalid, `did you mean "price"`)
		wantFault(t, s.Export(s.ctx, &out, bare("huge", 1, make([]uint32, excelize.TotalRows)...), export.XLSX, nil), fault.ErrInvalid, "at most 1048576 rows")
		same(t, "written", out.String(), "")
	})
	s.build(2, "sku,title,aisle,weight,sizes\n7,奶,Tea,1,s\n")
	t.Run("only a held pool may have a member with no row", func(t *testing.T) {
		same(t, "file", s.exported(s.record(Record{Held: "it would shrink"}, "007 7"), export.CSV), "sku,title,aisle\n007,,\n7,奶,Tea\n")
		if err := s.Export(s.ctx, io.Discard, s.record(Record{}, "007 7"), export.CSV, nil); err == nil || !strings.Contains(err.Error(), "lacks 1 of") {
			t.Errorf("got %v, want the lost row found", err)
		}
	})
	same(t, "files left behind", len(must(os.ReadDir(s.deps.Scratch))), 0)
}

// BenchmarkExport exports half of a million products, in an order unrelated to their numbers.
func BenchmarkExport(b *testing.B) {
	const products = 1_000_000
	s := newShop(b, buildtest.Open(b))
	csv := []byte("sku,title,brand,price\n")
	for i := range products {
		csv = fmt.Appendf(csv, "%08d,Product number %d,Brand %d,%d.%02d\n", i, i*7, i%900, i%500, i%100)
	}
	s.build(1, string(csv))
	record := s.record(Record{}, "")
	numbers := record.Cut.Matched.ToArray()
	rand.Shuffle(len(numbers), func(i, j int) { numbers[i], numbers[j] = numbers[j], numbers[i] })
	record.Members = members.NewList(numbers[:products/2])
	for _, format := range []export.Format{export.CSV, export.JSONLines, export.Parquet, export.XLSX} {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				check(b, s.Export(s.ctx, io.Discard, record, format, []string{"*"}))
			}
		})
	}
}
