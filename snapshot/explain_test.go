package snapshot

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

const shelfProducts = `sku,brand,price,stock,recalled,sizes
pin,Acme,99.00,0,false,s
best,Borg,1.50,5,false,m
capped,Acme,2.00,5,false,l
sized,Cora,2.50,5,false,l|m
last,Cora,3.00,5,false,
late,Dune,4.00,5,false,
dear,Dune,50.25,,false,
recalled,Dune,1.00,5,true,
blocked,Dune,1.00,5,false,
`

func TestExplain(t *testing.T) {
	s := newShop(t, buildtest.Open(t))
	s.config.Tags = map[string]widetable.TagConfig{"sizes": {Type: tags.List, Separator: "|"}}
	s.build(1, shelfProducts)
	definition := Definition{
		Rule: "price < 10 and (stock > 0 or brand = 'Elan') and not in pool 'banned'", Limit: new(3), Include: []string{"pin", "recalled"}, Exclude: []string{"blocked"},
		Caps: []Cap{{Per: "Brand", Max: 5, Overrides: map[string]int{"Acme": 1}}, {Per: "sizes", Max: 1}},
	}
	s.take(s.record(Record{
		Definition: definition, Require: "not recalled", Uses: []Use{{Pool: "banned", Members: members.NewList(s.numbers("dear"))}},
		Cut: Cut{Unfit: s.bitmap("recalled"), Capped: []*roaring.Bitmap{s.bitmap("capped"), s.bitmap("sized")}},
	}, "pin best last"))
	held := s.record(Record{Definition: Definition{Rule: "gone > 1"}, Held: "the tag is gone"}, "best")
	closed := s.record(Record{Definition: Definition{Starts: new(march(5).Start(time.UTC))}, Closed: true}, "")
	s.build(2, "sku,brand,price,stock,recalled,sizes\ndear,Dune,1.00,9,false,s\nnew,Dune,1.00,9,false,s\n")
	s.restart()
	shelf := s.on(1)

	for _, c := range []struct {
		name   string
		record *Record
		key    string
		rank   int
		cause  Cause
		reason string
	}{
		{"match is a member", shelf, " best ", 2, ByRule, "it meets the rule"},
		{"pin is a member whatever the rule says", shelf, "pin", 1, ByPin, "it is pinned"},
		{"cap names its value and override", shelf, "capped", 0, ByCap, `the cap per brand is full: at most 1 with "Acme"`},
		{"cap on a list names the item that is full", shelf, "sized", 0, ByCap, `the cap per sizes is full: at most 1 with "m"`},
		{"limit stops the rest", shelf, "late", 0, ByLimit, "it ranks past the limit of 3"},
		{"block beats the rule", shelf, "blocked", 0, ByBlock, "it is blocked, by exclude"},
		{"require beats a pin", shelf, "recalled", 0, ByRequire, "it fails require: not recalled (it has true)"},
		{"product of a later day was not there", shelf, "new", 0, ByCatalogue, "it is not in the catalogue of 2026-03-01"},
		{"unknown key is no member", shelf, "nothing", 0, ByCatalogue, "it is not in the catalogue of 2026-03-01"},
		{"held pool keeps a member", held, "best", 1, ByHold, "it is one of the last good members, which the pool is holding: the tag is gone"},
		{"held pool admits nobody", held, "last", 0, ByHold, "it is not one of the last good members, which the pool is holding: the tag is gone"},
		{"pool is empty before it starts", closed, "best", 0, BySchedule, "the pool is empty outside its time, which is from 2026-03-05T00:00:00Z"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := must(s.Explain(s.ctx, c.record, c.key))
			same(t, "answer", []any{got.Member, got.Rank, got.Cause, got.Reason}, []any{c.rank > 0, c.rank, c.cause, c.reason})
		})
	}
	t.Run("conditions have the values and pools of their own day", func(t *testing.T) {
		same(t, "answer", must(s.Explain(s.ctx, shelf, "dear")), &Explanation{
			Key: "dear", Cause: ByRule, Day: "2026-03-01", Revision: 1, Version: 1,
			Reason: `it fails the rule: price < 10 (it has 50.25); (stock > 0 or brand = 'Elan') (it has {"brand":"Dune","stock":null}); not in pool 'banned'`,
			Conditions: []Condition{
				{Condition: "price < 10", Value: json.Number("50.25")},
				{Condition: "(stock > 0 or brand = 'Elan')", Value: map[string]any{"stock": nil, "brand": "Dune"}},
				{Condition: "not in pool 'banned'"},
			},
			Requires: []Condition{{Condition: "not recalled", Passed: true, Value: false}},
		})
	})
	wantFault(t, errorOf(s.Explain(s.ctx, shelf, " ")), fault.ErrInvalid, "key is empty")
}
