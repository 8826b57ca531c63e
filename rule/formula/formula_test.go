package formula_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/formula"
)

func TestValues(t *testing.T) {
	db, err := clickhouse.Open(t.Context(), enginetest.ClickHouse(t))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const row = "values('price Nullable(Float64), `unit cost` Nullable(Float64), zero Nullable(Float64), gap Nullable(Float64)', (8, 6, 0, NULL))"
	for name, c := range map[string]struct{ formula, want string }{
		"a margin":                          {"(price - `unit cost`) / price", "0.25"},
		"products come before sums":         {"1 + price * 2 - 3", "14"},
		"equal operators go from the left":  {"price / 4 / 2 - 1 - 1", "-1"},
		"minus signs stack":                 {"price--2 * -(-1)", "10"},
		"numbers alone are floats":          {"1 / 8", "0.125"},
		"a missing input makes it missing":  {"price + 0 * gap", "missing"},
		"division by zero makes it missing": {"price / zero", "missing"},
		"even where the infinity would go":  {"1 / (price / -zero)", "missing"},
		"even by a written zero":            {"1 / 0", "missing"},
		"overflow makes it missing":         {"price * 1e308", "missing"},
		"the longest runs":                  {"price" + strings.Repeat(" / 1", formula.MaxOperators), "8"},
		"the deepest runs":                  {strings.Repeat("1 / -(", rule.MaxDepth) + "price" + strings.Repeat(")", rule.MaxDepth), "8"},
	} {
		t.Run(name, func(t *testing.T) {
			f, err := formula.Parse(c.formula)
			if err != nil {
				t.Fatal(err)
			}
			var got, kind string
			sql := "SELECT ifNull(toString(x), 'missing'), toTypeName(x) FROM (SELECT " + f.SQL(sqltext.Name) + " AS x FROM " + row + ")"
			if err := db.Row(t.Context(), sql, &got, &kind); err != nil {
				t.Fatalf("%.300v", err)
			}
			if got != c.want || kind != "Nullable(Float64)" {
				t.Errorf("got %s as %s, want %s", got, kind, c.want)
			}
		})
	}
}

func TestTagsListsEachOnce(t *testing.T) {
	f, err := formula.Parse("(Price - 成本) / price * `rate.eu`")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"Price", "成本", "rate.eu"}, f.Tags()); diff != "" {
		t.Errorf("tags (-want +got):\n%s", diff)
	}
}

func TestErrors(t *testing.T) {
	for name, c := range map[string]struct {
		formula string
		column  int
		says    string
	}{
		"a formula is not empty":             {"", 1, "nothing follows"},
		"an operator needs two sides":        {"价格 * / 2", 6, "expected a tag"},
		"a bracket must be closed":           {"2 * (a + b", 5, "never closed"},
		"a name with spaces needs backticks": {"unit price * 2", 6, "backticks"},
		"there are no functions":             {"1 + round(a)", 5, "no functions"},
		"text is not a number":               {"a + '1'", 5, "expected a tag"},
		"a number must fit a float":          {"a * 1e309", 5, "too large"},
		"depth is limited":                   {strings.Repeat("(", 1000), 101, "100 levels"},
		"length is limited":                  {strings.Repeat("-", 1000), 201, "200 operators"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := formula.Parse(c.formula)
			if got, ok := errors.AsType[*rule.Error](err); !ok || got.Column != c.column || !strings.Contains(got.Message, c.says) {
				t.Errorf("got %v, want %q at column %d", err, c.says, c.column)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add("(price - `unit cost`) / -price * 1.5e3 + 价格")
	f.Add("1/(2/(3/(4/(5/(6/(7/(8/a)))))))")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := formula.Parse(text)
		if err != nil {
			if _, ok := errors.AsType[*rule.Error](err); !ok {
				t.Fatalf("%v has no position", err)
			}
			return
		}
		if sql := parsed.SQL(func(name string) string { return "t" + strconv.Itoa(len(name)) }); len(sql) > 50+20*len(text) {
			t.Errorf("%d bytes of formula became %d of SQL", len(text), len(sql))
		}
		same := func(name string) string { return name }
		printed := formula.Rename(text, same)
		if again, err := formula.Parse(printed); err != nil || again.SQL(same) != parsed.SQL(same) {
			t.Errorf("with its names quoted, as %q, it is another formula: %v", printed, err)
		}
	})
}
