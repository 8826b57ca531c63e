package pool

import (
	"strings"
	"testing"
)

func TestOnlyALossBeyondOrdinaryTurnoverIsSharp(t *testing.T) {
	for _, c := range []struct {
		before, after int
		want          string
	}{
		{0, 0, ""}, {3, 1, ""}, {6, 1, ""}, {12, 4, ""}, {1000, 500, ""}, {10, 1000, ""},
		{1, 0, "emptied"}, {10, 1, "sharply"}, {20, 5, "sharply"}, {100, 40, "sharply"}, {1000, 499, "from 1,000 members to 499"},
	} {
		if got := (Config{}).limits().shrinkage(c.before, c.after); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("from %d to %d: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
	strict := Config{MaxShrinkPercent: new(10.0), ShrinkAllowance: new(0.0)}
	same(t, "with strict settings", strict.limits().shrinkage(10, 8), "would shrink sharply, from 10 members to 8")
}

func TestFaultySettingsAreNamed(t *testing.T) {
	check(t, Config{}.Validate())
	err := Config{MaxShrinkPercent: new(101.0), ShrinkAllowance: new(-1.0)}.Validate()
	if err == nil || !strings.Contains(err.Error(), "max_shrink_percent") || !strings.Contains(err.Error(), "shrink_allowance") {
		t.Errorf("got %v", err)
	}
	if CheckRequire("not in pool 'recalls'") == nil {
		t.Error("the require of all pools may name one of them")
	}
}
