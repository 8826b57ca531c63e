package scaffold

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/widetable"
)

func TestExportsOfShopsAndERPsBuild(t *testing.T) {
	db := buildtest.Open(t)
	for name, c := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"Shopify's variants inherit, and its rows of pictures are left out": {
			map[string]string{
				"products_export_1.csv": `Handle,Title,Vendor,Product Category,Type,Tags,Option1 Value,Variant SKU,Variant Price,Variant Compare At Price,Variant Barcode,Image Src
tee,Plain tee,Acme,Clothes > Tops,Shirt,"new, eco",S,'001,10.00,12.00,'4006381333931,1.jpg
tee,,,,,,M,'002,10.00,,,
tee,,,,,,,,,,,2.jpg
mug,Tall mug,Borg,Home > Kitchen > Mugs,Mug,eco,Default Title,M-1,4.00,,,3.jpg
`,
				"orders_export_1.csv": `Name,Total,Created at,Lineitem quantity,Lineitem sku
#1,14.00,2026-02-01 10:00:00 -0500,1,001
#1,,2026-02-01 10:00:00 -0500,1,M-1
#2,4.00,2026-02-02 10:00:00 -0500,1,M-1
`,
			},
			[]string{
				"products_export_1.csv by Variant SKU where `Variant SKU` is not missing split Tags at , with Variant Barcode as string: " +
					"tree [category_1 category_2 category_3], title Title, paths in Product Category, parent Handle gives [Title Vendor Product Category Type Tags]",
				"orders_export_1.csv by Lineitem sku at Created at: lineitem_quantity lineitem_quantity_30d orders_export_1_count orders_export_1_count_30d orders_export_1_latest",
			},
		},
		"a Shopify shop without SKUs goes by its handles": {
			map[string]string{"p.csv": "Handle,Title,Type,Option1 Value,Variant SKU\ntee,Tee,Shirt,S,\ntee,,,M,\nmug,Mug,Cup,One,\n"},
			[]string{"p.csv by Handle where Title is not missing: tree [Type], title Title"},
		},
		"WooCommerce goes by its ID where SKUs have gaps, and a tax class is no category": {
			map[string]string{"wc-product-export.csv": "\ufeff" + `ID,Type,SKU,Name,Tax class,Stock,Categories,Parent
11,variable,hood,Hoodie,,'-2,"Sale, Clothes > Hoodies",
12,variation,hood-s,Hoodie - S,parent,3,,hood
13,variation,hood-m,Hoodie - M,parent,4,,hood
14,simple,,Cap,,5,Clothes > Hats,
15,simple,pin,Pin,,6,Sale,
`},
			[]string{"wc-product-export.csv by ID split Categories at ,: tree [category_1 category_2], title Name, paths in Categories, parent Parent gives []"},
		},
		"a German ERP's report has a title, totals and dates in digits": {
			map[string]string{"liste.csv": "Artikelliste;;;;;\r\n\r\nMandant;Artikelnummer;Bezeichnung;Warengruppe;Preis;Anlagedatum\r\n" +
				"100;0000000017;Schraube;Werkzeug;1.234,50;20260104\r\n100;0000000018;Regal;Möbel;3,20;00000000\r\nSumme;;;;1.237,70;\r\n"},
			[]string{"liste.csv by Artikelnummer with Anlagedatum as date: tree [Warengruppe], title Bezeichnung"},
		},
		"an ERP's description is its title, and Unix time dates its sales": {
			map[string]string{
				"Items.csv": "No.,Description,Gen. Prod. Posting Group,Item Category Code\n1900-S,Chair,RETAIL,SEATS\n1901-S,Desk,RETAIL,DESKS\n",
				"sales.csv": "Item No.,timestamp\n1900-S,1770000000\n1900-S,1770000500\n",
			},
			[]string{"Items.csv by No.: tree [Item Category Code], title Description", "sales.csv by Item No. with timestamp as time at timestamp: sales_count sales_count_30d sales_latest"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir, paths := save(t, c.files)
			check(t, db, dir, paths, c.want)
		})
	}
}

func TestEachSheetOfAWorkbookGetsItsPart(t *testing.T) {
	book, dir := excelize.NewFile(), t.TempDir()
	err := book.SetSheetCol("Sheet1", "A1", &[]any{"Read me", "Exported in March"})
	for sheet, rows := range map[string][][]any{
		"Products": {{"sku", "name"}, {"a", "Tea"}, {"b", "Mug"}},
		"Stock":    {{"sku", "left"}, {"a", 1}},
		"Rates":    {{"currency", "rate"}, {"EUR", 1.1}},
	} {
		_, sheetErr := book.NewSheet(sheet)
		for i, row := range rows {
			err = errors.Join(err, sheetErr, book.SetSheetRow(sheet, "A"+string(rune('1'+i)), &row))
		}
	}
	path := filepath.Join(dir, "shop.xlsx")
	if err := errors.Join(err, book.SaveAs(path)); err != nil {
		t.Fatal(err)
	}
	check(t, buildtest.Open(t), dir, []string{path}, []string{"shop.xlsx by sku on Products: tree [], title name", "shop.xlsx by sku on Stock"})
	if draft, err := Config(t.Context(), inputs([]string{path}), dir, nil); err != nil || len(draft.Notes) != 2 {
		t.Errorf("got %q, %v; want a note for each sheet that is left out", draft.Notes, err)
	}
}

func TestEncodingIsAskedForAndThenKept(t *testing.T) {
	dir, paths := save(t, map[string]string{"p.csv": "\xbb\xf5\xba\xc5,name\n1,\xb2\xe8\n2,x\n"})
	if _, err := Config(t.Context(), inputs(paths), dir, nil); err == nil || !strings.Contains(err.Error(), "--encoding") {
		t.Errorf("got %v", err)
	}
	draft, err := Config(t.Context(), []widetable.Input{{Path: paths[0], Encoding: "gbk"}}, dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := load(t, dir, draft.Text).Products; got.Encoding != "gbk" || got.Key != "货号" {
		t.Errorf("got %+v", got)
	}
}

func TestRealMeterReadingsBecomeAStream(t *testing.T) {
	dir := t.TempDir()
	draft, err := Config(t.Context(), inputs([]string{filepath.Join(enginetest.Data(t, "water-meters"), "readings.csv")}), dir, nil)
	if err != nil || len(draft.Streams) != 1 {
		t.Fatalf("got %+v, %v", draft, err)
	}
	load(t, dir, draft.Text)
	for _, want := range []string{`key: "user key"`, "time: datetime", `cumulative: ["meter reading"]`} {
		if !strings.Contains(draft.Text, want) {
			t.Errorf("%s is not in:\n%s", want, draft.Text)
		}
	}
}
