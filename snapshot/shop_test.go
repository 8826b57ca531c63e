package snapshot

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/meta/metatest"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func wantFault(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %q with %q", err, kind, words)
	}
}

// march returns a day of March 2026.
func march(day int) tags.Date { return must(tags.ParseDate("2026-03-01")) + tags.Date(day-1) }

// shop is a Store on a real metadata store and ClickHouse.
type shop struct {
	*Store
	t      testing.TB
	ctx    context.Context
	config widetable.Config
	gen    *generation.Generation // being served
}

// newShop takes a nil db for a test that builds nothing.
func newShop(t testing.TB, db *clickhouse.DB) *shop {
	store := must(meta.Open(t.Context(), metatest.Location(t, t.TempDir())))
	t.Cleanup(func() { store.Close() })
	s := &shop{t: t, ctx: t.Context(), Store: New(Deps{Meta: store, DB: db, Scratch: t.TempDir()})}
	s.config.Products.Input = widetable.Input{Path: "products.csv", Key: "sku"}
	s.restart()
	return s
}

// restart empties the caches.
func (s *shop) restart() {
	s.deps.Reader = selection.NewReader(s.deps.DB, nil)
	s.Store = New(s.deps)
}

func (s *shop) write(edit func(*gorm.DB) error) {
	s.t.Helper()
	check(s.t, s.deps.Meta.Write(s.ctx, edit))
}

func (s *shop) count(table string) (rows int64) {
	check(s.t, s.deps.Meta.DB(s.ctx).Table(table).Count(&rows).Error)
	return rows
}

// build serves a day's products. The generation before has no cursors left.
func (s *shop) build(day int, csv string) {
	dir := s.t.TempDir()
	check(s.t, os.WriteFile(filepath.Join(dir, "products.csv"), []byte(csv), 0o600))
	lease := must(s.deps.Meta.Begin(s.ctx, march(day), meta.Report{}, time.Hour))
	merge := must(widetable.Prepare(s.ctx, s.deps.DB, widetable.Job{
		Config: s.config, Base: dir, Scratch: s.t.TempDir(), Day: march(day), Zone: time.UTC, Previous: s.gen,
		Names: generation.Names{Instance: s.deps.Meta.Instance(), Build: lease.Build},
	}))
	buildtest.Load(s.t, s.deps.DB, merge)
	s.gen = merge.Generation
	check(s.t, lease.Publish(s.ctx, meta.Outcome{Generation: s.gen}, -time.Second))
}

// prune drops the tables that Prune gives up, and returns the builds that are due to be archived.
func (s *shop) prune() []int64 {
	lease := must(s.deps.Meta.BeginSweep(s.ctx, time.Hour))
	kept := must(lease.Prune(s.ctx, 1, 0))
	check(s.t, lease.EndSweep(s.ctx))
	check(s.t, chpush.Sweep(s.ctx, s.deps.DB, s.deps.Meta.Instance(), func(build int64, role string) bool {
		return kept.Generations[build] || role == generation.KeptRole && kept.Archives[build]
	}))
	return kept.Due
}

// numbers looks up keys that are set apart by spaces.
func (s *shop) numbers(keys string) []uint32 {
	return must(s.deps.Reader.Keys(s.ctx, s.gen)).Numbers(strings.Fields(keys))
}

func (s *shop) bitmap(keys string) *roaring.Bitmap { return members.BitmapOf(s.numbers(keys)) }

// record completes a record of the day being served, with the members that have these keys.
func (s *shop) record(r Record, keys string) *Record {
	r.Day, r.Build, r.Version, r.Members = s.gen.Day, s.gen.Names.Build, max(r.Version, 1), members.NewList(s.numbers(keys))
	if r.Pool == "" {
		r.Pool = "shelf"
	}
	if r.Held == "" {
		compiled := must(rule.Compile(r.Definition.Rule, rule.Env{Catalogue: s.gen.Catalogue, Today: r.Day, Pools: r.resolve}))
		r.Cut.Matched = must(s.deps.Reader.Matching(s.ctx, s.gen, compiled.Cond))
	}
	return &r
}

func (s *shop) take(records ...*Record) *Record {
	s.t.Helper()
	s.write(func(tx *gorm.DB) error { return Take(tx, records...) })
	return records[0]
}

func (s *shop) on(day int) *Record { return must(s.OnDay(s.ctx, "shelf", march(day), 0)) }

// engines is what selections and breakdowns of the pool named shelf need.
func (s *shop) engines() selection.Deps {
	return selection.Deps{Generations: s.deps.Meta, DB: s.deps.DB, Pools: s}
}

func (s *shop) Served(context.Context) (*generation.Generation, selection.Published, error) {
	return s.gen, selection.Published{"shelf": nil}, nil
}

// bare is a record that needs no build.
func bare(pool string, day int, numbers ...uint32) *Record {
	return &Record{Pool: pool, Day: march(day), Build: int64(day), Version: 1, Members: members.NewList(numbers)}
}
