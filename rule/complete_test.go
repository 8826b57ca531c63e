package rule_test

import (
	"strings"
	"testing"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

func TestCompletionOffersWhatMayComeNext(t *testing.T) {
	catalogue := tags.NewCatalogue(
		&tags.Tag{Name: "price", Type: tags.Decimal}, &tags.Tag{Name: "the brand", Type: tags.String},
		&tags.Tag{Name: "colours", Type: tags.List}, &tags.Tag{Name: "sale", Type: tags.Bool}, &tags.Tag{Name: "listed", Type: tags.Day},
	)
	for _, test := range []struct{ head, typed, want string }{
		{"", "", "TAG, not, in pool"},
		{"price < 5 and (not 价", "价", "TAG, not, in pool"},
		{"sale or `the b", "the b", "TAG, not, in pool"},
		{"colours ", "", "has any (, has all (, has none (, is missing, is not missing"},
		{"(colours has a", "a", "any (, all (, none ("},
		{"price is ", "", "missing, not missing"},
		{"sale ", "", "=, !=, in (, not in (, is missing, is not missing, and, or"},
		{"sale = ", "", "true, false"},
		{"`the brand` in ('a''', 'O''N", "O'N", "VALUE of the brand"},
		{"`the brand` = 'and' ", "", "and, or"},
		{"(sale or price > 5 a", "a", "and, or"},
		{"price between 1 ", "", "and"},
		{"listed within 3 ", "", "days"},
		{"listed >= t", "t", "today"},
		{"listed between today - 3 and ", "", "today"},
		{"not in pool 'su", "su", "POOL"},
		{"in pool 'summer' ", "", "and, or, on"},
		{"price < < ", "", ""},
		{"(price < < ", "", ""},
	} {
		gap := rule.Complete(test.head, catalogue)
		var got []string
		if gap.Tags {
			got = append(got, "TAG")
		}
		if gap.Pools {
			got = append(got, "POOL")
		}
		if gap.ValuesOf != nil {
			got = append(got, "VALUE of "+gap.ValuesOf.Name)
		}
		if got := strings.Join(append(got, gap.Words...), ", "); got != test.want || gap.Typed != test.typed {
			t.Errorf("after %q: got %q for %q; want %q for %q", test.head, got, gap.Typed, test.want, test.typed)
		}
	}
}
