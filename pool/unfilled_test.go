package pool

import "testing"

func TestPlacesLeftUnfilledAreReportedByCapAndValue(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build("sku,brand a,Acme b,Acme c,Borg d,Cora e,Cora f,")
	outcome := s.put("p", Definition{Limit: new(10), Caps: []Cap{{Per: "brand", Max: 2, Overrides: map[string]int{"Acme": 5, "Dune": 1, "Cora": 1}}}})
	want := &Unfilled{Limit: 5, Caps: []UnfilledCap{{Per: "brand", Places: 5, Groups: 3, Values: []UnfilledGroup{
		{Value: "Acme", Override: true, Max: 5, Members: 2, Unfilled: 3},
		{Value: "Dune", Override: true, Max: 1, Unfilled: 1},
		{Value: "Borg", Max: 2, Members: 1, Unfilled: 1},
	}}}}
	same(t, "at the publish", outcome.Unfilled, want)
	same(t, "in the pool's detail", must(s.Get(s.ctx, "p")).Unfilled, want)
	same(t, "of a full pool", s.put("p", Definition{Limit: new(2), Caps: []Cap{{Per: "brand", Max: 1}}}).Unfilled, nil)
}
