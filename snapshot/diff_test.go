package snapshot

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/fault"
)

func reasons(diff *Diff) map[string]string {
	byKey := map[string]string{}
	for _, move := range diff.Reasons {
		byKey[move.Key] = string(move.Cause) + ": " + move.Reason
	}
	return byKey
}

func TestDiff(t *testing.T) {
	s := newShop(t, buildtest.Open(t))
	first := Definition{Rule: "price < 10", Require: "safe", Caps: []Cap{{Per: "brand", Max: 1}}, Include: []string{"unpinned"}, Exclude: []string{"freed"}}
	s.build(1, `sku,brand,price,safe
stays,,1,true
dearer,,9,true
cheaper,,20,true
gone,,1,true
unsafe,,1,true
unpinned,,50,true
pinned,,50,true
freed,,1,true
blocked,,1,true
capped,A,2,true
rival,A,3,true
cut,,8,true
`)
	s.take(s.record(Record{Definition: first, Cut: Cut{Capped: []*roaring.Bitmap{s.bitmap("rival")}}}, "unpinned stays gone unsafe blocked capped cut dearer"))
	s.build(2, `sku,brand,price,safe
stays,,1,true
dearer,,11,true
cheaper,,5,true
new,,1,true
unsafe,,1,false
unpinned,,50,true
pinned,,50,true
freed,,1,true
blocked,,1,true
capped,A,2,true
rival,A,1,true
cut,,8,true
`)
	second := first
	second.Include, second.Exclude, second.Limit = []string{"pinned"}, []string{"blocked"}, new(6)
	cut := Cut{Unfit: s.bitmap("unsafe"), Capped: []*roaring.Bitmap{s.bitmap("capped")}}
	published := s.take(s.record(Record{Definition: second, Version: 2, Cut: cut}, "pinned stays new freed rival cheaper"))
	request := DiffRequest{Pool: "shelf", From: "2026-03-01", To: "2026-03-02"}
	whole := must(s.Diff(s.ctx, request))

	t.Run("each product has its reason", func(t *testing.T) {
		same(t, "added", whole.Added, strings.Fields("pinned new freed rival cheaper"))
		same(t, "removed", whole.Removed, strings.Fields("unpinned gone unsafe blocked capped cut dearer"))
		same(t, "reasons", reasons(whole), map[string]string{
			"pinned":   "pin: it was pinned",
			"new":      "catalogue: it entered the catalogue",
			"freed":    "block: it is no longer blocked",
			"rival":    `cap: it had been out (the cap per brand is full: at most 1 with "A")`,
			"cheaper":  "rule: it now meets price < 10 (from 20 to 5)",
			"unpinned": "pin: it is no longer pinned, and it fails the rule: price < 10 (it has 50)",
			"gone":     "catalogue: it left the catalogue",
			"unsafe":   "require: it no longer meets safe (from true to false)",
			"blocked":  "block: it was blocked",
			"capped":   `cap: now the cap per brand is full: at most 1 with "A"`,
			"cut":      "limit: now it ranks past the limit of 6",
			"dearer":   "rule: it no longer meets price < 10 (from 9 to 11)",
		})
		same(t, "flip", string(must(json.Marshal(whole.Reasons[len(whole.Reasons)-1].Flipped))), `[{"condition":"price \u003c 10","from":9,"to":11}]`)
	})
	t.Run("days default to the last two, and may go backwards", func(t *testing.T) {
		same(t, "default", must(s.Diff(s.ctx, DiffRequest{Pool: "shelf"})), whole)
		same(t, "backwards", must(s.Diff(s.ctx, DiffRequest{Pool: "shelf", From: request.To, To: request.From})).Removed, whole.Added)
		wantFault(t, errorOf(s.Diff(s.ctx, DiffRequest{Pool: "shelf", To: request.From})), fault.ErrNotFound, "no snapshot before 2026-03-01")
		wantFault(t, errorOf(s.Diff(s.ctx, DiffRequest{Pool: "shelf", From: "monday"})), fault.ErrInvalid, "from: ")
	})
	second.Rule = "price < 2"
	draft := s.record(Record{Definition: second, Version: 3, Cut: cut}, "pinned stays new freed rival")
	t.Run("new rule is named as the cause", func(t *testing.T) {
		same(t, "reasons", reasons(must(s.Compare(s.ctx, published, draft, 10))), map[string]string{
			"cheaper": "version: the rule changed from version 2 to 3; in version 3 it fails the rule: price < 2 (it has 5)",
		})
	})
	t.Run("pages stay on their snapshots", func(t *testing.T) {
		var added, removed []string
		request.Limit = new(2)
		for page := 1; page == 1 || request.Cursor != ""; page++ {
			diff := must(s.Diff(s.ctx, request))
			same(t, "counts, and whether a page follows", []any{diff.AddedCount, diff.RemovedCount, diff.Next != ""}, []any{5, 7, page < 4})
			added, removed, request.Cursor = append(added, diff.Added...), append(removed, diff.Removed...), diff.Next
			if page == 1 {
				s.take(draft)
				wantFault(t, errorOf(s.Diff(s.ctx, DiffRequest{Pool: "other", Cursor: diff.Next})), fault.ErrInvalid, "not from this diff")
				beyond := must(parseDiffCursor(diff.Next))
				beyond.Added = published.Members.Len() + 1
				wantFault(t, errorOf(s.Diff(s.ctx, DiffRequest{Pool: "shelf", Cursor: beyond.String()})), fault.ErrInvalid, "not from this diff")
			}
		}
		same(t, "keys", [][]string{added, removed}, [][]string{whole.Added, whole.Removed})
		wantFault(t, errorOf(s.Diff(s.ctx, DiffRequest{Pool: "shelf", Cursor: "nonsense"})), fault.ErrInvalid, "not from this diff")
	})
}
