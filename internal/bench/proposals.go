package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/pool/proposals"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
)

// measureProposals times one submission from its sending to its receipt. All offer
// one price, so that a plain rule can say how many should have passed.
func (r *run) measureProposals(ctx context.Context) error {
	const name, field, offered, least = "proposed", "promo_price", "20", "25"
	keys, err := r.files.Keys(ctx, r.db, proposals.MaxBatch)
	if err != nil {
		return err
	}
	definition := pool.Definition{Rule: synthetic.Brand + " is not missing", Proposals: &snapshot.Call{
		Deadline:   time.Now().AddDate(0, 0, 1),
		Fields:     []snapshot.Field{{Name: field, Type: tags.Decimal, Required: true}},
		Conditions: []snapshot.Term{{Name: "a fifth off", Rule: field + " <= " + synthetic.Price + " * 0.8"}},
	}}
	var (
		submission proposals.Submission
		receipt    proposals.Receipt
		selected   selection.Answer
	)
	for _, key := range keys {
		submission.Proposals = append(submission.Proposals, proposals.Entry{Key: key, Fields: map[string]json.RawMessage{field: json.RawMessage(offered)}})
	}
	call := func(method, path string, body, answer any) func(context.Context) error {
		return func(ctx context.Context) error { return r.server.call(ctx, method, path, body, answer) }
	}
	passing := fmt.Sprintf("%s and %s >= %s and %s in ('%s')", definition.Rule, synthetic.Price, least, synthetic.Key, strings.Join(keys, "','"))
	err = inTurn(ctx,
		call(http.MethodPut, poolPath(name), definition, nil),
		timed(&r.report.Pools.ProposalSeconds, call(http.MethodPost, "/api/v1/invitations/"+name+"/proposals?merchant=bench", submission, &receipt)),
		call(http.MethodPost, "/api/v1/select", selection.Request{Rule: passing, Limit: new(0)}, &selected),
		call(http.MethodDelete, poolPath(name), nil, nil))
	if err == nil && (uint64(receipt.Pending) != selected.Count || receipt.Pending+receipt.Failed != len(keys)) {
		err = fmt.Errorf("%w: of %d proposals %d passed and %d failed, and %d should have passed", ErrMismatch, len(keys), receipt.Pending, receipt.Failed, selected.Count)
	}
	return err
}
