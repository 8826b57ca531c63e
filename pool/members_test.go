package pool

import (
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/fault"
)

func TestACursorStaysOnItsSnapshot(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(brands)
	s.put("p", Definition{Sort: []string{"-price"}})
	s.put("other", Definition{})
	request := MembersRequest{Pool: "p", Limit: new(2), Columns: []string{"Brand"}}
	first := must(s.Members(s.ctx, request))
	same(t, "the first page", first.Items, []Item{{Key: "c", Tags: map[string]any{"brand": "Cora"}}, {Key: "b", Tags: map[string]any{"brand": "Borg"}}})

	s.build("sku,brand,price a,Zeta,9 b,Borg,2 c,Cora,3")
	s.put("p", Definition{Limit: new(1)})
	s.restart()
	request.Cursor = first.Next
	last := must(s.Members(s.ctx, request))
	same(t, "the last page", last, &Members{
		Count: 3, Keys: []string{"a"}, Items: []Item{{Key: "a", Tags: map[string]any{"brand": "Acme"}}},
		Version: 1, Day: "2026-03-01", ChangesAfter: first.ChangesAfter, ETag: last.ETag,
	})
	same(t, "the first day", must(s.Members(s.ctx, MembersRequest{Pool: "p", Day: "2026-03-01"})).Keys, []string{"c", "b", "a"})
	wantFault(t, errOf(s.Members(s.ctx, MembersRequest{Pool: "other", Cursor: first.Next})), fault.ErrInvalid, "not of pool")
	wantFault(t, errOf(s.Members(s.ctx, MembersRequest{Pool: "p", Columns: []string{"nope"}})), fault.ErrInvalid, "nope")

	check(t, s.deps.Snapshots.Expire(s.ctx, time.Now().Add(time.Second)))
	wantFault(t, errOf(s.Members(s.ctx, request)), fault.ErrGone, "first page")
}

func TestTheETagChangesWithThePageAndOnlyThen(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(brands)
	s.put("p", Definition{Sort: []string{"price"}})
	etag := func(columns ...string) string {
		return must(s.Members(s.ctx, MembersRequest{Pool: "p", Columns: columns})).ETag
	}
	rebuild := func(csv string) {
		s.days--
		s.build(csv)
	}
	plain, tagged := etag(), etag("brand")
	s.restart()
	rebuild("sku,brand,price a,Zeta,1 b,Borg,2 c,Cora,3")
	same(t, "whether the keys' ETag stays", etag() == plain, true)
	same(t, "whether the tags' ETag stays", etag("brand") == tagged, false)
	rebuild("sku,brand,price a,Zeta,9 b,Borg,2 c,Cora,3")
	same(t, "whether it stays for another order", etag() == plain, false)
}

func TestAnEarlierRevisionOfADayStaysReadable(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(brands)
	s.put("p", Definition{Limit: new(2)})
	s.days--
	s.build("sku,brand,price b,Zeta,2 c,Cora,3")
	for _, day := range []string{"", "2026-03-01"} {
		request := MembersRequest{Pool: "p", Day: day, Revision: 1, Columns: []string{"brand"}, Limit: new(1)}
		first := must(s.Members(s.ctx, request))
		request.Cursor = first.Next
		same(t, "the items", append(first.Items, must(s.Members(s.ctx, request)).Items...),
			[]Item{{Key: "a", Tags: map[string]any{"brand": "Acme"}}, {Key: "b", Tags: map[string]any{"brand": "Borg"}}})
		same(t, "the place in the feed", first.ChangesAfter, "")
		request.Revision = 2
		wantFault(t, errOf(s.Members(s.ctx, request)), fault.ErrInvalid, "revision 1")
	}
	same(t, "the latest by its number", must(s.Members(s.ctx, MembersRequest{Pool: "p", Revision: 2})).Keys, []string{"b", "c"})
	wantFault(t, errOf(s.Members(s.ctx, MembersRequest{Pool: "p", Revision: 3})), fault.ErrNotFound, "the latest is 2")
}
