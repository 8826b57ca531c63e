package pool

import (
	"fmt"
	"testing"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
)

func TestMembershipAnswersEveryKeyOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(brands)
	s.put("cheap", Definition{Rule: "price < 3"})
	s.put("Ärmel", Definition{Rule: "price = 1"})
	s.draft("draft", Definition{})
	request := MembershipRequest{Keys: []string{"a", "c", "a", " b", "no\"\n"}}
	same(t, "the answer", string(must(s.AppendMembership(s.ctx, nil, request))), `{"members":{"a":["cheap","Ärmel"],"c":[]," b":["cheap"],"no\"\n":[]}}`)
	same(t, "no keys", string(must(s.AppendMembership(s.ctx, nil, MembershipRequest{}))), `{"members":{}}`)

	ask := func(actor auth.Actor, pools ...string) error {
		return errOf(s.AppendMembership(s.as(actor), nil, MembershipRequest{Pools: pools}))
	}
	wantFault(t, ask(root, "cheap", "chaep"), fault.ErrInvalid, "chaep")
	wantFault(t, ask(root, "draft"), fault.ErrInvalid, "not published")
	wantFault(t, errOf(s.AppendMembership(s.ctx, nil, MembershipRequest{Keys: make([]string, MaxMembershipKeys+1)})), fault.ErrInvalid, "10,000")
	scoped := auth.Actor{Role: auth.Viewer, Pools: []string{"Ärmel"}}
	wantFault(t, ask(scoped, "cheap"), fault.ErrForbidden, "only these pools")
	same(t, "what a token for one pool sees", s.membership(s.as(scoped), request)["a"], []string{"Ärmel"})
}

func TestMembershipSpansMoreThan64Pools(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.build(stocked(3, 3))
	keys, want := []string{"p00", "p01", "p02"}, map[string][]string{"p00": nil, "p01": nil, "p02": nil}
	for i := 69; i >= 0; i-- {
		name := fmt.Sprintf("n%02d", i)
		s.put(name, Definition{Rule: fmt.Sprint("rank = ", i%3)})
		want[keys[i%3]] = append([]string{name}, want[keys[i%3]]...)
		same(t, "membership", s.membership(s.ctx, MembershipRequest{Keys: keys}), want)
	}
	s.put("n69", Definition{Rule: "rank = 2"})
	same(t, "chosen pools", s.membership(s.ctx, MembershipRequest{Keys: keys, Pools: []string{"n69", "n01"}}), map[string][]string{"p00": {}, "p01": {"n01"}, "p02": {"n69"}})
}
