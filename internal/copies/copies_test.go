package copies_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/meta/metatest"
)

// site is an installation on one group of two servers, with a stream and a table of numbers.
type site struct {
	*testing.T
	*copies.Set
	store           *meta.Store
	config          clickhouse.Config
	stream, numbers string
	revision        uint64
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSite(t *testing.T, config clickhouse.Config) *site {
	store, err := meta.Open(t.Context(), metatest.Location(t, t.TempDir()))
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	s := &site{T: t, store: store, config: config, stream: "stream_" + store.Instance() + "_s", numbers: "numbers_" + store.Instance()}
	s.Set, err = s.attach(config)
	must(t, err)
	must(t, s.Each(t.Context(), func(ctx context.Context, on copies.Copy) error {
		return errors.Join(
			copies.Create(ctx, on.DB, s.stream, "(key String, revision UInt64, note Nullable(Int64)) ENGINE = ReplacingMergeTree(revision) ORDER BY key SETTINGS index_granularity = 8192"),
			copies.Create(ctx, on.DB, s.numbers, "(key String, number UInt32) ENGINE = MergeTree ORDER BY number SETTINGS index_granularity = 8192"))
	}))
	return s
}

func (s *site) attach(config clickhouse.Config) (*copies.Set, error) {
	db, err := clickhouse.Open(s.Context(), config)
	must(s, err)
	s.Cleanup(db.Close)
	return copies.Attach(s.Context(), s.store, db, slog.New(slog.NewTextHandler(s.Output(), nil)))
}

// send appends a row. The hook, if any, runs once the first server has it.
func (s *site) send(key string, hooks ...func()) error {
	s.revision++
	return s.Append(s.Context(), []string{s.stream}, s.revision, func(ctx context.Context, on copies.Copy) error {
		err := on.Exec(ctx, fmt.Sprintf("INSERT INTO %s (key, revision) SELECT '%s', %d", s.stream, key, s.revision))
		for ; len(hooks) > 0; hooks = hooks[1:] {
			hooks[0]()
		}
		return err
	})
}

// number gives a key the next number, in a build that then ends with an error or none.
func (s *site) number(key string, outcome error) error {
	return s.Make(s.Context(), copies.Built, func(ctx context.Context, on copies.Copy) error {
		return errors.Join(on.Exec(ctx, fmt.Sprintf("INSERT INTO %s SELECT '%s', max(number) + 1 FROM %[1]s", s.numbers, key)), outcome)
	})
}

func (s *site) read() (rows string, err error) {
	err = s.Read(s.Context(), func(ctx context.Context, on copies.Copy) error {
		return on.Row(ctx, fmt.Sprintf(`SELECT arrayStringConcat(arraySort(groupArray(key)), ' ')
			FROM (SELECT key FROM %s FINAL UNION ALL SELECT concat(key, number) FROM %s)`, s.stream, s.numbers), &rows)
	})
	return rows, err
}

func (s *site) holds(want string) {
	s.Helper()
	if got, err := s.read(); err != nil || got != want {
		s.Fatalf("got %q, error %v; want %q", got, err, want)
	}
}

func TestCopies(t *testing.T) {
	cluster := enginetest.StartCluster(t, 1, 2)
	for name, test := range map[string]func(*site){
		"a copy that missed a write is not read until it is caught up": func(s *site) {
			cluster.Kill(0, 1)
			must(s, s.send("a"))
			cluster.Restart(s, 0, 1)
			cluster.Kill(0, 0)
			must(s, s.CatchUp(s.Context()))
			if got, err := s.read(); !errors.Is(err, fault.ErrUnavailable) || !errors.Is(s.send("b"), fault.ErrUnavailable) {
				s.Fatalf("with only the stale copy up, got %q, error %v", got, err)
			}
			alone := s.config
			alone.Cluster, alone.Addresses = "", alone.Addresses[1:]
			if _, err := s.attach(alone); !errors.Is(err, fault.ErrConflict) {
				s.Fatalf("naming the stale copy as the only server gave %v", err)
			}
			cluster.Restart(s, 0, 0)
			must(s, s.CatchUp(s.Context()))
			cluster.Kill(0, 0)
			s.holds("a")
		},
		"a server that lost its disk unnoticed is neither read nor copied from": func(s *site) {
			must(s, errors.Join(s.send("a"), s.number("x", nil)))
			cluster.RestartEmpty(s, 0, 0)
			s.holds("a x1")
			must(s, errors.Join(s.CatchUp(s.Context()), s.send("b")))
			cluster.Kill(0, 1)
			s.holds("a b x1")
		},
		"catching up gives way to a busy server between partitions, and writes do not": func(s *site) {
			events := "rows_" + s.store.Instance() + "_e"
			s.Headroom = headroom.Pressed(s.config.Addresses[0])
			building, end := s.Headroom.Begin(s.Context(), headroom.Build, nil)
			must(s, s.Make(building, copies.Built, func(ctx context.Context, on copies.Copy) error {
				return on.Exec(ctx, "CREATE TABLE "+events+" ENGINE = MergeTree PARTITION BY day ORDER BY day AS SELECT toUInt8(number % 3) AS day FROM numbers(1800000)")
			}))
			end()
			cluster.RestartEmpty(s, 0, 1)
			must(s, s.CatchUp(s.Context()))
			if paused := s.Headroom.Stats().Seconds; paused["repair"] < 0.2 || paused["build"] > 0 { // a pause is 0.1 s
				s.Errorf("the pauses came to %v", paused)
			}
			cluster.Kill(0, 0)
			var rows uint64
			must(s, s.Read(s.Context(), func(ctx context.Context, on copies.Copy) error {
				return on.Row(ctx, "SELECT count() FROM "+events, &rows)
			}))
			if rows != 1800000 {
				s.Errorf("the copy has %d rows", rows)
			}
		},
		"a write whose server dies before the other has it is made again there": func(s *site) {
			must(s, s.send("a", func() { cluster.Kill(0, 0) }))
			s.holds("a")
		},
		"a write that the first server has no room for is made on the other": func(s *site) {
			full, err := s.Lead(s.Context())
			must(s, err)
			must(s, s.Append(s.Context(), []string{s.stream}, 1, func(ctx context.Context, on copies.Copy) error {
				if on.Token == full.Token {
					return fault.NoRoom("ClickHouse", syscall.ENOSPC)
				}
				return on.Exec(ctx, "INSERT INTO "+s.stream+" (key, revision) SELECT 'a', 1")
			}))
			s.holds("a")
		},
		"the numbers of a failed build give way to those that were published": func(s *site) {
			if s.number("lost", errors.New("the build failed")) == nil {
				s.Fatal("the failure was not passed on")
			}
			cluster.Kill(0, 0)
			must(s, s.number("x", nil))
			cluster.Restart(s, 0, 0)
			must(s, s.CatchUp(s.Context()))
			cluster.Kill(0, 1)
			s.holds("x1")
		},
		"a copy that missed a new column, and is caught up under writes, has them all": func(s *site) {
			cluster.Kill(0, 1)
			must(s, s.Each(s.Context(), func(ctx context.Context, on copies.Copy) error {
				return on.Exec(ctx, "ALTER TABLE "+s.stream+" ADD COLUMN IF NOT EXISTS more String")
			}))
			cluster.Restart(s, 0, 1)
			caught := make(chan error, 1)
			go func() { caught <- s.CatchUp(s.Context()) }()
			var keys []string
			for len(caught) == 0 {
				keys = append(keys, fmt.Sprint(len(keys)))
				must(s, s.send(keys[len(keys)-1]))
			}
			must(s, <-caught)
			cluster.Kill(0, 0)
			s.holds(strings.Join(slices.Sorted(slices.Values(keys)), " "))
		},
		"a server that hangs is passed over": func(s *site) {
			must(s, s.send("a"))
			pid := cluster.Groups[0][0].PID()
			must(s, syscall.Kill(pid, syscall.SIGSTOP))
			defer cluster.Kill(0, 0)
			s.holds("a")
		},
	} {
		t.Run(name, func(t *testing.T) {
			defer cluster.Restart(t, 0, 0)
			defer cluster.Restart(t, 0, 1)
			test(newSite(t, cluster.Config()))
		})
	}
}

func TestCopiesOnTwoClusters(t *testing.T) {
	t.Parallel()
	east, config := enginetest.StartCluster(t, 2, 1), enginetest.ClickHouse(t)
	wide := east.Config()
	config.Clusters, config.Addresses = []clickhouse.ClusterConfig{
		{Name: "east", Addresses: wide.Addresses, Cluster: wide.Cluster, User: wide.User, Password: wide.Password}, {Name: "west", Addresses: config.Addresses},
	}, nil
	s := newSite(t, config)

	east.Kill(1, 0)
	must(t, s.Derive(t.Context(), copies.Built, func(_ context.Context, on copies.Copy) error {
		if on.Name() != "west" {
			return errors.New("work that reads day tables was given to a cluster that lacks a shard")
		}
		return nil
	}))

	east.Kill(0, 0)
	var err error
	s.Set, err = s.attach(config)
	must(t, err)
	for want := range 2 { // before it has missed a write, and after
		must(t, s.CatchUp(t.Context()))
		if behind, err := s.Behind(t.Context()); err != nil || behind != want {
			t.Errorf("with a cluster down from the start, %d copies are behind (%v), want %d", behind, err, want)
		}
		must(t, s.send("a"))
	}
}
