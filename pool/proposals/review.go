package proposals

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/webhook"
	"github.com/assort-dev/assort/pool"
)

// find returns a pool's latest version, for staff.
func (s *Service) find(ctx context.Context, name string, needs auth.Permission) (pool.Version, error) {
	actor := auth.From(ctx)
	if err := actor.Need(needs); err != nil {
		return pool.Version{}, err
	}
	found, err := s.Pools.Get(ctx, name)
	if err != nil {
		return pool.Version{}, err
	}
	if needs == auth.EditPools {
		err = actor.NeedTeam(found.Team)
	}
	return found.Version, err
}

func (r Review) check() error {
	switch {
	case (len(r.IDs) == 0) == (r.Through <= 0):
		return fault.Invalid("give either ids, or the through of the list that you read")
	case len(r.IDs) > MaxBatch:
		return fault.Invalid("ids holds at most %s; for more, use through", count(MaxBatch))
	case r.Merchant != "" && r.Through == 0:
		return fault.Invalid("merchant narrows through, and cannot go with ids")
	}
	if err := checkText("merchant", r.Merchant, maxName); err != nil {
		return err
	}
	return checkText("reason", r.Reason, pool.MaxText)
}

func (r Review) pick(tx *gorm.DB, name string) (rows []*row, err error) {
	query := rowsOf(tx, name).Select("id", "product", "merchant", "state", "fields")
	if r.Through == 0 {
		return findAmong(query, "id", slices.Compact(slices.Sorted(slices.Values(r.IDs))))
	}
	if err := (Filter{State: Pending, Merchant: r.Merchant}).narrow(query).Where("id <= ?", r.Through).Order("id").Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("read the proposals for pool %q: %w", name, err)
	}
	return rows, nil
}

// Accept makes proposals candidates of the next publish, if they still pass every
// check. A key has one accepted proposal at most, and no rival is chosen by chance.
func (s *Service) Accept(ctx context.Context, name string, review Review) (*ReviewOutcome, error) {
	version, err := s.find(ctx, name, auth.EditPools)
	if err == nil {
		err = review.check()
	}
	if err != nil {
		return nil, err
	}
	if version.Proposals == nil {
		return nil, fault.Conflict("version %d of pool %q takes no proposals; save one with proposals first", version.Version, name)
	}
	j, err := s.judgeOf(ctx, &version.Definition)
	if err != nil {
		return nil, err
	}
	rows, err := review.pick(s.Store.DB(ctx), name)
	if err != nil {
		return nil, err
	}
	candidates := candidatesOf(rows, version.Proposals.Fields)
	if err := j.check(ctx, s.Reader, candidates); err != nil {
		return nil, err
	}
	checked := make(map[int64]*candidate, len(rows))
	for i, r := range rows {
		checked[r.ID] = candidates[i]
	}
	return s.decide(ctx, version, review, Accepted, func(tx *gorm.DB, rows []*row) (func(*row) string, error) {
		var accepted []*row
		err := rowsOf(tx, name).Select("product", "merchant").Where("state = ?", Accepted).Find(&accepted).Error
		holders, claims := make(map[string]string, len(accepted)), make(map[string]int, len(rows))
		for _, r := range accepted {
			holders[r.Product] = r.Merchant
		}
		for _, r := range rows {
			if c := checked[r.ID]; c != nil && c.failed == nil {
				claims[r.Product]++
			}
		}
		return func(r *row) string {
			switch c := checked[r.ID]; {
			case c == nil:
				return "it has only just been submitted"
			case c.failed != nil:
				return "it fails: " + strings.Join(c.failed, ", ")
			case holders[r.Product] != "":
				return fmt.Sprintf("the proposal of %s is accepted for this key; reject that one first", holders[r.Product])
			case claims[r.Product] > 1:
				return "several merchants propose this key; accept one of them by its id"
			}
			return ""
		}, err
	})
}

// Reject turns proposals down. An accepted one stays published until the next publish.
func (s *Service) Reject(ctx context.Context, name string, review Review) (*ReviewOutcome, error) {
	version, err := s.find(ctx, name, auth.EditPools)
	if err == nil {
		err = review.check()
	}
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(review.Reason) == "" {
		return nil, fault.Invalid("give a reason, which the merchant will read")
	}
	return s.decide(ctx, version, review, Rejected, func(*gorm.DB, []*row) (func(*row) string, error) {
		return func(*row) string { return "" }, nil
	})
}

// objector looks at all the rows that could be decided, and returns what says why one cannot, or "".
type objector func(tx *gorm.DB, rows []*row) (func(*row) string, error)

// decidedEvent is the data of a webhook.ProposalsDecided.
type decidedEvent struct {
	State  string `json:"state"`
	Count  int    `json:"count"`
	By     string `json:"by"`
	Reason string `json:"reason,omitempty"`
}

func (s *Service) decide(ctx context.Context, version pool.Version, review Review, state string, object objector) (*ReviewOutcome, error) {
	outcome, by := &ReviewOutcome{Skipped: []Skipped{}}, auth.From(ctx).Name
	skip := func(rows []*row, why func(*row) string) []*row {
		return slices.DeleteFunc(rows, func(r *row) bool {
			reason := why(r)
			if reason != "" {
				outcome.Skipped = append(outcome.Skipped, Skipped{r.ID, r.Product, reason})
			}
			return reason != ""
		})
	}
	err := s.Store.Write(ctx, func(tx *gorm.DB) error {
		if err := checkLatest(tx, version); err != nil {
			return err
		}
		rows, err := review.pick(tx, version.Name)
		if err != nil {
			return err
		}
		outcome.Skipped = append(outcome.Skipped, vanished(review.IDs, rows)...)
		rows = skip(rows, func(r *row) string {
			return map[string]string{Withdrawn: "it was withdrawn", state: "it is " + state + " already"}[r.State]
		})
		objection, err := object(tx, rows)
		if err != nil {
			return err
		}
		rows = skip(rows, objection)
		ids := make([]int64, len(rows))
		for i, r := range rows {
			ids[i] = r.ID
		}
		outcome.Decided = len(ids)
		decision := map[string]any{"state": state, "failed": "", "decider": by, "decided_ms": s.Now().UnixMilli(), "reason": review.Reason}
		if err := update(tx, version.Name, ids, decision); err != nil || len(ids) == 0 {
			return err
		}
		action := map[string]string{Accepted: "proposals.accept", Rejected: "proposals.reject"}[state]
		words := strings.TrimSuffix(fmt.Sprintf("%s %s %s: %s", by, state, someKeys(rows), review.Reason), ": ")
		return record(ctx, tx, version, action, webhook.ProposalsDecided, decidedEvent{state, len(ids), by, review.Reason}, words)
	})
	return outcome, err
}

func vanished(ids []int64, found []*row) (skipped []Skipped) {
	seen := make(map[int64]bool, len(found))
	for _, r := range found {
		seen[r.ID] = true
	}
	for _, id := range ids {
		if !seen[id] {
			seen[id], skipped = true, append(skipped, Skipped{ID: id, Reason: "there is no such proposal now; its merchant may have submitted other values, so list them again"})
		}
	}
	return skipped
}
