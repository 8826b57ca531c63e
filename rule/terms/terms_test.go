package terms

import (
	"errors"
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

var (
	env = rule.Env{Today: 100, Catalogue: tags.NewCatalogue(
		&tags.Tag{Name: "price", Type: tags.Decimal, Scale: 2}, &tags.Tag{Name: "promo", Type: tags.Decimal, Scale: 9},
		&tags.Tag{Name: "margin", Type: tags.Float}, &tags.Tag{Name: "unit count", Type: tags.Int}, &tags.Tag{Name: "absent", Type: tags.Int},
		&tags.Tag{Name: "brand", Type: tags.String}, &tags.Tag{Name: "colours", Type: tags.List}, &tags.Tag{Name: "new", Type: tags.Bool},
		&tags.Tag{Name: "listed", Type: tags.Day}, &tags.Tag{Name: "ships", Type: tags.Day},
	)}
	values = map[string]tags.Value{
		"price": decimal.RequireFromString("10.00"), "promo": decimal.RequireFromString("8"), "margin": 0.3, "unit count": int64(3),
		"brand": "Acme", "colours": []string{"red", "blue"}, "new": true, "listed": tags.Date(90), "ships": tags.Date(101),
	}
)

func TestWhatPasses(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			"promo <= price * 0.8", "PROMO = price*.8", "7.99 <= 9.9875", "0.1 + 0.2 = margin", "price / 3 * 3 = price",
			"(price - promo) / price >= 0.2", "((price - promo) * `unit count` = 6)", "-promo < -7", "promo != price", "not promo > price",
			"ships > listed", "ships > today", "listed within 10 days", "promo between 8 and 9", "brand = 'Acme' and new", "new = true",
			"brand starts with 'ac'", "brand not in ('Borg')", "colours has all ('red', 'blue')", "colours has none ('green')",
			"absent is missing or absent > 5", "absent > 5 or promo < price", "not (absent > 5 and promo > price)", "brand is not missing",
		},
		false: {
			"promo < price * 0.8", "promo <= price * 0.799999999999999999999", "ships <= listed", "brand contains 'x'", "colours has any ('green')",
			"absent < 5", "not absent < 5", "absent != 5", "absent not in (5)", "absent * 0 = 0", "absent = absent", "absent is not missing",
			"promo / 0 > 1", "not (promo / (price - 10) > 1)", "promo < price and absent > 1", "not new",
		},
	} {
		for _, text := range texts {
			term, err := Compile(text, env)
			if err != nil {
				t.Errorf("%s: %v", text, err)
			} else if got := term.Passes(func(tag *tags.Tag) tags.Value { return values[tag.Name] }); got != want {
				t.Errorf("%s: got %t", text, got)
			}
		}
	}
}

func TestAFaultHasItsCauseAndPlace(t *testing.T) {
	for _, c := range []struct {
		text, want string
		column     int
	}{
		{"", "empty", 1},
		{"new and promo <= prise * 0.8", `did you mean "price"`, 9},
		{"promo <= price *", "expected a tag, a number", 17},
		{"promo <= brand * 2", `"brand" is of type string`, 1},
		{"ships > price", `"ships" is of type date`, 1},
		{"promo = 'cheap'", "cheap", 9},
		{"promo <= min(price)", "no functions", 10},
		{"new and in pool 'x'", "belongs in the pool's rule", 9},
		{strings.Repeat("(", 200) + "new", "100", 101},
	} {
		_, err := Compile(c.text, env)
		if at, ok := errors.AsType[*rule.Error](err); !ok || !strings.Contains(at.Message, c.want) || at.Column != c.column {
			t.Errorf("%.40s: got %v, want %q at column %d", c.text, err, c.want, c.column)
		}
	}
}
