package tosql_test

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/tags"
)

func open(t *testing.T) *clickhouse.DB {
	t.Helper()
	db, err := clickhouse.Open(t.Context(), enginetest.ClickHouse(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

func where(t rapid.TB, text string, env rule.Env) string {
	t.Helper()
	compiled, err := rule.Compile(text, env)
	if err != nil {
		t.Fatal(err)
	}
	return tosql.Where(compiled.Cond)
}

func TestClickHouseSelectsWhatTheReferenceDoes(t *testing.T) {
	db := open(t)
	rapid.Check(t, func(t *rapid.T) {
		shop := ruletest.Shops().Draw(t, "shop")
		env := shop.Env(rapid.Bool().Draw(t, "coded"))
		texts := rapid.SliceOfN(shop.Rules(), 15, 15).Draw(t, "rules")
		conditions := sqltext.Join(texts, func(text string) string { return where(t, text, env) })
		var (
			key     string
			answers []uint8 // a NULL would fail the cast
		)
		selected := make([][]string, len(texts))
		sql := fmt.Sprintf("SELECT t1, CAST([%s] AS Array(UInt8)) FROM (%s) ORDER BY t1", conditions, rowsSQL(shop, env))
		if err := db.Each(context.Background(), sql, func() error {
			for i, answer := range answers {
				if answer == 1 {
					selected[i] = append(selected[i], key)
				}
			}
			return nil
		}, &key, &answers); err != nil {
			t.Fatal(err)
		}
		for i, text := range texts {
			if want, _ := shop.Select(text); !slices.Equal(selected[i], want) {
				t.Fatalf("%s\nas %s\nselects %q, want %q", text, where(t, text, env), selected[i], want)
			}
		}
	})
}

// rowsSQL returns a query for the shop's rows, stored as env says.
func rowsSQL(shop *ruletest.Shop, env rule.Env) string {
	var structure, columns []string
	for _, tag := range env.Catalogue.Tags {
		name := "open_" + tag.Storage.Column
		structure = append(structure, name+" "+openType(tag, shop.Rows))
		columns = append(columns, tag.EncodeSQL(name)+" AS "+tag.Storage.Column)
	}
	rows := sqltext.Join(shop.Rows, func(row ruletest.Row) string {
		return "(" + sqltext.Join(env.Catalogue.Tags, func(tag *tags.Tag) string { return openValue(tag, row[tag.Name]) }) + ")"
	})
	return fmt.Sprintf("SELECT %s FROM format(Values, %s, %s) SETTINGS precise_float_parsing = 1",
		strings.Join(columns, ", "), sqltext.String(strings.Join(structure, ", ")), sqltext.String(rows))
}

// openType is the narrowest that fits, so that literals often do not.
func openType(tag *tags.Tag, rows []ruletest.Row) string {
	if name, ok := map[tags.Type]string{tags.String: "String", tags.List: "Array(String)", tags.Float: "Nullable(Float64)"}[tag.Type]; ok {
		return name
	}
	bits, kind := 8, "UInt"
	for _, row := range rows {
		if value := row[tag.Name]; value != nil {
			for tag.Units(value).BitLen() >= bits {
				bits *= 2
			}
			if tag.Units(value).Sign() < 0 {
				kind = "Int"
			}
		}
	}
	return fmt.Sprintf("Nullable(%s%d)", kind, bits)
}

func openValue(tag *tags.Tag, value tags.Value) string {
	switch text, _ := value.(string); {
	case tag.Type == tags.String:
		return sqltext.String(text)
	case tag.Type == tags.List:
		items, _ := value.([]string)
		return "[" + sqltext.Strings(items) + "]"
	case value == nil:
		return "NULL"
	case tag.Type == tags.Float:
		return fmt.Sprint(value)
	}
	return tag.Units(value).String()
}

func repeat(n int, separator string, part func(i int) string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = part(i)
	}
	return strings.Join(parts, separator)
}

func TestRulesAtTheLimitsRun(t *testing.T) {
	db := open(t)
	if err := db.Exec(t.Context(), `CREATE TABLE products ENGINE = MergeTree ORDER BY number AS SELECT number,
		concat('p', toString(number)) AS key, toUInt32(number + 1) AS t1, toNullable(toInt16(number)) AS t2,
		toUInt64(18446744073709000000 + number) AS t3 FROM numbers(3000)`); err != nil {
		t.Fatal(err)
	}
	stock, serial := tags.StepsStorage(new(big.Int), big.NewInt(1e6), 1), tags.StepsStorage(big.NewInt(math.MinInt64), big.NewInt(math.MaxInt64-9), 1)
	stock.Column, serial.Column = "t1", "t3"
	env := rule.Env{Catalogue: tags.NewCatalogue(
		&tags.Tag{Name: "sku", Type: tags.String, Storage: tags.Storage{Form: tags.Text, Column: "key"}},
		&tags.Tag{Name: "stock", Type: tags.Int, Storage: stock},
		&tags.Tag{Name: "sold", Type: tags.Int, Storage: tags.Storage{Form: tags.Open, Column: "t2"}},
		&tags.Tag{Name: "serial", Type: tags.Int, Storage: serial},
	)}
	each := func(n int, separator, format string) string {
		return repeat(n, separator, func(i int) string { return fmt.Sprintf(format, 2*i) })
	}
	const firstSerial = 18446744073709000000 - 1 + math.MinInt64
	for name, c := range map[string]struct {
		rule string
		want uint64
	}{
		"100,000 keys":            {"sku in (" + each(100_000, ",", "'p%d'") + ")", 1500},
		"100,000 numbers":         {"stock not in (" + each(100_000, ",", "%d") + ")", 1500},
		"1,000 alternatives":      {each(500, " or ", "stock = %d and sold >= %[1]d"), 500},
		"1,000 demands":           {each(1000, " and ", "stock > %d"), 1001},
		"1,000 searches":          {each(1000, " or ", "sku ends with 'P%d'"), 1000},
		"100 levels":              {each(100, "", "stock = %d or sold >= %[1]d and (") + "sold = 999" + strings.Repeat(")", 100), 101},
		"50 negated levels":       {each(50, "", "stock != %d and not (") + "sold < 0" + strings.Repeat(")", 50), 25},
		"codes past 63 bits":      {fmt.Sprintf("serial in (%d, %d) or serial > %d", firstSerial+1, firstSerial+3, firstSerial+2997), 4},
		"numbers past the column": {"sold in (65537, -65535, 2, 1e30) or sold in (4294967299) or sold < -40000", 1},
	} {
		t.Run(name, func(t *testing.T) {
			var got uint64
			if err := db.Row(t.Context(), "SELECT count() FROM products WHERE "+where(t, c.rule, env), &got); err != nil {
				t.Fatalf("%.300v", err)
			}
			if got != c.want {
				t.Errorf("selects %d products, want %d", got, c.want)
			}
		})
	}
}

func TestFloatLiteralsAreReadExactly(t *testing.T) {
	db := open(t)
	env := rule.Env{Catalogue: tags.NewCatalogue(&tags.Tag{Name: "f", Type: tags.Float, Storage: tags.Storage{Form: tags.Open, Column: "f"}})}
	rapid.Check(t, func(t *rapid.T) {
		floats := rapid.SliceOfNDistinct(rapid.Float64(), 20, 20, rapid.ID).Draw(t, "floats")
		condition := where(t, "f in ("+sqltext.Join(floats, func(f float64) string { return fmt.Sprint(f) })+")", env)
		bits := sqltext.Join(floats, func(f float64) string { return fmt.Sprintf("toUInt64(%d)", math.Float64bits(f+0)) })
		var found uint64
		sql := "SELECT count() FROM (SELECT toNullable(reinterpretAsFloat64(arrayJoin([" + bits + "]))) AS f) WHERE " + condition
		if err := db.Row(context.Background(), sql, &found); err != nil || found != 20 {
			t.Fatalf("%s finds %d of its own 20 values (%v)", condition, found, err)
		}
	})
}

func TestClickHouseFoldsTextAsGoDoes(t *testing.T) {
	texts := []string{"İstanbul", "ΟΔΟΣ ΣΑΣ.", "Straße STRAẞE", "牛奶 Milk", "😀A👨‍👩‍👧", "ǅ ﬁ K Å", "I\u0307"}
	for r := rune(1); r <= unicode.MaxRune; r++ {
		if unicode.IsGraphic(r) && !unicode.Is(unicode.Lo, r) {
			texts = append(texts, string(r))
		}
	}
	var text, folded string
	rows := 0
	sql := "SELECT arrayJoin([" + sqltext.Strings(texts) + "]) AS text, " + tags.FoldSQL("text")
	if err := open(t).Each(t.Context(), sql, func() error {
		if rows++; folded != tags.Fold(text) {
			t.Errorf("%+q folds to %+q in ClickHouse, and to %+q in Go", text, folded, tags.Fold(text))
		}
		return nil
	}, &text, &folded); err != nil || rows != len(texts) {
		t.Fatalf("read %d of %d rows: %v", rows, len(texts), err)
	}
}
