package pool

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
)

const brands = "sku,brand,price a,Acme,1 b,Borg,2 c,Cora,3"

func TestEveryEditIsAVersion(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	first := Draft{Definition: Definition{Rule: "price > 1", Include: []string{"a", " a", ""}}, Description: new("Shelf"), Note: "first"}
	saved := must(s.Save(s.as(bob), "夏 sale", first))
	same(t, "the draft", []any{saved.Version.Version, saved.Author, saved.Team, saved.Include}, []any{1, "bob", "mail", []string{"a"}})
	same(t, "the version after the same edit", must(s.Save(s.as(ann), "夏 sale", first)).Version.Version, 1)
	wantFault(t, errOf(s.Publish(s.ctx, "夏 sale", PublishRequest{})), fault.ErrConflict, "no build")

	s.build(brands)
	wantFault(t, errOf(s.Members(s.ctx, MembersRequest{Pool: "夏 sale"})), fault.ErrNotFound, "not published")
	must(s.Publish(s.ctx, "夏 sale", PublishRequest{}))
	second := Draft{Definition: Definition{Rule: "price > 2", Limit: new(5), Include: []string{"b"}}, Base: new(1)}
	same(t, "the description", must(s.Save(s.as(ann), "夏 sale", second)).Description, "Shelf")
	s.holds("夏 sale", "a b c")
	wantFault(t, errOf(s.Save(s.as(bob), "夏 sale", second)), fault.ErrConflict, "ann has saved version 2")
	wantFault(t, errOf(s.Publish(s.ctx, "夏 sale", PublishRequest{Version: 1})), fault.ErrConflict, "is 2")
	same(t, "the comparison", must(s.Compare(s.ctx, "夏 sale", 0, 0)), &Comparison{From: 1, To: 2, Changes: []FieldChange{
		{Field: "rule", From: "price > 1", To: "price > 2"}, {Field: "limit", To: 5}, {Field: "include", Added: []string{"b"}, Removed: []string{"a"}},
	}})

	must(s.Restore(s.as(bob), "夏 sale", RestoreRequest{Version: 1}))
	same(t, "the restored version's differences", must(s.Compare(s.ctx, "夏 sale", 1, 3)).Changes, nil)
	var history []string
	for _, v := range must(s.Versions(s.ctx, "夏 sale", 0, 0)) {
		history = append(history, fmt.Sprint(v.Version, " ", v.Author, " ", v.Note))
	}
	same(t, "the history", history, []string{"3 bob restores version 1", "2 ann ", "1 bob first"})
	var log []string
	check(t, s.store.DB(s.ctx).Raw("SELECT actor || ' ' || action FROM audit_entries WHERE action LIKE 'pool.%' ORDER BY id").Scan(&log).Error)
	same(t, "the audit log", log, []string{"bob pool.save", "root pool.publish", "ann pool.save", "bob pool.restore"})
}

func TestAFaultyDraftIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	s, now := newShop(t), time.Now()
	s.build(brands)
	s.draft("draft", Definition{})
	capOn := func(overrides map[string]int) []Cap { return []Cap{{Per: "price", Max: 1, Overrides: overrides}} }
	for words, d := range map[string]Definition{
		"rule: line 1":         {Rule: "price >"},
		`"prise"`:              {Rule: "prise > 1"},
		"require: ":            {Require: "brand > 1"},
		"sort: ":               {Sort: []string{"-colour"}},
		"caps[0]: unknown":     {Caps: []Cap{{Per: "colour", Max: 1}}},
		"max is -1":            {Caps: []Cap{{Per: "brand", Max: -1}}},
		`override "cheap"`:     {Caps: capOn(map[string]int{"cheap": 1})},
		`override "1e9999999"`: {Caps: capOn(map[string]int{"1e9999999": 1})},
		"two overrides":        {Caps: capOn(map[string]int{"1": 1, "1.0": 2})},
		"limit is 0":           {Limit: new(0)},
		`"b" is in both`:       {Include: []string{"a", "b"}, Exclude: []string{"b "}},
		"not after starts":     {Starts: &now, Ends: &now},
		"200,000 is the most":  {Exclude: make([]string, MaxKeys+1)},
		`did you mean`:         {Rule: "brnd = 'x'"},
		`unknown pool "gone"`:  {Rule: "in pool 'gone'"},
		"is not published":     {Rule: "in pool 'draft'"},
		"cycle: p -> p":        {Require: "not in pool 'p'"},
	} {
		wantFault(t, errOf(s.Save(s.ctx, "p", Draft{Definition: d})), fault.ErrInvalid, words)
	}
	for _, name := range []string{"", "a/b", "..", " a", "a,b", "e\u0301", strings.Repeat("a", MaxName+1)} {
		wantFault(t, errOf(s.Save(s.ctx, name, Draft{})), fault.ErrInvalid, "name")
	}
	wantFault(t, errOf(s.Save(s.ctx, "DRAFT", Draft{})), fault.ErrConflict, "letter case")
	same(t, "the number of pools", len(must(s.List(s.ctx, ListRequest{}))), 1)
}

func TestUnknownKeysAreReportedAndLongListsWork(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(brands + " gone,Acme,4")
	s.build(brands)
	blocked := []string{"b"}
	for i := range 100_000 {
		blocked = append(blocked, fmt.Sprint("x", i))
	}
	d := Definition{Include: []string{"gone", "c", "zz"}, Exclude: blocked}
	unknown := s.draft("p", d).Unknown
	same(t, "unknown pins", unknown.Include, []string{"gone", "zz"})
	same(t, "unknown blocks", len(unknown.Exclude), 100_000)
	s.put("p", d)
	s.holds("p", "c a")
}

func TestOnlyAPoolsTeamChangesIt(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(brands)
	must(s.Save(s.as(bob), "p", Draft{}))
	must(s.Publish(s.as(ann), "p", PublishRequest{}))
	for _, ctx := range []context.Context{s.as(cy), s.as(auth.Actor{Role: auth.Viewer, Teams: bob.Teams}), t.Context()} {
		for _, err := range []error{
			errOf(s.Save(ctx, "p", Draft{Team: new("ads")})), errOf(s.Restore(ctx, "p", RestoreRequest{Version: 1})),
			errOf(s.Publish(ctx, "p", PublishRequest{})), s.Unpublish(ctx, "p", 0), s.Delete(ctx, "p", 0), errOf(s.Save(ctx, "q", Draft{Team: new("mail")})),
		} {
			wantFault(t, err, fault.ErrForbidden, "")
		}
	}
	s.holds("p", "a b c")
	must(s.Save(s.ctx, "p", Draft{Team: new("ads")}))
	check(t, s.Delete(s.as(cy), "p", 0))
}
