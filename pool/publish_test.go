package pool

import (
	"context"
	"testing"

	"github.com/assort-dev/assort/internal/fault"
)

func TestPreviewShowsWhatPublishingDoes(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(brands)
	s.put("p", Definition{Rule: "price <= 2"})
	s.put("rest", Definition{Rule: "not in pool 'p'"})
	s.draft("p", Definition{Rule: "price >= 2", Sort: []string{"-price"}, Exclude: []string{"zz"}})
	preview := must(s.Preview(s.ctx, "p", DefaultSample))
	same(t, "the preview", *preview, Preview{
		Version: 2, Matched: 2, Active: true, Unknown: Unknown{Exclude: []string{"zz"}}, Token: preview.Token,
		Effect:     Effect{Pool: "p", Before: 2, Count: 2, Join: 1, Leave: 1, Joining: []string{"c"}, Leaving: []string{"a"}},
		Dependants: []Effect{{Pool: "rest", Before: 1, Count: 1, Join: 1, Leave: 1, Joining: []string{"a"}, Leaving: []string{"c"}}},
	})
	s.holds("p", "a b")
	s.build(brands + " d,Dune,4")
	wantFault(t, errOf(s.Publish(s.ctx, "p", PublishRequest{Token: preview.Token, Force: true})), fault.ErrConflict, "preview it again")
	s.events()
	must(s.Publish(s.ctx, "p", PublishRequest{Token: must(s.Preview(s.ctx, "p", DefaultSample)).Token}))
	s.holds("p", "d c b")
	s.holds("rest", "a")
	same(t, "events", s.events(), []string{"published p", "members_changed p", "members_changed rest"})
}

func TestEmptyingOrSharplyShrinkingAPoolTakesForce(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(stocked(40, 40))
	publish := func(name, rule string) error {
		s.draft(name, Definition{Rule: rule})
		return errOf(s.Publish(s.ctx, name, PublishRequest{}))
	}
	check(t, publish("new and empty", "rank < 0"))
	check(t, publish("p", "rank < 30"))
	wantFault(t, publish("p", "rank < 2"), fault.ErrConflict, "from 30 members to 2")
	check(t, publish("rest", "not in pool 'p'"))
	wantFault(t, publish("p", ""), fault.ErrConflict, `"rest" would be emptied`)
	same(t, "the size after a refusal", s.page("p").Count, 30)
	must(s.Publish(s.ctx, "p", PublishRequest{Force: true}))
	s.holds("rest", "")
	s.flagged("rest", "", "")
}

func TestPoolsThatNameOthersFollowInOrder(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(brands)
	s.put("z", Definition{Rule: "brand = 'Acme'"})
	s.put("m", Definition{Rule: "not in pool 'z'"})
	s.put("a", Definition{Rule: "in pool 'm'", Require: "not in pool 'z'", Limit: new(1)})
	s.put("then", Definition{Rule: "in pool 'z' on '2026-03-01'"})
	s.put("z", Definition{Rule: "brand = 'Borg'"})
	s.holds("a", "a")
	s.holds("then", "b")
	s.build("sku,brand,price a,Borg,1 b,Acme,2 c,Cora,3")
	s.holds("m", "b c")
	s.holds("a", "b")
	s.holds("then", "b")

	wantFault(t, errOf(s.Save(s.ctx, "z", Draft{Definition: Definition{Rule: "in pool 'a'"}})), fault.ErrInvalid, "z -> a -> m -> z")
	wantFault(t, s.Delete(s.ctx, "z", 0), fault.ErrConflict, "used by: a, m, then")
	s.draft("a", Definition{Sort: []string{"-Price"}})
	wantFault(t, s.Unpublish(s.ctx, "m", 0), fault.ErrConflict, "used by: a")
	var users []string
	for _, tag := range []string{"BRAND", "price"} {
		for _, pool := range must(s.List(s.ctx, ListRequest{Tag: tag})) {
			users = append(users, tag+" "+pool.Name)
		}
	}
	same(t, "the users of tags", users, []string{"BRAND z", "price a"})
}

func TestAPreviewNamesAsManyAsAreAskedFor(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(stocked(60, 60))
	s.put("p", Definition{Rule: "rank < 25"})
	s.draft("p", Definition{Rule: "rank >= 25"})
	short, whole := must(s.Preview(s.ctx, "p", DefaultSample)), must(s.Preview(s.ctx, "p", MaxSample))
	same(t, "the keys named", []int{len(short.Joining), len(short.Leaving), len(whole.Joining), len(whole.Leaving)}, []int{20, 20, 35, 25})
	same(t, "the token", whole.Token, short.Token)
	wantFault(t, errOf(s.Preview(s.ctx, "p", -1)), fault.ErrInvalid, "limit")
}

func TestAPoolIsRemovedOnlyAtTheVersionGivenAndNeverUnnoticed(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(brands)
	for name, remove := range map[string]func(context.Context, string, int) error{"unpublished": s.Unpublish, "deleted": s.Delete} {
		s.put(name, Definition{})
		s.draft(name, Definition{Limit: new(1)})
		s.events()
		wantFault(t, remove(s.ctx, name, 1), fault.ErrConflict, "is 2, and not 1")
		s.holds(name, "a b c")
		check(t, remove(s.ctx, name, 2))
		same(t, "events", s.events(), []string{"withdrawn " + name, "members_changed " + name})
	}
	check(t, s.Delete(s.ctx, "unpublished", 0))
	same(t, "the events of deleting a draft", s.events(), nil)
}
