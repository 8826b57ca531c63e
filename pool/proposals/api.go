package proposals

import (
	"encoding/json"
	"time"

	"github.com/assort-dev/assort/snapshot"
)

// The states of a Proposal. Refused is only a Result's.
const (
	Pending   = "pending"
	Failed    = "failed"
	Accepted  = "accepted"
	Rejected  = "rejected"
	Withdrawn = "withdrawn"
	Refused   = "refused"
)

// The checks that every pool has. The others are its conditions, by name.
const (
	InCatalogue = "catalogue" // the key is no product's, or another merchant's
	ByFields    = "fields"    // the pool's fields have changed since it was submitted
	ByRule      = "rule"
	ByRequire   = "require"
)

// Invitation is all that a merchant sees of a pool.
type Invitation struct {
	Pool        string           `json:"pool" doc:"The pool's name."`
	Description string           `json:"description,omitempty" doc:"The pool's description."`
	Deadline    time.Time        `json:"deadline" doc:"From this time on nothing can be submitted or withdrawn."`
	Open        bool             `json:"open" doc:"False once the deadline has passed."`
	Fields      []snapshot.Field `json:"fields" nullable:"false" doc:"What to give with each key."`
	Conditions  []snapshot.Term  `json:"conditions" nullable:"false" doc:"What a proposal must meet, besides the pool's rule and require."`
	MaxKeys     int              `json:"max_keys" doc:"How many different keys one merchant may try."`
	MaxTries    int              `json:"max_tries" doc:"How often one merchant may have one key checked."`
}

// Submission is proposals, sent as JSON.
type Submission struct {
	Proposals []Entry `json:"proposals" nullable:"false" doc:"At most 100,000. Of several for one key the last counts."`
}

// Entry is one proposal as it is sent.
type Entry struct {
	Key    string                     `json:"key" doc:"The product."`
	Fields map[string]json.RawMessage `json:"fields,omitempty" required:"false" doc:"Values by the field's name. A number keeps its exact digits, and may be sent as text."`
}

// Receipt answers a submission.
type Receipt struct {
	Pending   int      `json:"pending" doc:"Those that passed, and now await a decision."`
	Failed    int      `json:"failed" doc:"Those that failed a check."`
	Refused   int      `json:"refused" doc:"Those that were not checked or stored, such as the unreadable."`
	Unchanged int      `json:"unchanged" doc:"Those that repeat a pending or decided proposal, which stays as it is."`
	Results   []Result `json:"results" nullable:"false" doc:"One for each proposal, in the order sent."`
	Ignored   []string `json:"ignored_columns,omitempty" doc:"The file's columns that are no field of the pool."`
}

// Result is what became of one proposal of a submission.
type Result struct {
	Key       string   `json:"key" doc:"The product."`
	Line      int      `json:"line,omitempty" doc:"Its line or row in the file."`
	State     string   `json:"state" enum:"pending,failed,refused,accepted,rejected" doc:"accepted and rejected are for an unchanged one."`
	Failed    []string `json:"failed,omitempty" doc:"The checks that it failed: catalogue, rule, require, or a condition's name."`
	Problem   string   `json:"problem,omitempty" doc:"Why it was refused."`
	Unchanged bool     `json:"unchanged,omitempty" doc:"It repeats what was submitted before."`
	Stands    string   `json:"stands,omitempty" enum:"pending,accepted" doc:"The state of an earlier proposal for the key, which stands since this one did not pass."`
}

// Proposal is one merchant's last word on one key.
type Proposal struct {
	ID        int64          `json:"id,omitempty" doc:"What a decision names. Submitting again gives a new one. Not shown to merchants."`
	Key       string         `json:"key" doc:"The product."`
	Merchant  string         `json:"merchant" doc:"Who proposed it."`
	State     string         `json:"state" enum:"pending,failed,accepted,rejected,withdrawn" doc:"An accepted one reaches consumers at the next publish."`
	Fields    map[string]any `json:"fields" doc:"The values that were given."`
	Failed    []string       `json:"failed,omitempty" doc:"The checks that it failed: catalogue, rule, require, or a condition's name."`
	Submitted time.Time      `json:"submitted" doc:"When these values were submitted."`
	Decider   string         `json:"decider,omitempty" doc:"Who accepted or rejected it. Not shown to merchants."`
	Decided   *time.Time     `json:"decided,omitempty" doc:"When it was accepted or rejected."`
	Reason    string         `json:"reason,omitempty" doc:"The decider's words."`
	Rivals    int            `json:"rivals,omitempty" doc:"Other merchants' pending or accepted proposals for the key. Not shown to merchants."`
}

// Filter narrows a list of proposals.
type Filter struct {
	State    string `query:"state" enum:"pending,failed,accepted,rejected,withdrawn" doc:"Only those in this state."`
	Key      string `query:"key" doc:"Only those for this product."`
	Merchant string `query:"merchant" doc:"Only this merchant's."`
}

// Paging picks a page of proposals.
type Paging struct {
	Limit  int    `query:"limit" default:"100" doc:"Proposals on the page: 10,000 at most, and 0 for the counts alone."`
	Cursor string `query:"cursor" doc:"The next of the page before."`
}

// ProposalPage is some proposals, by key and then by merchant.
type ProposalPage struct {
	Count     int            `json:"count" doc:"All that pass the filter."`
	States    map[string]int `json:"states" doc:"How many are in each state, by the filter less its state."`
	Proposals []Proposal     `json:"proposals" nullable:"false" doc:"Those on this page."`
	Next      string         `json:"next,omitempty" doc:"The cursor of the next page. Absent on the last."`
	Through   int64          `json:"through,omitempty" doc:"The pool's newest id, for a decision on all that were there. Not shown to merchants."`
}

// Withdrawal takes proposals back.
type Withdrawal struct {
	Keys []string `json:"keys" nullable:"false" doc:"The products."`
}

// WithdrawalOutcome answers a Withdrawal.
type WithdrawalOutcome struct {
	Withdrawn int      `json:"withdrawn" doc:"How many were taken back."`
	Absent    []string `json:"absent,omitempty" doc:"The keys for which there was no pending, failed or accepted proposal."`
}

// Review picks proposals to accept or reject, by ids or by through.
type Review struct {
	IDs      []int64 `json:"ids,omitempty" required:"false" doc:"These proposals."`
	Through  int64   `json:"through,omitempty" required:"false" doc:"Every pending proposal up to this id. Take it from the list that you read, and none that came since is included."`
	Merchant string  `json:"merchant,omitempty" required:"false" doc:"With through: only this merchant's."`
	Reason   string  `json:"reason,omitempty" required:"false" doc:"The merchant reads it. A rejection needs one."`
}

// ReviewOutcome answers a Review.
type ReviewOutcome struct {
	Decided int       `json:"decided" doc:"How many were accepted or rejected."`
	Skipped []Skipped `json:"skipped" nullable:"false" doc:"Those that stay as they were."`
}

// Skipped is a proposal that a Review left alone.
type Skipped struct {
	ID     int64  `json:"id" doc:"The proposal."`
	Key    string `json:"key,omitempty" doc:"Its product, if the id is known."`
	Reason string `json:"reason" doc:"Why."`
}
