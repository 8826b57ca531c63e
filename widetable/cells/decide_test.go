package cells

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/tags"
)

func censusOf(cells []string, firstLine int) *Census {
	var c Census
	for i, cell := range cells {
		c.Add(cell, Place{"a.csv", firstLine + i})
	}
	return &c
}

// show prints a value, with ∅ for missing and ! for refused.
func show(v tags.Value, err error) string {
	switch {
	case err != nil:
		return "!"
	case v == nil:
		return "∅"
	}
	return fmt.Sprint(tags.JSON(v, time.UTC))
}

func declared(t tags.Type, layout string) Hints {
	return Hints{Declared: Reading{Type: t, Layout: layout}}
}

func published(t tags.Type, layout string) Hints {
	return Hints{Published: Reading{Type: t, Layout: layout}, Delimiter: ';'}
}

var (
	commas     = Hints{Delimiter: ','}
	semicolons = Hints{Delimiter: ';'}
)

func TestColumns(t *testing.T) {
	for name, c := range map[string]struct {
		cells   string // parted by ¦
		hints   Hints
		want    string // the type and each value
		warning string
	}{
		"whole numbers are int":               {" 1 ¦-20¦+3¦¦0", commas, "int 1 -20 3 ∅ 0", ""},
		"int reaches the ends of 64 bits":     {"9223372036854775807¦-9223372036854775808", commas, "int 9223372036854775807 -9223372036854775808", ""},
		"past 64 bits is text":                {"1¦2¦9223372036854775808", commas, "string 1 2 9223372036854775808", `"9223372036854775808" (a.csv line 4) is too large`},
		"unless declared decimal":             {"123456789012345678901234567890¦1e38", declared(tags.Decimal, ""), "decimal 123456789012345678901234567890 !", ""},
		"a whole number may have an exponent": {"25671¦1e+06¦3.2e+10", commas, "int 25671 1000000 32000000000", ""},
		"an open band is no stray":            {"1¦2¦3¦4¦5+", commas, "string 1 2 3 4 5+", `"5+"`},
		"fractions are decimal":               {"1.50¦2¦-.25¦1.5E+03", commas, "decimal 1.5 2 -0.25 1500", ""},
		"binary noise is rounded off":         {"0.30000000000000004¦2.6999999999999997", commas, "decimal 0.3 2.7", ""},
		"a rare long fraction rounds half up": {"1.5¦2.5¦3.5¦0.0000000015¦-9.9999999995", commas, "decimal 1.5 2.5 3.5 0.000000002 -10", ""},
		"mostly long fractions are float":     {"0.123456789012¦1e-12¦2¦0¦0", commas, "float 0.123456789012 1e-12 2 0 0", ""},
		"vast numbers are float":              {"1e300¦2", commas, "float 1e+300 2", ""},
		"leading zeros make text":             {"123¦456¦007", commas, "string 123 456 007", `"007" (a.csv line 4)`},
		"barcodes are text without a warning": {"001¦002¦300", commas, "string 001 002 300", ""},
		"phone numbers keep their plus":       {"+4930123456", commas, "string +4930123456", ""},
		"thousands come in many forms":        {"1,234.5¦1 234¦1'234.5¦12,34,567¦1,000", semicolons, "decimal 1234.5 1234 1234.5 1234567 1000", ""},
		"one value proves a decimal comma":    {"1.234¦2,5¦1\u00a0234,567", commas, "decimal 1234 2.5 1234.567", ""},
		"signs come in many forms":            {"(3.25)¦3.25-¦−3.25¦-$1¦$-1¦１２．５", commas, "decimal -3.25 -3.25 -3.25 -1 -1 12.5", ""},
		"mixed currencies are text":           {"$1¦2 €", commas, "string $1 2 €", "different currencies"},
		"units are text":                      {"1.5 kg¦2%¦3", commas, "string 1.5 kg 2% 3", "has a unit"},
		"commas between cells settle a mark":  {"1,234¦1.234", commas, "decimal 1234 1.234", ""},
		"semicolons settle a comma":           {"1,234", semicolons, "decimal 1.234", ""},
		"JSON has decimal points":             {"1.234", Hints{}, "decimal 1.234", ""},
		"another column settles a mark":       {"1.234", Hints{Delimiter: ';', Others: []*Census{censusOf([]string{"2,5"}, 2)}}, "int 1234", ""},
		"the last build settles a mark":       {"1.234", published(tags.Decimal, ""), "decimal 1.234", ""},
		"a format settles a mark":             {"1.234¦1.5", declared("", "1.234,5"), "int 1234 !", ""},
		"markers are missing among numbers":   {`1¦N/A¦null¦-¦\N¦NaN¦#DIV/0!`, commas, "int 1 ∅ ∅ ∅ ∅ ∅ ∅", ""},
		"markers are text among text":         {"US¦NA¦\\N¦e\u0301", commas, "string US NA ∅ é", ""},
		"a stray word is refused":             {"1¦2¦3¦about 4", commas, "int 1 2 3 !", ""},
		"many strays make text":               {"1¦2¦3¦x¦y", commas, "string 1 2 3 x y", `"x" (a.csv line 5) is not a number`},
		"one code makes text":                 {"1¦2¦3¦4¦12B", commas, "string 1 2 3 4 12B", `"12B" (a.csv line 6)`},
		"flag words are bool":                 {"TRUE¦no¦Yes¦0¦N/A", commas, "bool true false true false ∅", ""},
		"flag letters need both":              {"Y¦n", commas, "bool true false", ""},
		"one letter is text":                  {"F¦F", commas, "string F F", ""},
		"0 and 1 are int":                     {"0¦1", commas, "int 0 1", ""},
		"unless published as bool":            {"0¦1¦2", published(tags.Bool, ""), "bool false true !", ""},
		"a published int widens":              {"1¦2.5", published(tags.Int, ""), "decimal 1 2.5", ""},
		"a published int keeps its zeros":     {"7.0¦007", published(tags.Int, ""), "int 7 !", ""},
		"a declared int drops them":           {"7.0¦007¦7.5", declared(tags.Int, ""), "int 7 7 !", ""},
		"published text stays text":           {"1.0", published(tags.String, ""), "string 1.0", ""},
		"the calendar is strict":              {"2024-02-29¦0001-01-01¦9999-12-31¦2026-02-29", commas, "date 2024-02-29 0001-01-01 9999-12-31 !", ""},
		"dates come in many forms": {"2026/3/4¦4 Mar 2026¦March 4th, 2026¦04-MAR-26¦2026年3月4日¦Wed, 4 March 2026", commas,
			"date" + strings.Repeat(" 2026-03-04", 6), ""},
		"times come in many forms": {"2026-03-04¦2026-03-04T01:02:03.5+01:00¦Mar 4, 2026 12:30 AM¦2026-03-04 1:02 pm UTC", commas,
			"time 2026-03-04T00:00:00Z 2026-03-04T00:02:03.5Z 2026-03-04T00:30:00Z 2026-03-04T13:02:00Z", ""},
		"one value proves day first":         {"03.04.2026¦13.04.2026", commas, "date 2026-04-03 2026-04-13", ""},
		"one value proves month first":       {"3/4/26¦4/13/99", commas, "date 2026-03-04 1999-04-13", "two-digit year"},
		"equal day and month need no proof":  {"03/03/2026", commas, "date 2026-03-03", ""},
		"the last build settles the order":   {"03/04/2026", published(tags.Day, "MM/DD/YYYY"), "date 2026-03-04", ""},
		"one slip does not turn the order":   {"1/2/2026¦1/3/2026¦1/4/2026¦13/1/2026", published(tags.Day, "MM/DD/YYYY"), "date 2026-01-02 2026-01-03 2026-01-04 !", ""},
		"a published date warns of times":    {"2026-03-04 10:00", published(tags.Day, ""), "date 2026-03-04", "loses its time"},
		"versions are no dates":              {"1.2.10¦1.3.11", commas, "string 1.2.10 1.3.11", ""},
		"a format implies its type":          {"04032026 0130¦2026-03-05¦20260304", declared("", "ddmmyyyy hhmm"), "time 2026-03-04T01:30:00Z 2026-03-05T00:00:00Z !", ""},
		"a format is never read another way": {"2026-04-03¦2026/04/03", declared(tags.Day, "YYYY-DD-MM"), "date 2026-03-04 !", ""},
		"a declared date takes digits":       {"20260304¦46085", declared(tags.Day, ""), "date 2026-03-04 2026-03-04", ""},
		"a declared time takes Unix time": {"1700000000¦1700000000123¦1700", declared(tags.Time, ""),
			"time 2023-11-14T22:13:20Z 2023-11-14T22:13:20.123Z !", ""},
		"a declared time takes a spreadsheet's days": {"46085.5¦46085,4374999999¦99999¦13/03/2026", declared(tags.Time, ""),
			"time 2026-03-04T12:00:00Z 2026-03-04T10:30:00Z ! 2026-03-13T00:00:00Z", ""},
		"five digits under a compact format are a mistake": {"040326¦40326", declared("", "DDMMYY"), "date 2026-03-04 !", ""},
		"a stray number among dates is refused":            {"2026-03-04¦46085", published(tags.Day, ""), "date 2026-03-04 !", ""},
		"numbers that may all be days get a warning":       {"46085¦45000¦47000", Hints{Name: "x"}, "int 46085 45000 47000", "2026-03-04"},
		"one other number clears them":                     {"46085¦45000¦47000¦7", Hints{Name: "date"}, "int 46085 45000 47000 7", ""},
		"so does the last build":                           {"46085", Hints{Name: "date", Published: Reading{Type: tags.Int}}, "int 46085", ""},
		"a code among fractions is a stray":                {"1.5¦2¦3¦4.5O", commas, "decimal 1.5 2 3 !", ""},
		"a code among dates is a stray":                    {"2026-01-01¦2026-01-02¦2026-01-03¦Q3", commas, "date 2026-01-01 2026-01-02 2026-01-03 !", ""},
		"a date of zeros is missing":                       {"00.00.0000¦13.04.2026", commas, "date ∅ 2026-04-13", ""},
		"flags come in other languages":                    {"Ja¦nein¦VRAI¦Sí¦否", commas, "bool true false true true false", ""},
		"one such word is a code":                          {"ja¦ja", commas, "string ja ja", ""},
		"a barcode that a spreadsheet spoilt is reported":  {"96385074¦4.00638E+12", commas, "int 96385074 4006380000000", "a spreadsheet has lost"},
		"an array makes a list":                            {"\x1fa\x1f b\x1fa¦c|d¦", commas, "list [a b] [c|d] ∅", ""},
		"a declared list splits":                           {`a| b||a¦["x|y", 1]¦[]¦|`, declared(tags.List, ""), "list [a b] [x|y 1] ∅ ∅", ""},
	} {
		t.Run(name, func(t *testing.T) {
			cells := strings.Split(c.cells, "¦")
			d, err := censusOf(cells, 2).Decide(c.hints)
			if err != nil {
				t.Fatal(err)
			}
			p, err := NewParser(d, time.UTC)
			if err != nil {
				t.Fatal(err)
			}
			got := string(d.Type)
			for _, cell := range cells {
				got += " " + show(p.Value(cell))
			}
			if got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			if (d.Warning == "") != (c.warning == "") || !strings.Contains(d.Warning, c.warning) {
				t.Errorf("got the warning %q, want %q", d.Warning, c.warning)
			}
			for cut := range cells {
				merged := censusOf(cells[:cut], 2)
				merged.Merge(censusOf(cells[cut:], 2+cut))
				if again, _ := merged.Decide(c.hints); again != d {
					t.Errorf("merging at %d changes the decision: %s", cut, cmp.Diff(d, again))
				}
			}
		})
	}
}

func TestUnclearColumnsAsk(t *testing.T) {
	for name, c := range map[string]struct {
		cells string
		hints Hints
		want  string
	}{
		"day or month first":             {"03/03/2026¦03/04/2026", commas, `"03/04/2026" (a.csv line 3) could have the day or the month first`},
		"both orders":                    {"13/04/2026¦04/13/2026", commas, `"04/13/2026" (a.csv line 3) the month first`},
		"a point between semicolons":     {"5¦1.234", semicolons, `"1.234" (a.csv line 3) could be a fraction`},
		"a point after whole numbers":    {"5¦1.234", published(tags.Int, ""), "could be a fraction"},
		"a comma between tabs":           {"1,234", Hints{Delimiter: '\t'}, "could be a fraction"},
		"both marks":                     {"1.5¦2,5", semicolons, "opposite ways"},
		"a comma among JSON's numbers":   {"1.234¦2,5", Hints{}, "opposite ways"},
		"a point beside commas in text":  {"1.500", Hints{Others: []*Census{censusOf([]string{"2,5"}, 2)}}, "between thousands"},
		"a format in another's notation": {"1", declared(tags.Day, "%d/%m/%Y"), "DD/MM/YYYY"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := censusOf(strings.Split(c.cells, "¦"), 2).Decide(c.hints)
			if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "format") {
				t.Errorf("got %v, want %q and the setting", err, c.want)
			}
		})
	}
}

func TestNumbersThatAreNamedAndSizedLikeDatesAsk(t *testing.T) {
	for name, asks := range map[string]bool{"Order Date": true, "sold_at": true, "createdOn": true, "listed": true, "salary": false, "response_time": false} {
		_, err := censusOf([]string{"46085", "30000.25", "N/A"}, 2).Decide(Hints{Name: name})
		if (err != nil) != asks || asks && !strings.Contains(err.Error(), "2026-03-04; set `type: date`") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestEmptyColumnKeepsWhatWasPublished(t *testing.T) {
	for _, want := range []Reading{{Type: tags.Decimal, DecimalComma: true}, {Type: tags.Day, Layout: dayFirstLayout}} {
		got, err := censusOf([]string{"", "N/A"}, 2).Decide(Hints{Published: want})
		if err != nil || !got.Empty || got.Reading != want {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}
