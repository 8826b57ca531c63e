package meta

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta/metatest"
)

func join(t *testing.T, url string) *Store {
	t.Helper()
	s, err := Join(t.Context(), url, Server{Name: t.Name()})
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func takeLead(t *testing.T, s *Store) bool {
	t.Helper()
	taken, err := s.TakeLead(t.Context(), func(context.Context) error { return nil })
	check(t, err)
	return taken
}

func TestOnlyTheLeaderWritesUntilItLeaves(t *testing.T) {
	t.Parallel()
	url := metatest.Postgres(t, t.TempDir())
	first, second, third := join(t, url), join(t, url), join(t, url)
	metatest.Disconnect(t, url)
	check(t, first.claim.renew(t.Context(), never))
	check(t, second.claim.renew(t.Context(), never))
	if takeLead(t, second) {
		t.Fatal("the lead was taken from a server that had only lost its connections")
	}
	wantFault(t, addTeam(t, second, "toys"), fault.ErrUnavailable, "only the leading server")
	check(t, first.Close())
	check(t, third.claim.renew(t.Context(), never))
	if !takeLead(t, second) || takeLead(t, third) || second.TookOverAbruptly() {
		t.Error("the lead did not pass in order to the first that asked")
	}
}

func TestALeaderThatFreezesWithinAWriteIsReplacedAndWritesNothing(t *testing.T) {
	t.Parallel()
	url := metatest.Postgres(t, t.TempDir())
	first, second := join(t, url), join(t, url)
	err := first.Write(t.Context(), func(tx *gorm.DB) error {
		check(t, tx.Exec("INSERT INTO teams VALUES ('toys')").Error)
		first.claim.mu.Lock() // no more beats
		defer first.claim.mu.Unlock()
		for !takeLead(t, second) {
			time.Sleep(Beat / 10)
		}
		if first.claim.fresh() {
			t.Error("the second led while the first still trusted its claim")
		}
		return nil
	})
	for step, err := range map[string]error{"commit": err, "write": addTeam(t, first, "games"), "fence": first.Fence(t.Context())} {
		if err == nil {
			t.Errorf("the deposed leader passed its %s", step)
		}
	}
	if err := first.Confirm(t.Context()); !errors.Is(err, ErrReplaced) || !second.TookOverAbruptly() {
		t.Errorf("got %v", err)
	}
	check(t, first.Close())
	check(t, addTeam(t, second, "toys"))
}

func TestAFollowerFindsTheBuildOfACursorThatIsAheadOfIt(t *testing.T) {
	t.Parallel()
	url := metatest.Postgres(t, t.TempDir())
	leader, follower := join(t, url), join(t, url)
	publishNext(t, leader, time.Hour)
	_, err := follower.ByID(t.Context(), 1)
	check(t, err)
	_, err = follower.ByID(t.Context(), 2)
	wantFault(t, err, fault.ErrGone, "no longer served")
}

func TestWhoMayRunBesideWhom(t *testing.T) {
	old, edited := Digests{"require": "a", "timezone": "b"}, Digests{"require": "c", "timezone": "b", "streams": "d"}
	for name, c := range map[string]struct {
		self     Server
		others   []Server
		upgrades bool
		refusal  string
	}{
		"anyone may be the first":            {self: Server{Alone: "embedded"}, upgrades: true},
		"the same config joins":              {self: Server{Settings: old}, others: []Server{{Settings: old}}},
		"another config is refused":          {self: Server{Settings: edited}, others: []Server{{Settings: old}}, refusal: "in: require, streams;"},
		"a higher revision joins":            {self: Server{Settings: edited, Revision: 1}, others: []Server{{Settings: old}}},
		"either config joins during a roll":  {self: Server{Settings: old}, others: []Server{{Settings: old}, {Settings: edited, Revision: 1}}},
		"the old one is refused after it":    {self: Server{Settings: old}, others: []Server{{Settings: edited, Revision: 1}}, refusal: "servers.revision to 2"},
		"one that must be alone joins none":  {self: Server{Alone: "embedded"}, others: []Server{{}}, refusal: "this one cannot share it: embedded"},
		"none joins one that must be alone":  {others: []Server{{Alone: "embedded"}}, refusal: "and cannot share it: embedded"},
		"no schema changes under the others": {others: []Server{{}}, upgrades: true, refusal: "stop all servers"},
	} {
		if err := admit(c.self, c.others, c.upgrades); (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
