package live

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

const everyType = `tags: {
  flag: {type: bool, live: true}, stock: {type: int, live: true}, price: {type: decimal, live: true}, rate: {type: float, live: true},
  risk: {type: string, live: true}, sizes: {type: list, live: true}, due: {type: date, live: true}, seen: {type: time, live: true},
  worth: {formula: stock * price}}`

// rejects checks that an update is rejected for a reason, and holds up no other.
func (s *shop) rejects(bad, reason string) {
	s.t.Helper()
	result, err := s.ApplyJSON(s.t.Context(), []byte(`{"updates": [`+bad+`]}`))
	s.must(err)
	if len(result.Rejected) != 1 || !strings.Contains(result.Rejected[0].Reason, reason) || result.Applied+result.Stale > 0 {
		s.t.Errorf("%s gave %+v, want a rejection with %q", bad, result, reason)
	}
}

func TestEveryTypeTakesValuesThatNoBuildHasSeen(t *testing.T) {
	s := newShop(t, Config{})
	s.build("2026-03-01", everyType, "products.csv", "sku,stock,price\n7,1,1.5\n")
	for _, c := range [][3]string{
		{"flag", "false", "false"}, {"flag", "true", "true"},
		{"stock", "-9223372036854775807", "-9223372036854775807"}, {"stock", "5.0", "5"}, {"stock", "1e3", "1000"},
		{"price", "9000000000000.000001", "9000000000000.000001"}, {"price", "0.30000000000000004", "0.3"}, {"price", "-0.50", "-0.5"}, {"price", "1e-999999999", "0"},
		{"rate", "1e300", "1e+300"}, {"rate", "-0.0", "0"},
		{"risk", `" e\u0301 "`, "é"}, {"risk", `"n/a"`, "n/a"}, {"risk", `""`, ""},
		{"sizes", `[ "s", " m" , "", "s" ]`, "[s m]"}, {"sizes", "[]", ""},
		{"due", `"9999-12-31"`, "9999-12-31"}, {"seen", `"2026-07-01T12:00:00.000001Z"`, "2026-07-01T08:00:00.000001-04:00"},
	} {
		s.send(1, 0, fmt.Sprintf(`{ "tags" : { %q : %s } , "key" : 7 , "time": null }`, c[0], c[1]))
		if got := s.rows(s.gen)["7"][c[0]]; got != c[2] {
			t.Errorf("%s set to %s is %q, want %q", c[0], c[1], got, c[2])
		}
	}
	_, err := s.Apply(t.Context(), []Update{{Key: "7", Tags: map[string]any{"price": decimal.New(199, -2), "due": tags.Date(1), "stock": int64(2)}}})
	s.must(err)
	s.want("worth", values{"7": "3.98"})
	s.want("due", values{"7": "1970-01-02"})
}

func TestABadUpdateIsRejectedWholeAndTheRestApply(t *testing.T) {
	s := newShop(t, Config{})
	s.build("2026-03-01", everyType, "products.csv", "sku,brand\na,Acme\n")
	for values, reason := range map[string]string{
		`"stock": "5"`: `stock is of type int, and takes a whole number, not "5"`, `"stock": 1.5`: "a whole number", `"flag": 1`: "true or false",
		`"stock": 9223372036854775807`: "holds up to", `"price": 1e13`: "holds up to", `"price": 1e999999999`: "holds up to",
		`"price": 0.1234567`: "keeps 6 decimal places", `"rate": 1e999`: "too large",
		`"risk": 5`: "text in quotes", `"risk": "` + strings.Repeat("x", maxTextBytes+1) + `"`: "longer than", "\"risk\": \"\xff\"": "UTF-8",
		`"sizes": "s"`: "a list of text", `"sizes": [1]`: "a list of text",
		`"due": "2026-02-30"`: "a date such as", `"due": "01/02/2026"`: "a date such as", `"seen": 5`: "a time such as",
		`"stok": 1`: `did you mean "stock"`, `"brand": "x"`: "not a live tag", `"worth": 1`: "worked out", ``: "no tags",
	} {
		s.rejects(update("a", "", values), reason)
	}
	for bad, reason := range map[string]string{
		update("a", "2999-01-01T00:00:00Z", `"stock": 1`): "in the future", update("a", "soon", `"stock": 1`): "time must be",
		update(" ", "", `"stock": 1`): "key is missing", update(strings.Repeat("k", 513), "", `"stock": 1`): "512 bytes",
		`{"key": 1.5, "tags": {"stock": 1}}`: "key must be text", `{"key": "a", "tag": {}}`: `unknown field "tag"`,
		`{"key": "a", "tags": []}`: "must be an object", `null`: "an update is an object",
	} {
		s.rejects(bad, reason)
	}
	result, err := s.Apply(t.Context(), []Update{{Key: "a", Tags: map[string]any{"stock": 1}}, {Key: "a", Tags: map[string]any{"stock": 2, "worth": 1}}})
	if err != nil || result.Applied != 1 || len(result.Rejected) != 1 || result.Rejected[0].Index != 1 {
		t.Errorf("got %+v, %v", result, err)
	}
	good := update("a", "", `"stock": 3`)
	for _, body := range []string{"", "[]", "{}", `{"updates": null}`, `{"update": []}`, `{"updates": [` + good, `{"updates": [` + good + `]} x`, `{"updates": [` + good + `]}{`} {
		if _, err := s.ApplyJSON(t.Context(), []byte(body)); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("the body %q gave %v", body, err)
		}
	}
	s.want("stock", values{"a": "1"})
}

func TestNumbersAreReadExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?(0|[1-9]\d{0,7})(\.\d{1,14})?(e-?[01])?`).Draw(t, "number")
		v, ok := readNumber([]byte(text))
		if got := decimal.New(v.units, int32(kindNumber)-int32(v.kind)); !ok || !got.Equal(decimal.RequireFromString(text).Round(tags.MaxScale)) {
			t.Fatalf("read %v, %v", got, ok)
		}
	})
}

func BenchmarkApplyJSON(b *testing.B) {
	const products, liveTags, batch = 200_000, 50, 1000
	var config, file strings.Builder
	for i := range liveTags {
		fmt.Fprintf(&config, "t%d: {type: decimal, live: true},", i)
	}
	for i := range products {
		fmt.Fprintf(&file, "p%d\n", i)
	}
	s := newShop(b, Config{})
	s.build("2026-03-01", "tags: {"+config.String()+"}", "products.csv", "sku\n"+file.String())
	bodies := make([][]byte, 500)
	for i := range bodies {
		updates := make([]string, batch)
		for j := range updates {
			n := (i*batch + j) * 7919
			updates[j] = update(fmt.Sprint("p", n%products), "", fmt.Sprintf(`"t%d": %d.99`, n/products%liveTags, j))
		}
		bodies[i] = []byte(`{"updates": [` + strings.Join(updates, ",") + `]}`)
	}
	s.must(s.maintain(b.Context(), false))
	for i := 0; b.Loop(); i++ {
		_, err := s.ApplyJSON(b.Context(), bodies[i%len(bodies)])
		s.must(err)
	}
	b.ReportMetric(float64(b.N*batch)/b.Elapsed().Seconds(), "updates/s")
}
