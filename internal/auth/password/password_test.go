package password

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/assort-dev/assort/internal/fault"
)

func TestMatches(t *testing.T) {
	hash, err := Hash(t.Context(), "cr\u00e8me de la cr\u00e8me")
	again, _ := Hash(t.Context(), "cr\u00e8me de la cr\u00e8me")
	if err != nil || hash == again || !strings.HasPrefix(hash, "$argon2id$v=19$m=19456,t=2,p=1$") {
		t.Fatalf("want two salted hashes; got %s, %s, %v", hash, again, err)
	}
	for _, test := range []struct {
		name, hash, password string
		want                 bool
	}{
		{"the password matches", hash, "cr\u00e8me de la cr\u00e8me", true},
		{"accents match however they are composed", hash, "cre\u0300me de la cre\u0300me", true},
		{"another password does not", hash, "creme de la creme", false},
		{"no hash matches no password", "", "", false},
		{"a hash of another cost still opens", otherCost(t), "twelve letters", true},
	} {
		if got, err := Matches(t.Context(), test.hash, test.password); got != test.want || err != nil {
			t.Errorf("%s: got %v, %v", test.name, got, err)
		}
	}
}

func otherCost(t *testing.T) string {
	defer func(before cost) { present = before }(present)
	present = cost{kibibytes: 64, passes: 3, threads: 2}
	hash, _ := Hash(t.Context(), "twelve letters")
	return hash
}

func TestLengthIsCountedInCharacters(t *testing.T) {
	for length, fits := range map[int]bool{0: false, 11: false, 12: true, 256: true, 257: false} {
		if _, err := Hash(t.Context(), strings.Repeat("奶", length)); errors.Is(err, fault.ErrInvalid) == fits {
			t.Errorf("%d characters: got %v", length, err)
		}
	}
}

func TestUnknownUsersWaitTheirTurnAndAreRefusedWhenNoneComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		defer func(before chan struct{}) { turns = before }(turns)
		turns = make(chan struct{})
		if _, err := Matches(t.Context(), "", "twelve letters"); !errors.Is(err, fault.ErrTooMany) {
			t.Errorf("got %v", err)
		}
	})
}
