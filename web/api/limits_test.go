package api

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestOnlyValuesCountTowardsTheLimitOfABody(t *testing.T) {
	for body, want := range map[string]int{`{"a": [1, 2], "b": {"c": 3}}`: 5, `["a, [b", "\", {", "\\", 1]`: 4, `"\`: 0} {
		if got := countValues([]byte(body)); got != want {
			t.Errorf("%s has %d values; want %d", body, got, want)
		}
	}
}

func TestAProblemKeepsBothEndsOfALongCause(t *testing.T) {
	got := newProblem(400, "unknown tag "+strings.Repeat("奶", 1<<20)+"; use another").Detail
	if len(got) > maxDetail+len("…") || !utf8.ValidString(got) || !strings.HasPrefix(got, "unknown tag") || !strings.HasSuffix(got, "use another") {
		t.Errorf("got %d bytes: %.100s", len(got), got)
	}
}
