package proposals

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/webhook"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
)

// Submit checks and stores a merchant's proposals. Staff name the merchant.
func (s *Service) Submit(ctx context.Context, name, merchant string, submission Submission) (*Receipt, error) {
	return s.submit(ctx, name, merchant, func(fields []snapshot.Field, gen *generation.Generation) (*batch, error) {
		return readEntries(submission.Proposals, fields, gen)
	})
}

// Upload is Submit for a CSV file or a workbook.
func (s *Service) Upload(ctx context.Context, name, merchant string, file io.Reader, o FileOptions) (*Receipt, error) {
	return s.submit(ctx, name, merchant, func(fields []snapshot.Field, gen *generation.Generation) (*batch, error) {
		return readFile(file, o, fields, gen)
	})
}

// changedEvent is the data of a webhook.ProposalsChanged.
type changedEvent struct {
	Merchant  string `json:"merchant"`
	Pending   int    `json:"pending"`
	Failed    int    `json:"failed"`
	Withdrawn int    `json:"withdrawn"`
	// Accepted counts the accepted proposals that were replaced or withdrawn.
	Accepted int `json:"accepted"`
}

func (e changedEvent) undone() string {
	if e.Accepted == 0 {
		return ""
	}
	return fmt.Sprintf("; %s had been accepted", count(e.Accepted))
}

func (s *Service) submit(ctx context.Context, name, merchant string, read func([]snapshot.Field, *generation.Generation) (*batch, error)) (*Receipt, error) {
	d, err := s.ownDesk(ctx, name, merchant)
	if err == nil {
		err = s.checkOpen(s.Store.DB(ctx), d)
	}
	if err != nil {
		return nil, err
	}
	j, err := s.judgeOf(ctx, &d.Definition)
	if err != nil {
		return nil, d.discreet(err)
	}
	b, err := read(d.Proposals.Fields, j.gen)
	if err != nil {
		return nil, err
	}
	if len(b.lines) == 0 {
		return nil, fault.Invalid("there are no proposals in this; give at least one key")
	}
	if err := j.check(ctx, s.Reader, b.candidates(d.merchant)); err != nil {
		return nil, d.discreet(err)
	}
	t := &tally{desk: d, now: s.Now().UnixMilli(), receipt: Receipt{Results: make([]Result, len(b.lines)), Ignored: b.ignored}}
	err = s.Store.Write(ctx, func(tx *gorm.DB) error {
		if err := s.checkOpen(tx, d); err != nil {
			return err
		}
		return t.write(ctx, tx, b.lines)
	})
	if err != nil {
		return nil, err
	}
	return &t.receipt, nil
}

// tally sets checked proposals against those that the merchant has stored.
type tally struct {
	desk
	now     int64
	newest  int64
	receipt Receipt
	rows    []*row  // to store
	tried   []int64 // that stand, and have used a try
	undone  int     // accepted ones that are replaced
	keys    int64   // that the merchant will have tried
}

func (t *tally) write(ctx context.Context, tx *gorm.DB, lines []*line) (err error) {
	earlier, err := t.read(tx, lines)
	if err != nil {
		return err
	}
	for i, l := range lines {
		t.receipt.Results[i] = t.take(l, earlier[l.key])
	}
	if most := maxKeys(t.Proposals); t.keys > int64(most) && slices.ContainsFunc(t.rows, func(r *row) bool { return r.Tries == 1 }) {
		return fault.Conflict("this would make %s different keys from %s, and pool %q takes %s; nothing was stored", count(int(t.keys)), t.merchant, t.Name, count(most))
	}
	if len(t.rows)+len(t.tried) == 0 {
		return nil
	}
	if err := update(tx, t.Name, t.tried, map[string]any{"tries": gorm.Expr("tries + 1")}); err != nil {
		return err
	}
	if err := store(tx, t.Name, t.rows); err != nil {
		return err
	}
	event := changedEvent{Merchant: t.merchant, Pending: t.receipt.Pending, Failed: t.receipt.Failed, Accepted: t.undone}
	words := fmt.Sprintf("proposals from %s: %s pending, %s failed%s", t.merchant, count(event.Pending), count(event.Failed), event.undone())
	return record(ctx, tx, t.Version, "proposals.submit", webhook.ProposalsChanged, event, words)
}

func (t *tally) read(tx *gorm.DB, lines []*line) (earlier map[string]*row, err error) {
	if t.newest, err = newestID(tx, t.Name); err != nil {
		return nil, fmt.Errorf("read proposals: %w", err)
	}
	own := rowsOf(tx, t.Name).Where("merchant = ?", t.merchant).Session(&gorm.Session{})
	if err := own.Count(&t.keys).Error; err != nil || t.keys == 0 {
		return nil, err
	}
	var keys []string
	for _, l := range lines {
		if checkText("key", l.key, maxValue) == nil {
			keys = append(keys, l.key)
		}
	}
	rows, err := findAmong(own.Select("product", "id", "state", "fields", "tries"), "product", keys)
	earlier = make(map[string]*row, len(rows))
	for _, r := range rows {
		earlier[r.Product] = r
	}
	return earlier, err
}

// take tells nothing of a check unless that uses a try.
func (t *tally) take(l *line, earlier *row) Result {
	result := Result{Key: l.key, Line: l.place, State: Refused, Problem: l.problem}
	if earlier == nil {
		earlier = &row{}
	}
	if earlier.stands() && !l.repeated {
		result.Stands = earlier.State
	}
	if l.problem != "" {
		t.receipt.Refused++
		return result
	}
	fields := encode(t.Proposals.Fields, l.values)
	switch most := maxTries(t.Proposals); {
	case fields == earlier.Fields && (earlier.stands() || earlier.State == Rejected):
		t.receipt.Unchanged++
		result.State, result.Unchanged, result.Stands = earlier.State, true, ""
		return result
	case earlier.Tries >= most:
		t.receipt.Refused++
		result.Problem = fmt.Sprintf("this key has used all of its %d tries; the pool's operators can allow more", most)
		return result
	case l.failed != nil:
		t.receipt.Failed++
		if result.State, result.Failed = Failed, l.failed; earlier.stands() {
			t.tried = append(t.tried, earlier.ID)
			return result
		}
	default:
		t.receipt.Pending++
		if result.State, result.Stands = Pending, ""; earlier.State == Accepted {
			t.undone++
		}
	}
	if t.newest++; earlier.ID == 0 {
		t.keys++
	}
	t.rows = append(t.rows, &row{
		Product: l.key, Merchant: t.merchant, ID: t.newest, State: result.State, Fields: fields,
		Failed: strings.Join(l.failed, "\n"), Tries: earlier.Tries + 1, SubmittedMs: t.now,
	})
	return result
}

// Withdraw takes back a merchant's proposals. What is published stays until the next publish.
func (s *Service) Withdraw(ctx context.Context, name, merchant string, withdrawal Withdrawal) (*WithdrawalOutcome, error) {
	d, err := s.ownDesk(ctx, name, merchant)
	if err != nil {
		return nil, err
	}
	if len(withdrawal.Keys) == 0 || len(withdrawal.Keys) > MaxBatch {
		return nil, fault.Invalid("keys needs from 1 to %s keys", count(MaxBatch))
	}
	keys := make([]string, len(withdrawal.Keys))
	for i, key := range withdrawal.Keys {
		if keys[i] = tags.Clean(key); checkText("key", key, maxValue) != nil {
			return nil, fault.Invalid("keys[%d] is no product's key", i)
		}
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	outcome := &WithdrawalOutcome{}
	err = s.Store.Write(ctx, func(tx *gorm.DB) error {
		if err := s.checkOpen(tx, d); err != nil {
			return err
		}
		rows, err := findAmong(rowsOf(tx, name).Where("merchant = ? AND state IN ?", d.merchant, []string{Pending, Failed, Accepted}), "product", keys)
		if err != nil {
			return err
		}
		event, found, ids := changedEvent{Merchant: d.merchant, Withdrawn: len(rows)}, map[string]bool{}, make([]int64, len(rows))
		for i, r := range rows {
			if found[r.Product], ids[i] = true, r.ID; r.State == Accepted {
				event.Accepted++
			}
		}
		outcome.Withdrawn, outcome.Absent = len(rows), slices.DeleteFunc(keys, func(key string) bool { return found[key] })
		if err := update(tx, name, ids, map[string]any{"state": Withdrawn, "failed": "", "decider": "", "decided_ms": 0, "reason": ""}); err != nil || len(ids) == 0 {
			return err
		}
		return record(ctx, tx, d.Version, "proposals.withdraw", webhook.ProposalsChanged, event, fmt.Sprintf("%s withdrew %s%s", d.merchant, someKeys(rows), event.undone()))
	})
	return outcome, err
}

// someKeys counts proposals for the audit log, and names the first.
func someKeys(rows []*row) string {
	const shown = 5
	var keys []string
	for _, r := range rows[:min(shown, len(rows))] {
		keys = append(keys, fmt.Sprintf("%.40q", r.Product))
	}
	if len(rows) > shown {
		keys = append(keys, "…")
	}
	return fmt.Sprintf("%s (%s)", count(len(rows)), strings.Join(keys, ", "))
}
