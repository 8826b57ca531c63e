package pool

import (
	"testing"

	"github.com/assort-dev/assort/internal/fault"
)

func TestASecondPersonApprovesThatVersionAndDiff(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.config.Approval = true
	s.restart()
	s.build(stocked(60, 40))
	ask := func(rule string, force bool) Decision {
		must(s.Save(s.as(ann), "p", Draft{Definition: Definition{Rule: rule}}))
		outcome := must(s.Publish(s.as(ann), "p", PublishRequest{Force: force}))
		same(t, "the state", outcome.State, Pending)
		return Decision{Request: outcome.Request.ID}
	}

	request := ask("stock > 0", true)
	same(t, "the request when asked again", must(s.Publish(s.as(bob), "p", PublishRequest{})).Request.ID, request.Request)
	same(t, "events", s.events(), []string{"approval_requested p"})
	wantFault(t, errOf(s.Members(s.ctx, MembersRequest{Pool: "p"})), fault.ErrNotFound, "not published")
	annsToken := ann
	annsToken.Name = "ann (token ci)"
	wantFault(t, errOf(s.Approve(s.as(annsToken), "p", request)), fault.ErrForbidden, "someone else")
	wantFault(t, errOf(s.Approve(s.as(bob), "p", request)), fault.ErrForbidden, "approver")
	s.build(stocked(60, 41)) // one in forty is no material change
	s.restart()
	same(t, "the count", must(s.Approve(s.as(cy), "p", request)).Count, 41)
	same(t, "the members", s.page("p").Count, 41)
	wantFault(t, errOf(s.Approve(s.as(cy), "p", request)), fault.ErrConflict, "approved")
	wantFault(t, s.Unpublish(s.as(bob), "p", 0), fault.ErrForbidden, "need approval")

	request = ask("", false)
	s.build(stocked(70, 41))
	wantFault(t, errOf(s.Approve(s.as(cy), "p", request)), fault.ErrConflict, "differ by 10 from the 19")

	request = ask("", false)
	s.draft("p", Definition{Rule: "rank < 50"})
	wantFault(t, errOf(s.Approve(s.as(cy), "p", request)), fault.ErrConflict, "root saved version 3")

	request = Decision{Request: must(s.Publish(s.as(ann), "p", PublishRequest{})).Request.ID}
	wantFault(t, errOf(s.Approve(s.ctx, "p", request)), fault.ErrForbidden, "you wrote version 3")

	request = ask("rank < 0", true)
	same(t, "pending requests", len(must(s.Approvals(s.ctx, ""))), 1)
	must(s.Reject(s.as(cy), "p", request))
	same(t, "the members in the end", s.page("p").Count, 41)
	var states []string
	for _, approval := range must(s.Approvals(s.ctx, "p")) {
		states = append(states, approval.State)
	}
	same(t, "the requests", states, []string{Rejected, Lapsed, Lapsed, Lapsed, Approved})
}
