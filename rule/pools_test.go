package rule_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

func TestARuleListsThePoolsAndTagsThatItNames(t *testing.T) {
	parsed, err := rule.Parse("Price > 1 and not (in pool 'a' or pool or (not in pool 'b' on '2026-03-01')) or price < 0")
	if err != nil {
		t.Fatal(err)
	}
	var pools []string
	for _, test := range parsed.Pools() {
		pools = append(pools, (&rule.Rule{Root: test}).String())
	}
	if diff := cmp.Diff([][]string{{"in pool 'a'", "in pool 'b' on '2026-03-01'"}, {"Price", "pool"}}, [][]string{pools, parsed.Tags()}); diff != "" {
		t.Error(diff)
	}
}

func resolving(set *members.Set, err error) rule.Env {
	return rule.Env{Pools: func(string, *tags.Date) (*members.Set, error) { return set, err }}
}

func TestAFaultOfAPoolIsGivenItsPlace(t *testing.T) {
	for name, test := range map[string]struct {
		rule           string
		err            error
		message        string
		column, length int
	}{
		"an unknown pool":     {"not in pool 'sumer'", fault.Invalid("unknown"), "unknown", 13, 7},
		"an expired snapshot": {"in pool 'a' on '2026-03-01'", fault.Gone("expired"), "expired", 9, 19},
		"a day that is none":  {"in pool 'a' on '2026-02-30'", nil, `"2026-02-30" is no day; write it as in '2026-03-01'`, 16, 12},
	} {
		_, err := rule.Compile(test.rule, resolving(members.SetOf(1), test.err))
		if got, ok := errors.AsType[*rule.Error](err); !ok || got.Message != test.message || got.Column != test.column || got.Length != test.length {
			t.Errorf("%s: got %#v", name, err)
		}
	}
}

func TestAnOutageWhileResolvingIsNotTheRulesFault(t *testing.T) {
	_, err := rule.Compile("in pool 'a'", resolving(nil, fault.Unavailable("down")))
	if !errors.Is(err, fault.ErrUnavailable) || errors.Is(err, fault.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}

func TestAFingerprintGoesByAPoolsMembers(t *testing.T) {
	of := func(numbers ...uint32) string { return rule.Fingerprint(rule.InSet(members.SetOf(numbers...))) }
	if of(1, 2) != of(2, 1) || of(1, 2) == of(1, 3) {
		t.Errorf("got %s, %s and %s", of(1, 2), of(2, 1), of(1, 3))
	}
}
