package pool

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/webhook"
)

type requestRow struct {
	Pool        string `gorm:"primaryKey"`
	ID          int64  `gorm:"primaryKey;autoIncrement:false"`
	State       string
	Forced      bool
	Requester   string
	Person      string
	RequestedMs int64
	Decider     string
	DecidedMs   int64
	Note        string
	Preview     Preview              `gorm:"serializer:json"`
	Moves       map[string][2][]byte `gorm:"serializer:json"` // as proposal.moves: the encoded joiners, then leavers
}

func (requestRow) TableName() string { return "pool_requests" }

func (r *requestRow) public() *Approval {
	approval := &Approval{
		ID: r.ID, Pool: r.Pool, State: r.State, Preview: r.Preview, Force: r.Forced,
		Requester: r.Requester, Requested: time.UnixMilli(r.RequestedMs).UTC(), Decider: r.Decider, Note: r.Note,
	}
	if r.DecidedMs != 0 {
		approval.Decided = new(time.UnixMilli(r.DecidedMs).UTC())
	}
	return approval
}

// pendingRequest returns nil if there is none.
func pendingRequest(tx *gorm.DB, pool string) (*requestRow, error) {
	var rows []*requestRow
	if err := tx.Omit("moves").Where("pool = ? AND state = ?", pool, Pending).Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("read the request to publish pool %q: %w", pool, err)
	}
	if len(rows) == 0 {
		return nil, nil
	}
	return rows[0], nil
}

// decide ends a request that is still pending.
func (s *Service) decide(tx *gorm.DB, actor auth.Actor, request *requestRow, state, note string) error {
	request.State, request.Decider, request.DecidedMs, request.Note, request.Moves = state, actor.Name, s.now().UnixMilli(), note, nil
	stored := tx.Select("state", "decider", "decided_ms", "note", "moves").Where("state = ?", Pending).Updates(request)
	if stored.Error != nil {
		return fmt.Errorf("decide request %d of pool %q: %w", request.ID, request.Pool, stored.Error)
	}
	if stored.RowsAffected == 0 {
		return fault.Conflict("request %d of pool %q is no longer pending", request.ID, request.Pool)
	}
	action := map[string]string{Approved: "pool.approve", Rejected: "pool.reject", Lapsed: "pool.lapse"}[state]
	return audit.Record(tx, actor, action, request.Pool, fmt.Sprintf("request %d, for version %d. %s", request.ID, request.Preview.Version, note))
}

// lapse ends a pool's pending request, if it has one.
func (s *Service) lapse(tx *gorm.DB, pool, why string) error {
	pending, err := pendingRequest(tx, pool)
	if err != nil || pending == nil {
		return err
	}
	return s.decide(tx, auth.System, pending, Lapsed, why)
}

func (p *proposal) askApproval(force bool) (*Outcome, error) {
	actor := auth.From(p.ctx)
	request := &requestRow{
		Pool: p.row.Name, State: Pending, Forced: force, Requester: actor.Name, Person: actor.Person,
		RequestedMs: p.now.UnixMilli(), Preview: p.preview, Moves: map[string][2][]byte{},
	}
	for name, m := range p.moves {
		request.Moves[name] = [2][]byte{m.joiners.Encode(), m.leavers.Encode()}
	}
	err := p.deps.Store.Write(p.ctx, func(tx *gorm.DB) error {
		if err := p.checkLatest(tx); err != nil {
			return err
		}
		pending, err := pendingRequest(tx, request.Pool)
		if err != nil {
			return err
		}
		// It stays the first asker's, who could otherwise have it asked again and then approve it.
		if pending != nil && pending.Preview.Token == p.preview.Token && (pending.Forced || !force) {
			request = pending
			return nil
		}
		if err := p.lapse(tx, request.Pool, actor.Name+" asked again"); err != nil {
			return err
		}
		if err := tx.Model(&requestRow{}).Where("pool = ?", request.Pool).Select("COALESCE(MAX(id), 0) + 1").Scan(&request.ID).Error; err != nil {
			return err
		}
		if err := tx.Create(request).Error; err != nil {
			return err
		}
		if err := audit.Record(tx, actor, "pool.request", request.Pool, p.String()); err != nil {
			return err
		}
		event := p.event(actor.Name)
		event.Request = request.ID
		return tell(tx, p.row, webhook.ApprovalRequested, event, "awaits approval, asked by %s, of %s", actor.Name, p)
	})
	if err != nil {
		return nil, err
	}
	return &Outcome{State: Pending, Preview: p.preview, Request: request.public()}, nil
}

// Approvals lists requests to publish, newest first: those of one pool or, for
// "", the pending ones of all.
func (s *Service) Approvals(ctx context.Context, name string) ([]Approval, error) {
	db := s.deps.Store.DB(ctx)
	query := db.Where("state = ?", Pending)
	if name != "" {
		if _, err := findPool(ctx, db, name); err != nil {
			return nil, err
		}
		query = db.Where("pool = ?", name).Limit(defaultHistory)
	}
	var rows []*requestRow
	if err := query.Omit("moves").Order("requested_ms DESC, id DESC").Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("list requests to publish: %w", err)
	}
	approvals := make([]Approval, len(rows))
	for i, row := range rows {
		approvals[i] = *row.public()
	}
	return approvals, nil
}

func findToDecide(ctx context.Context, tx *gorm.DB, name string, decision Decision) (*poolRow, *requestRow, error) {
	if err := auth.From(ctx).Need(auth.ApprovePools); err != nil {
		return nil, nil, err
	}
	if err := checkText("note", decision.Note); err != nil {
		return nil, nil, err
	}
	row, err := findPool(ctx, tx, name)
	if err != nil {
		return nil, nil, err
	}
	request := &requestRow{}
	switch found := tx.Where("pool = ? AND id = ?", name, decision.Request).Find(request); {
	case found.Error != nil:
		err = fmt.Errorf("read request %d of pool %q: %w", decision.Request, name, found.Error)
	case found.RowsAffected == 0:
		err = fault.NotFound("pool %q has no request %d; give the id of the request that you reviewed", name, decision.Request)
	case request.State != Pending:
		err = fault.Conflict("request %d of pool %q is %s, and no longer pending. %s", request.ID, name, request.State, request.Note)
	}
	return row, request, err
}

// Reject turns a request down.
func (s *Service) Reject(ctx context.Context, name string, decision Decision) (approval *Approval, err error) {
	err = s.deps.Store.Write(ctx, func(tx *gorm.DB) error {
		_, request, err := findToDecide(ctx, tx, name, decision)
		if err == nil {
			err = s.decide(tx, auth.From(ctx), request, Rejected, decision.Note)
			approval = request.public()
		}
		return err
	})
	return approval, err
}

// Approve publishes what others wrote and asked for. If that would no longer do
// what was asked, the request lapses, and the error is a conflict.
func (s *Service) Approve(ctx context.Context, name string, decision Decision) (outcome *Outcome, err error) {
	err = s.alone(ctx, func(st *state) error {
		row, request, err := findToDecide(ctx, s.deps.Store.DB(ctx), name, decision)
		if err != nil {
			return err
		}
		actor := auth.From(ctx)
		if actor.Person == request.Person {
			return fault.Forbidden("you asked for this publish, so someone else has to approve it")
		}
		var authored int64
		version := s.deps.Store.DB(ctx).Model(&versionRow{}).Where("pool = ? AND version = ?", name, request.Preview.Version)
		if err := version.Where("person = ?", actor.Person).Count(&authored).Error; err != nil {
			return err
		}
		if authored > 0 {
			return fault.Forbidden("you wrote version %d, so someone else has to approve it", request.Preview.Version)
		}
		p, err := s.propose(ctx, st, row, DefaultSample)
		if err != nil {
			return err
		}
		why, err := p.departure(request)
		if err != nil {
			return err
		}
		if why != "" {
			if err := s.deps.Store.Write(ctx, func(tx *gorm.DB) error { return s.decide(tx, auth.System, request, Lapsed, why) }); err != nil {
				return err
			}
			return fault.Conflict("request %d of pool %q has lapsed, since %s; publish again to make a new one", request.ID, name, why)
		}
		if outcome, err = p.publish(request.Requester, func(tx *gorm.DB) error { return s.decide(tx, actor, request, Approved, decision.Note) }); err == nil {
			outcome.Request = request.public()
		}
		return err
	})
	return outcome, err
}

// departure says how the proposal differs materially from a request, or returns "".
func (p *proposal) departure(request *requestRow) (string, error) {
	if p.row.Version != request.Preview.Version {
		return fmt.Sprintf("version %d has been saved", p.row.Version), nil
	}
	if p.preview.Proposals.digest() != request.Preview.Proposals.digest() {
		return "the accepted proposals are no longer those of the request", nil
	}
	if p.guard() != nil && !request.Forced {
		return "it would now empty or sharply shrink a pool", nil
	}
	for _, name := range distinct(slices.AppendSeq(slices.Collect(maps.Keys(p.moves)), maps.Keys(request.Moves))) {
		now := [2]*members.Set{nobody.Set(), nobody.Set()}
		if m, moves := p.moves[name]; moves {
			now = [2]*members.Set{m.joiners, m.leavers}
		}
		var asked, drifted int
		for side, encoded := range request.Moves[name] {
			then := nobody.Set()
			if encoded != nil {
				var err error
				if then, err = members.DecodeSet(encoded); err != nil {
					return "", err
				}
			}
			asked += then.Len()
			drifted += int(roaring.Xor(then.Bitmap(), now[side].Bitmap()).GetCardinality())
		}
		if float64(drifted) > float64(asked)*p.limits.driftPercent/100 {
			return fmt.Sprintf("those who would join or leave pool %q differ by %s from the %s in the request", cmp.Or(name, p.row.Name), count(drifted), count(asked)), nil
		}
	}
	return "", nil
}
