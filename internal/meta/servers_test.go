package meta

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta/metatest"
)

// lasting is a term that does not run out, however busy the machine.
const lasting = time.Hour

func join(t *testing.T, url string, term time.Duration) *Store {
	t.Helper()
	s, err := Join(t.Context(), url, Server{Name: t.Name(), TermMs: term.Milliseconds()})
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

// clearsUp reports whether a leader finds that it has to, and gives that an outcome.
func clearsUp(t *testing.T, s *Store, outcome error) (asked bool) {
	t.Helper()
	if err := s.ClearUp(t.Context(), func(context.Context) error { asked = true; return outcome }); !errors.Is(err, outcome) {
		t.Errorf("got %v, want %v", err, outcome)
	}
	return asked
}

func TestOnlyTheLeaderWritesUntilItLeaves(t *testing.T) {
	t.Parallel()
	url := metatest.Postgres(t, t.TempDir())
	first, second, third := join(t, url, lasting), join(t, url, lasting), join(t, url, lasting)
	metatest.Disconnect(t, url)
	check(t, first.claim.renew(t.Context(), never))
	check(t, second.claim.renew(t.Context(), never))
	if takeLead(t, second) {
		t.Fatal("the lead was taken from a server that had only lost its connections")
	}
	wantFault(t, addTeam(t, second, "toys"), fault.ErrUnavailable, "only the leading server")
	check(t, first.Close())
	check(t, third.claim.renew(t.Context(), never))
	if !takeLead(t, second) || takeLead(t, third) || clearsUp(t, second, nil) {
		t.Error("the lead did not pass in order to the first that asked")
	}
}

func TestALeaderThatFreezesWithinAWriteIsReplacedAndWritesNothing(t *testing.T) {
	t.Parallel()
	url := metatest.Postgres(t, t.TempDir())
	// It joins last, as one that joined after it would replace it if the machine stalled.
	founder, second, third, fourth := join(t, url, lasting), join(t, url, lasting), join(t, url, lasting), join(t, url, lasting)
	first := join(t, url, DefaultTerm)
	if check(t, founder.Close()); !takeLead(t, first) {
		t.Fatal("the lead was not free")
	}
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
	if err := first.Confirm(t.Context()); !errors.Is(err, ErrReplaced) {
		t.Errorf("got %v", err)
	}
	check(t, first.Close())
	check(t, addTeam(t, second, "toys"))

	if !clearsUp(t, second, errors.New("ClickHouse is away")) {
		t.Error("its successor did not clear up after it")
	}
	check(t, second.Close())
	if !takeLead(t, third) || !clearsUp(t, third, nil) {
		t.Error("what the successor left undone was forgotten")
	}
	check(t, third.Close())
	if !takeLead(t, fourth) || clearsUp(t, fourth, nil) {
		t.Error("it was cleared up twice")
	}
}

func TestOneThatStartsJustAfterAnOutageTakesNobodysPlace(t *testing.T) {
	t.Parallel()
	url := metatest.Postgres(t, t.TempDir())
	leader := join(t, url, lasting)
	command, err := connect(url)
	check(t, err)
	defer command.Close()

	// The leader gets through again only once the command has found it silent.
	leader.claim.mu.Lock()
	metatest.Exec(t, url, "UPDATE servers SET seen_ms = 0")
	reconnect := sync.OnceFunc(func() {
		leader.claim.mu.Unlock()
		_ = leader.claim.renew(t.Context(), never) // its write, below, shows a failure
	})
	defer reconnect()
	check(t, command.db.Callback().Row().After("gorm:row").Register("reconnect", func(tx *gorm.DB) {
		if strings.Contains(tx.Statement.SQL.String(), "silent_ms") {
			reconnect()
		}
	}))
	wantFault(t, command.awaitRoom(t.Context(), Server{Alone: "it is a command"}), fault.ErrConflict, "it is a command")
	check(t, addTeam(t, leader, "toys"))
}

func TestAFollowerFindsTheBuildOfACursorThatIsAheadOfIt(t *testing.T) {
	t.Parallel()
	url := metatest.Postgres(t, t.TempDir())
	leader, follower := join(t, url, lasting), join(t, url, lasting)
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
