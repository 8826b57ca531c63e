package pool

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

func warned(t *testing.T, build *meta.Build, words string) {
	t.Helper()
	if !slices.ContainsFunc(build.Warnings, func(line string) bool { return strings.Contains(line, words) }) {
		t.Fatalf("no warning has %q: %q", words, build.Warnings)
	}
}

func TestABrokenPoolKeepsItsLastGoodMembers(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.require = "not recalled"
	s.build("sku,glaze,recalled a,matt,false b,matt,false c,matt,false d,gloss,false")
	s.put("matt", Definition{Rule: "glaze = 'matt'", Sort: []string{"-sku"}})
	s.put("all", Definition{})
	s.events()

	warned(t, s.build("sku,recalled a,false b,true d,false e,false"), `pool "matt" keeps its last good members: rule: `)
	s.holds("matt", "a")
	s.flagged("matt", Broken, "glaze")
	s.holds("all", "a d e")
	same(t, "events", s.events(), []string{"members_changed all", "members_changed matt", "flagged matt"})
	same(t, "flagged pools", len(must(s.List(s.ctx, ListRequest{Flagged: true}))), 1)
	wantFault(t, errOf(s.Publish(s.ctx, "matt", PublishRequest{Force: true})), fault.ErrInvalid, "glaze")

	s.restart()
	s.flagged("matt", Broken, "glaze")
	s.build("sku,recalled a,false b,false d,false e,false")
	s.holds("matt", "b a")
	s.events()
	s.build("sku,glaze,recalled a,gloss,false b,matt,false d,matt,false e,,false")
	s.holds("matt", "d b")
	s.flagged("matt", "", "")
	same(t, "events", s.events(), []string{"members_changed matt", "recovered matt"})
}

func TestASortByARetypedTagIsBroken(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build("sku,price a,10 b,9")
	s.put("p", Definition{Sort: []string{"price"}})
	s.build("sku,price a,10.5 b,9")
	s.flagged("p", "", "")
	s.sources.Tags = map[string]widetable.TagConfig{"price": {Type: tags.String}}
	s.build("sku,price a,10.5 b,9")
	s.holds("p", "b a")
	s.flagged("p", Broken, "from int to string")
	must(s.Publish(s.ctx, "p", PublishRequest{}))
	s.holds("p", "a b")
	s.flagged("p", "", "")
}

func TestABuildDoesNotEmptyOrSharplyShrinkAPool(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(stocked(40, 40))
	s.put("big", Definition{Rule: "stock > 0"})
	s.put("small", Definition{Rule: "stock > 0 and rank < 3"})
	s.put("late", Definition{Rule: "stock > 0 and rank >= 38"})
	s.build(stocked(40, 1))
	same(t, "the size of big", s.page("big").Count, 40)
	s.flagged("big", Shrunk, "from 40 members to 1")
	s.holds("small", "p00")
	s.holds("late", "p38 p39")
	s.flagged("late", Shrunk, "emptied")

	wantFault(t, errOf(s.Publish(s.ctx, "big", PublishRequest{})), fault.ErrConflict, "force")
	must(s.Publish(s.ctx, "big", PublishRequest{Force: true}))
	s.holds("big", "p00")
	s.flagged("big", "", "")

	s.build(stocked(40, 40))
	s.flagged("late", "", "")
	must(s.builder.Rollback(s.ctx))
	s.holds("big", "p00") // it only undoes the growth
	same(t, "the day after the rollback", s.page("big").Day, "2026-03-02")
}

func TestNoOneJoinsWhileRequireCannotBeEvaluated(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.require = "not recalled and stock > 0"
	s.build("sku,stock,recalled a,1,false b,1,false c,1,true")
	s.put("p", Definition{Include: []string{"c"}})
	s.build("sku,stock a,1 b,0 c,1 d,1")
	s.holds("p", "a")
	s.flagged("p", Unverified, "recalled")
	dropped := must(s.deps.Snapshots.Explain(s.ctx, must(s.Snapshot(s.ctx, "p", "", 0)), "b"))
	same(t, "why b left", dropped.Reason, "it fails require: stock > 0 (it has 0)")
	wantFault(t, errOf(s.Publish(s.ctx, "p", PublishRequest{Force: true})), fault.ErrConflict, "recalled")
	s.build("sku,stock a,1 b,1 c,1 d,1")
	s.holds("p", "a")

	s.require = "sku != 'a'"
	s.restart()
	s.holds("p", "c b d")
	s.flagged("p", "", "")
}

func TestPoolsMoveWhenAHeldBuildIsReleased(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(stocked(40, 2))
	s.put("ranked", Definition{Rule: "rank = 0"})
	held := s.try("sku,stock p00,0 p01,5 p02,5", false)
	same(t, "the state", held.State, meta.Held)
	warned(t, held, `pool "ranked" would keep`)
	s.put("p", Definition{Rule: "stock > 0"})
	s.holds("p", "p00 p01")
	warned(t, must(s.builder.Release(s.ctx, held.ID, false)), `pool "ranked" keeps`)
	s.holds("p", "p01 p02")
	must(s.builder.Rollback(s.ctx))
	s.holds("p", "p00 p01")
	s.flagged("ranked", "", "")
}

func TestAnEngineFailureFailsTheBuildAndFlagsNoPool(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(stocked(5, 2))
	s.put("p", Definition{Rule: "stock > 0"})
	s.db.Close()
	if build := s.try(stocked(5, 3), true); build.State != meta.Failed || build.Stage != "pools" {
		t.Fatalf("the build is %s in %q: %s", build.State, build.Stage, build.Error)
	}
	s.holds("p", "p00 p01")
	s.flagged("p", "", "")
}

func TestPoolsPublishedDuringABuildEndOnItsGeneration(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(stocked(5, 2))
	var (
		work  sync.WaitGroup
		names []string
	)
	work.Go(func() { s.try(stocked(5, 3), true) })
	for done := false; !done; {
		done = s.served(s.ctx).Names.Build == 2
		names = append(names, fmt.Sprint("p", len(names)))
		s.put(names[len(names)-1], Definition{Rule: "stock > 0"})
	}
	work.Wait()
	if st := s.state.Load(); st.behind || len(st.entries) != len(names) {
		t.Fatalf("%d of %d pools are published; behind: %t", len(st.entries), len(names), st.behind)
	}
	same(t, "the pools of the product that came into stock", s.membership(s.ctx, MembershipRequest{Keys: []string{"p02"}})["p02"], distinct(names))
}

func TestABuildWarnsOfAMisspeltRequireBeforeAnyPoolNeedsIt(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.require = "not recaled"
	warned(t, s.build("sku,recalled a,false b,true"), `require in the configuration is mended`)
}
