package pool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/meta/metatest"
	"github.com/assort-dev/assort/internal/nightly"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

var (
	root = auth.Actor{Name: "root", Person: "0", Role: auth.Admin}
	ann  = auth.Actor{Name: "ann", Person: "1", Role: auth.Approver, Teams: []string{"mail"}}
	bob  = auth.Actor{Name: "bob", Person: "2", Role: auth.Operator, Teams: []string{"mail"}}
	cy   = auth.Actor{Name: "cy", Person: "3", Role: auth.Approver, Teams: []string{"ads"}}
)

// fatal is the part of testing.TB that rapid's T has too.
type fatal interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

func check(t fatal, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func same[T any](t fatal, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func wantFault(t fatal, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want %q with %q", err, kind, words)
	}
}

// shop is pools and builds on a real metadata store and ClickHouse, with a clock
// that can be put forward. Its settings take effect at restart.
type shop struct {
	*Service
	t       testing.TB
	ctx     context.Context
	config  Config
	require string
	sources widetable.Config

	dir     string
	store   *meta.Store
	server  clickhouse.Config
	db      *clickhouse.DB // of the pools alone
	builder *nightly.Builder
	live    *live.Service
	ahead   atomic.Int64
	days    int
	heard   int
}

func newShop(t testing.TB) *shop {
	s := &shop{t: t, ctx: auth.With(t.Context(), root), dir: t.TempDir(), server: enginetest.ClickHouse(t)}
	s.sources.Products.Input = widetable.Input{Path: "products.csv", Key: "sku"}
	s.store = must(meta.Open(t.Context(), metatest.Location(t, s.dir)))
	t.Cleanup(func() { s.store.Close() })
	check(t, s.store.DB(s.ctx).Exec("INSERT INTO webhook_targets VALUES ('all', '', '', '', 0, '{}', 0, 0, 0, 0)").Error)
	s.restart()
	return s
}

func (s *shop) restart() {
	if s.builder != nil {
		s.builder.Close()
		s.live.Close()
	}
	s.db = buildtest.Connect(s.t, s.server)
	reader, log := selection.NewReader(s.db, nil), slog.New(slog.DiscardHandler)
	s.live = live.New(live.Deps{Store: s.store, DB: buildtest.Connect(s.t, s.server), Log: log})
	s.t.Cleanup(s.live.Close)
	s.Service = must(New(s.config, Deps{
		Store: s.store, Reader: reader, Snapshots: snapshot.New(snapshot.Deps{Meta: s.store, DB: s.db, Reader: reader}), Log: log,
		Live: s.live, Require: s.require, Reload: func() (string, error) { return s.require, nil },
		Now: func() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) },
	}))
	s.builder = must(nightly.New(nightly.Config{}, nightly.Deps{
		Store: s.store, DB: buildtest.Connect(s.t, s.server), Pools: s.Service, Base: s.dir, Scratch: filepath.Join(s.dir, "scratch"), Log: log,
		Reload: func() (widetable.Config, error) { return s.sources, nil },
	}))
	s.t.Cleanup(s.builder.Close)
}

func (s *shop) as(actor auth.Actor) context.Context { return auth.With(s.ctx, actor) }

// try builds the next day, from 1 March 2026 on. Spaces in csv stand for line ends.
func (s *shop) try(csv string, force bool) *meta.Build {
	check(s.t, os.WriteFile(filepath.Join(s.dir, "products.csv"), []byte(strings.Join(strings.Fields(csv), "\n")), 0o600))
	day := must(tags.ParseDate("2026-03-01")) + tags.Date(s.days)
	s.days++
	return must(s.builder.Wait(s.ctx, must(s.builder.Start(s.ctx, nightly.Request{Day: &day, Force: force}))))
}

func (s *shop) build(csv string) *meta.Build {
	s.t.Helper()
	build := s.try(csv, true)
	if build.State != meta.Published {
		s.t.Fatalf("the build is %s: %s", build.State, build.Error)
	}
	return build
}

// stocked is products p00 and on, of which the first inStock have stock.
func stocked(products, inStock int) string {
	var csv strings.Builder
	csv.WriteString("sku,rank,stock")
	for i := range products {
		fmt.Fprintf(&csv, " p%02d,%d,%d", i, i, 5*min(1, max(0, inStock-i)))
	}
	return csv.String()
}

func (s *shop) draft(name string, d Definition) *Pool {
	s.t.Helper()
	pool, err := s.Save(s.ctx, name, Draft{Definition: d})
	check(s.t, err)
	return pool
}

func (s *shop) put(name string, d Definition) *Outcome {
	s.t.Helper()
	s.draft(name, d)
	outcome, err := s.Publish(s.ctx, name, PublishRequest{Force: true})
	check(s.t, err)
	return outcome
}

func (s *shop) page(name string) *Members {
	s.t.Helper()
	page, err := s.Members(s.ctx, MembersRequest{Pool: name})
	check(s.t, err)
	return page
}

func (s *shop) membership(ctx context.Context, request MembershipRequest) map[string][]string {
	var answer Membership
	check(s.t, json.Unmarshal(must(s.AppendMembership(ctx, nil, request)), &answer))
	return answer.Members
}

// holds checks a pool's members, which are set apart by spaces, by every way of reading them.
func (s *shop) holds(name, keys string) {
	s.t.Helper()
	want := strings.Fields(keys)
	same(s.t, "the members of "+name, s.page(name).Keys, want)
	replica := replica{}
	replica.follow(s, name, "", 2)
	same(s.t, "the replayed feed of "+name, replica.keys(), slices.Sorted(slices.Values(want)))
	gen, published, err := s.Served(s.ctx)
	check(s.t, err)
	table := must(s.deps.Reader.Keys(s.ctx, gen))
	same(s.t, "what selections see of "+name, table.Keys(published[name].Numbers()), want)
	var everyone []string
	for number := range table.Len() {
		everyone = append(everyone, table.Key(uint32(number+1)))
	}
	for key, pools := range s.membership(s.ctx, MembershipRequest{Keys: everyone}) {
		same(s.t, "the membership of "+key+" in "+name, slices.Contains(pools, name), slices.Contains(want, key))
	}
}

func (s *shop) flagged(name, kind, words string) {
	s.t.Helper()
	flag := s.page(name).Flag
	if flag == nil {
		flag = &Flag{}
	}
	if flag.Kind != kind || !strings.Contains(flag.Reason, words) {
		s.t.Fatalf("pool %s has the flag %+v, want %q with %q", name, flag, kind, words)
	}
}

// events returns the webhooks of pools since it was last asked, as "type pool".
func (s *shop) events() (events []string) {
	check(s.t, s.store.DB(s.ctx).Raw("SELECT substr(type, 6) || ' ' || pool FROM webhook_deliveries WHERE pool != '' ORDER BY id").Scan(&events).Error)
	events, s.heard = events[s.heard:], len(events)
	return events
}

// replica is a consumer's copy of a pool.
type replica map[string]bool

func (r replica) keys() []string { return slices.Sorted(maps.Keys(r)) }

// follow reads the feed to its end. No change may be one that the replica has already.
func (r replica) follow(s *shop, name, after string, limit int) (next string, reordered bool) {
	s.t.Helper()
	for more := true; more; {
		page, err := s.Changes(s.ctx, ChangesRequest{Pool: name, After: after, Limit: &limit})
		check(s.t, err)
		if len(page.Changes) > limit {
			s.t.Fatalf("a page has %d changes, with a limit of %d", len(page.Changes), limit)
		}
		for _, change := range page.Changes {
			same(s.t, "whether "+change.Key+" was a member before its change", r[change.Key], !change.Member)
			if r[change.Key] = true; !change.Member {
				delete(r, change.Key)
			}
		}
		after, more, reordered = page.Next, page.More, reordered || page.Reordered
	}
	return after, reordered
}
