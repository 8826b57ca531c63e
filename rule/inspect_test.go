package rule_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/rule"
)

func TestFingerprintsDifferOnlyWhereMeaningsDo(t *testing.T) {
	seen := map[string]string{}
	for _, spellings := range [][]string{
		{"price <= 9.99 and clearance", "Clearance = TRUE AND (price < 10.00)"},
		{"price <= 9.99 or clearance"},
		{"price >= 10"}, {"price < 10"}, {"not price < 10"}, {"stock < 10"},
		{"stock in (1, 23)", "stock = 23 or stock = 1"}, {"stock in (12, 3)"},
		{"sku in ('a', 'b')"}, {`sku = 'a""b'`}, {"sku = 'ab'"},
		{"sku contains 'ab'", "sku contains 'AB'"}, {"sku starts with 'ab'"},
		{"seen = '2026-03-01 10:00'", "seen = '2026-03-01T15:00:00Z'"}, {"seen = '2026-03-01 10:00:00.000001'"},
		{"listed = today", "listed = '2026-03-08'"},
		{""}, {"stock = 0.5"},
	} {
		key := rule.Fingerprint(compile(t, spellings[0]).Cond)
		if other, taken := seen[key]; taken {
			t.Errorf("%q and %q share a fingerprint", other, spellings[0])
		}
		seen[key] = spellings[0]
		for _, spelling := range spellings[1:] {
			if rule.Fingerprint(compile(t, spelling).Cond) != key {
				t.Errorf("%q and %q differ in fingerprint", spellings[0], spelling)
			}
		}
	}
}

func TestTagsListsEachOnce(t *testing.T) {
	var got []string
	for _, tag := range rule.Tags(compile(t, "price > 1 and not (sku = 'a' or PRICE < 5) and clearance").Cond) {
		got = append(got, tag.Name)
	}
	if diff := cmp.Diff([]string{"price", "sku", "clearance"}, got); diff != "" {
		t.Errorf("tags (-want +got):\n%s", diff)
	}
}
