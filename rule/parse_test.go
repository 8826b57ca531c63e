package rule_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule"
)

// errorCase is a rule with « and » around the place at fault, and a part of the message.
type errorCase struct{ marked, says string }

func checkErrors(t *testing.T, cases map[string]errorCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			before, rest, _ := strings.Cut(c.marked, "«")
			place, after, _ := strings.Cut(rest, "»")
			_, err := rule.Compile(before+place+after, env)
			got, ok := errors.AsType[*rule.Error](err)
			if !ok || !errors.Is(err, fault.ErrInvalid) {
				t.Fatalf("got %v, want an invalid rule", err)
			}
			if offset, length := utf8.RuneCountInString(before), utf8.RuneCountInString(place); got.Offset != offset || got.Length != length {
				t.Errorf("%v: marks %d characters at %d, want %d at %d", err, got.Length, got.Offset, length, offset)
			}
			if !strings.Contains(got.Message, c.says) {
				t.Errorf("%q does not say %q", got.Message, c.says)
			}
		})
	}
}

func TestSyntaxErrors(t *testing.T) {
	checkErrors(t, map[string]errorCase{
		"double quotes point to single ones": {`brand = «"»Acme"`, "single quotes"},
		"curly quotes are named":             {"brand = «‘»Acme’", "curly quote"},
		"full-width signs are named":         {"价格 in (1«，»2)", `full-width form of ","`},
		"&& points to and":                   {"a «&&» b", `write "and"`},
		"|| points to or":                    {"a «||» b", `write "or"`},
		"like points to contains":            {"title not «LIKE» '%a%'", `"contains"`},
		"= null points to is missing":        {"price = «null»", `"is missing"`},
		"is null points to is missing":       {"price is not «null»", `"is not missing"`},
		"bare text needs quotes":             {"brand = «Acme»", "'Acme'"},
		"a bare date needs quotes":           {"listed > «2026-»03-01", "'2026-03-01'"},
		"a quote must be closed":             {"brand = «'O''Neil»", "never closed"},
		"a backtick must be closed":          {"«`unit price > 5»", "never closed"},
		"a bracket must be closed":           {"a and «(»b or (c)", "never closed"},
		"a list must be closed":              {"a in «(»1, 2", "never closed"},
		"a bracket must be opened":           {"a«)»", "closes nothing"},
		"a list needs commas":                {"a in (1 «2»)", `"," or ")"`},
		"a list needs a value":               {"a in «( )»", "list is empty"},
		"a search needs text":                {"a contains «''»", "is empty"},
		"a comparison needs a value":         {"price < «»", "nothing follows"},
		"and needs a condition":              {"a and «and» b", "expected a condition"},
		"conditions need a joint":            {"a = 1 «b» = 2", `"and" or "or"`},
		"a name with spaces needs backticks": {"unit «price» > 5", "backticks"},
		"a misspelt operator is mended":      {"title «contain» 'a'", `did you mean "contains"?`},
		"has needs a quantity":               {"colours has «'red'»", `"any", "all" or "none"`},
		"days are whole":                     {"listed within «1.5» days", "whole number of days"},
		"arithmetic points to formulas":      {"price «*» 2 > 5", "formula"},
		"text must be UTF-8":                 {"a = «'\xff'»", "UTF-8"},
	})
}

func TestLimits(t *testing.T) {
	for name, c := range map[string]struct {
		rule  func(n int) string
		limit int
	}{
		"length": {func(n int) string { return strings.Repeat(" ", n) }, rule.MaxBytes},
		"brackets": {func(n int) string {
			return strings.Repeat("(", n) + "clearance" + strings.Repeat(")", n)
		}, rule.MaxDepth},
		"negations":   {func(n int) string { return strings.Repeat("not ", n) + "clearance" }, rule.MaxDepth},
		"conditions":  {func(n int) string { return "clearance" + strings.Repeat(" or (clearance)", n-1) }, rule.MaxConditions},
		"values":      {func(n int) string { return "stock in (1) or stock in (1" + strings.Repeat(",2", n-2) + ")" }, rule.MaxValues},
		"search text": {func(n int) string { return "title contains '" + strings.Repeat("奶", n) + "'" }, rule.MaxSearchLength},
		"digits":      {func(n int) string { return "price > 1." + strings.Repeat("1", n-1) }, 80},
		"exponent":    {func(n int) string { return "price > 1e-" + strconv.Itoa(n) }, 400},
		"days":        {func(n int) string { return "seen > today - " + strconv.Itoa(n) }, rule.MaxDays},
	} {
		t.Run(name, func(t *testing.T) {
			compile(t, c.rule(c.limit))
			if _, err := rule.Parse(c.rule(c.limit + 1)); !errors.Is(err, fault.ErrInvalid) {
				t.Errorf("one past the limit gives %v", err)
			}
		})
	}
}

func TestErrorShowsThePlace(t *testing.T) {
	long := strings.Repeat("x", 100)
	for text, want := range map[string]string{
		"clearance and\r\n\ttitle = '牛奶' and prise > 1\r\nor x": "line 2, column 19: unknown tag \"prise\"; did you mean \"price\"?\n" +
			" title = '牛奶' and prise > 1\n" +
			"                    ^^^^^",
		"sku = '" + long + "' or": "line 1, column 112: expected a condition that starts with a tag, such as price < 10, but nothing follows\n" +
			"…" + long[:56] + "' or\n" + strings.Repeat(" ", 61) + "^",
	} {
		_, err := rule.Compile(text, env)
		if got, ok := errors.AsType[*rule.Error](err); !ok {
			t.Errorf("got %v, want a rule error", err)
		} else if shown := got.Error() + "\n" + got.Excerpt(); shown != want {
			t.Errorf("got\n%s\nwant\n%s", shown, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{
		"price between -1.5 and 1e3 and (brand in ('Acme', 'O''Neil') or not clearance)",
		"title not contains '奶' or colours has all ('a') or `rating` is not missing or rating <> .5",
		"seen >= '2026-03-01 10:00:00.5+08:00' and listed within 3 days and listed < today - 1",
		"not in pool 'a' on '2026-03-01'",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := rule.Parse(text); err == nil {
			checkRoundTrip(t, parsed)
		}
		compiled, err := rule.Compile(text, env)
		if err == nil {
			rule.Fingerprint(rule.Lower(compiled.Cond))
		} else if got, ok := errors.AsType[*rule.Error](err); !ok || !strings.HasSuffix(got.Excerpt(), "^") || got.Offset+got.Length > len(text) {
			t.Errorf("%v has no place in the rule", err)
		}
	})
}
