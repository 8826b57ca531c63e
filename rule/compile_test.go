package rule_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// env is a shop in New York on 2026-03-08, a day of 23 hours.
var env = func() rule.Env {
	steps := func(greatest int64) tags.Storage { return tags.StepsStorage(new(big.Int), big.NewInt(greatest), 1) }
	text := tags.Storage{Form: tags.Text}
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		panic(err)
	}
	return rule.Env{Zone: zone, Today: 20520, Catalogue: tags.NewCatalogue(
		&tags.Tag{Name: "sku", Type: tags.String, Storage: text},
		&tags.Tag{Name: "title", Type: tags.String, Storage: text},
		&tags.Tag{Name: "brand", Type: tags.String, Storage: tags.DictionaryStorage([]string{"Acme", "Borg", "Cog", "Zed"})},
		&tags.Tag{Name: "colours", Type: tags.List, Storage: text},
		&tags.Tag{Name: "clearance", Type: tags.Bool, Storage: steps(1)},
		&tags.Tag{Name: "stock", Type: tags.Int, Storage: steps(1000)},
		&tags.Tag{Name: "price", Type: tags.Decimal, Scale: 2, Storage: steps(50_000)},
		&tags.Tag{Name: "rating", Type: tags.Float, Storage: tags.Storage{Form: tags.FloatBits, Bits: 32}},
		&tags.Tag{Name: "listed", Type: tags.Day, Storage: steps(30_000)},
		&tags.Tag{Name: "seen", Type: tags.Time, Storage: tags.Storage{Form: tags.Open}},
	)}
}()

func compile(t testing.TB, text string) *rule.Compiled {
	t.Helper()
	compiled, err := rule.Compile(text, env)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func repeat(n int, separator string, part func(i int) string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = part(i)
	}
	return strings.Join(parts, separator)
}

func show(cond rule.Cond) string {
	group := func(name string, parts ...rule.Cond) string {
		return name + "(" + repeat(len(parts), " ", func(i int) string { return show(parts[i]) }) + ")"
	}
	end := func(v tags.Value) any {
		if v == nil {
			return ""
		}
		return tags.JSON(v, time.UTC)
	}
	switch c := cond.(type) {
	case rule.And:
		return group("and", c...)
	case rule.Or:
		return group("or", c...)
	case rule.Not:
		return group("not", c.Cond)
	case rule.Present:
		return c.Tag.Name + "?"
	case rule.In:
		return c.Tag.Name + "{" + repeat(len(c.Values), " ", func(i int) string { return fmt.Sprint(end(c.Values[i])) }) + "}"
	case rule.Range:
		return fmt.Sprintf("%s[%v..%v)", c.Tag.Name, end(c.From), end(c.To))
	case rule.Match:
		return fmt.Sprintf("%s~%d%q", c.Tag.Name, c.Place, c.Text)
	case rule.Codes:
		return c.Tag.Name + fmt.Sprint(c.Spans)
	}
	return fmt.Sprint(cond)
}

func TestNormalForm(t *testing.T) {
	for name, c := range map[string]struct{ rule, want string }{
		"the empty rule selects everything":      {" \n", "true"},
		"not binds before and, and before or":    {"not clearance and stock = 1 or sku = 'a'", "or(and(not(clearance{true}) stock{1}) sku{a})"},
		"between includes both ends":             {"price between 10 and 19.99", "price[10..20)"},
		"a backward between holds nowhere":       {"price between 20 and 10", "false"},
		"a fine lower bound rounds up":           {"price > 9.991", "price[10..)"},
		"a fine upper bound rounds down":         {"price <= -9.991", "price[..-9.99)"},
		"no int equals a fraction":               {"stock in (1.5, 2.0, 1e1)", "stock{2 10}"},
		"no int is above the greatest":           {"stock > 9223372036854775807", "false"},
		"a bound past all ints needs a value":    {"stock < 1e30", "stock?"},
		"a float's bound is the next float":      {"rating > 4.5", "rating[4.500000000000001..)"},
		"a tiny number is not zero":              {"rating = 1e-400", "false"},
		"text is ordered by its bytes":           {"sku <= 'b'", "sku[..b\x00)"},
		"text is put in NFC and not trimmed":     {"title = ' cafe\u0301'", "title{ café}"},
		"search text loses its case":             {"TITLE ends with 'ÉS'", `title~2"és"`},
		"false is a value, not the lack of true": {"clearance = false", "clearance{false}"},
		"has all asks for each":                  {"colours has all ('a', 'b')", "and(colours{a} colours{b})"},
		"has none is the complement of has any":  {"colours has none ('b', 'a', 'b')", "not(colours{a b})"},
		"is missing is the lack of a value":      {"price is missing or stock is not missing", "or(not(price?) stock?)"},
		"within counts back from today":          {"listed within 1 day", "listed[2026-03-07..2026-03-09)"},
		"a day of times is the whole local day":  {"seen = today", "seen[2026-03-08T05:00:00Z..2026-03-09T04:00:00Z)"},
		"after a day is from the next one":       {"seen > '2026-03-08'", "seen[2026-03-09T04:00:00Z..)"},
		"a list mixes days and instants": {"seen in ('2026-01-01', '2026-01-05T10:00:00+08')",
			"or(seen[2026-01-01T05:00:00Z..2026-01-02T05:00:00Z) seen{2026-01-05T02:00:00Z})"},
		"a time without an offset is local":     {"seen = '2026-03-01 10:00'", "seen{2026-03-01T15:00:00Z}"},
		"a time that came twice is the first":   {"seen = '2025-11-02 01:30'", "seen{2025-11-02T05:30:00Z}"},
		"a skipped time has the earlier offset": {"seen = '2026-03-08 02:30'", "seen{2026-03-08T07:30:00Z}"},
		"a time finer than stored rounds up":    {"seen >= '2026-03-01T00:00:00.0000000001Z'", "seen[2026-03-01T00:00:00.000001Z..)"},
		"groups are flattened":                  {"(stock = 1 and (not not clearance)) and sku = 'a'", "and(stock{1} clearance{true} sku{a})"},
		"allowed values of a tag are merged":    {"sku = 'b' or clearance or sku in ('a', 'b')", "or(sku{a b} clearance{true})"},
		"forbidden values of a tag are merged":  {"sku != 'b' and sku != 'a'", "not(sku{a b})"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := show(compile(t, c.rule).Cond); got != c.want {
				t.Errorf("%s\n got %s\nwant %s", c.rule, got, c.want)
			}
		})
	}
}

func TestStepsAreTheTopLevelConditionsAsWritten(t *testing.T) {
	for text, want := range map[string][]string{
		"": nil,
		" price  BETWEEN 1 and 2 AND (clearance or stock>0)\nand stock = 0.5 ": {"price  BETWEEN 1 and 2", "(clearance or stock>0)", "stock = 0.5"},
		"clearance and stock = 1 or stock = 2":                                 {"clearance and stock = 1 or stock = 2"},
	} {
		var got []string
		for _, step := range compile(t, text).Steps {
			got = append(got, step.Text)
			if alone := compile(t, step.Text).Cond; show(alone) != show(step.Cond) {
				t.Errorf("step %q is %s, but %s by itself", step.Text, show(step.Cond), show(alone))
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("steps of %q (-want +got):\n%s", text, diff)
		}
	}
}

func TestCompileErrors(t *testing.T) {
	checkErrors(t, map[string]errorCase{
		"a misspelt tag gets a suggestion":       {"stock > 0 and «prise» < 5", `unknown tag "prise"; did you mean "price"?`},
		"a condition that cannot matter is read": {"stock = 0.5 and «nope» = 1", "unknown tag"},
		"a key needs quotes":                     {"sku in ('1', «007»)", "write it in quotes: '007'"},
		"a number takes no quotes":               {"price < «'5'»", `"price" is a number, and cannot be compared with '5'`},
		"a flag is not a number":                 {"clearance = «1»", "write true or false"},
		"empty text points to is missing":        {"brand = «''»", "brand is missing"},
		"a date has no time of day":              {"listed > «'2026-03-01 10:00'»", "no time of day"},
		"a date must exist":                      {"listed between today and «'2026-02-30'»", "a real day"},
		"a time must exist":                      {"seen > «'2026-03-01 25:00'»", "a real day or time"},
		"a list is not searched":                 {"«colours contains 'red'»", `"has any"`},
		"a list is not compared":                 {"«colours = 'red'»", `"has any"`},
		"has is for lists":                       {"«brand has any ('a')»", `use =, "in"`},
		"a number is not searched":               {"«price starts with '1'»", "is for text"},
		"only flags stand alone":                 {"not «brand»", "brand is not missing"},
		"flags have no order":                    {"«clearance > false»", "= true"},
		"within is for dates":                    {"«stock within 3 days»", "for dates and times"},
		"a pool must be known":                   {"not in pool «'summer'» on '2026-03-01'", `unknown pool "summer"`},
		"has all counts each value":              {"«colours has all (" + repeat(1001, ",", func(i int) string { return fmt.Sprintf("'%d'", i) }) + ")»", "1,000 conditions"},
		"days of a time tag each count":          {"«seen in (" + repeat(1001, ",", func(i int) string { return fmt.Sprint("today-", i) }) + ")»", "1,000 conditions"},
	})
}
