package pool

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

func (s *shop) exported(pool, day string, columns ...string) string {
	var file strings.Builder
	check(s.t, s.deps.Snapshots.Export(s.ctx, &file, must(s.Snapshot(s.ctx, pool, day, 0)), export.CSV, columns))
	return strings.Join(strings.Fields(strings.TrimPrefix(file.String(), "\uFEFF")), " ")
}

func (s *shop) selected(request selection.Request) (keys []string) {
	engines := selection.Deps{Generations: s.store, DB: s.db, Pools: s.Service, Live: s.live}
	for _, item := range must(selection.New(engines).Select(s.ctx, request)).Items {
		keys = append(keys, item.Key)
	}
	return keys
}

func TestASnapshotKeepsTheLiveValuesAndScoresOfItsMoment(t *testing.T) {
	t.Parallel()
	const csv, first = "sku,stock,note,sizes a,1,old,s b,2,old,s c,3,old,s d,4,old,s e,5,old,s", "2026-03-01"
	s := newShop(t)
	s.sources.Tags = map[string]widetable.TagConfig{"stock": {Live: true}, "note": {Live: true}, "sizes": {Type: tags.List, Separator: "|", Live: true}}
	build := s.build(csv).ID
	d := Definition{Rule: "stock > 0", Limit: new(2), Score: &selection.Score{Parts: []selection.ScorePart{{Tag: "stock"}}}}
	// Each publish freezes what has changed since the one before.
	s.update(live.Update{Key: "a", Tags: map[string]any{"stock": int64(7), "note": "new", "sizes": []string{"m", "l"}}})
	s.put("p", d)
	s.update(live.Update{Key: "e", Tags: map[string]any{"stock": int64(0)}}, live.Update{Key: "d", Tags: map[string]any{"note": nil}})
	s.setStock("a", 9)
	s.put("p", d)
	s.update(live.Update{Key: "a", Tags: map[string]any{"stock": int64(0), "note": "gone"}}, live.Update{Key: "e", Tags: map[string]any{"stock": int64(8)}})

	same(t, "the present members", s.exported("p", ""), "sku,_score e,1 d,0.75")
	same(t, "their columns", fmt.Sprint(must(s.Members(s.ctx, MembersRequest{Pool: "p", Columns: []string{"_score", "stock"}})).Items[0].Tags), "map[_score:1 stock:8]")
	same(t, "a share of a score then", must(s.Explain(s.ctx, "p", first, 0, "c")).Score.Shares[0].Rank, 0.5)
	ranked := selection.Request{Pool: "p", Day: first, Score: d.Score, Sort: []string{"-_score"}, Columns: []string{"_score"}}
	engines := selection.Deps{Generations: s.store, DB: s.db, Pools: s.Service, Live: s.live}
	same(t, "a rank among all products then", fmt.Sprint(must(selection.New(engines).Select(s.ctx, ranked)).Items[1].Tags), "map[_score:0.75]")
	s.build(csv)
	asFrozen := func() {
		t.Helper()
		same(t, "the export", s.exported("p", first, "*"), "sku,stock,note,sizes,_score a,9,new,m|l,1 d,4,,s,0.75")
		page := must(s.Members(s.ctx, MembersRequest{Pool: "p", Day: first, Columns: []string{"stock", "_score", "note"}}))
		same(t, "the columns", fmt.Sprint(page.Items[0].Tags, page.Items[1].Tags), "map[_score:1 note:new stock:9] map[_score:0.75 note:<nil> stock:4]")
		same(t, "why a non-member was out", must(s.Explain(s.ctx, "p", first, 0, "e")).Reason, "it fails the rule: stock > 0 (it has 0)")
		same(t, "a member's score", must(s.Explain(s.ctx, "p", first, 0, "d")).Score.Score, 0.75)
		diff := must(s.deps.Snapshots.Diff(s.ctx, snapshot.DiffRequest{Pool: "p", From: first}))
		same(t, "why one left", diff.Reasons[1].Reason, "it no longer meets stock > 0 (from 9 to 0)")
		same(t, "a selection by the values then", s.selected(selection.Request{Pool: "p", Day: first, Rule: "stock > 5"}), []string{"a"})
		same(t, "a selection by those of now", s.selected(selection.Request{Rule: "stock > 0 and in pool 'p' on '" + first + "'"}), []string{"d"})
	}
	asFrozen()

	s.build(csv)
	check(t, s.deps.Snapshots.Archive(s.ctx, build, 0))
	check(t, s.store.DB(s.ctx).Exec("DELETE FROM generations WHERE build_id = ?", build).Error)
	// The first revision expires, whose values the second shares.
	check(t, s.store.DB(s.ctx).Exec("UPDATE snapshots SET taken_ms = 0 WHERE day = ? AND revision = 1", first).Error)
	check(t, s.deps.Snapshots.Expire(s.ctx, time.UnixMilli(1)))
	s.build(csv)
	s.restart()
	same(t, "whether the day is archived", must(s.deps.Snapshots.Generation(s.ctx, build)).Archived, true)
	asFrozen()
}
