package pool

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/webhook"
	"github.com/assort-dev/assort/snapshot"
)

// FreezeRequest asks to freeze or unfreeze a pool.
type FreezeRequest struct {
	Force bool   `json:"force,omitempty" required:"false" doc:"Go on even if that empties or sharply shrinks the pool."`
	Note  string `json:"note,omitempty" required:"false" doc:"Why, for the version that this makes."`
}

// SetFrozen saves a published pool with frozen changed, and publishes that or asks for its approval.
func (s *Service) SetFrozen(ctx context.Context, name string, frozen bool, request FreezeRequest) (*Outcome, error) {
	st, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	db := s.deps.Store.DB(ctx)
	row, err := findToEdit(ctx, db, name)
	if err != nil {
		return nil, err
	}
	e := st.entries[name]
	switch {
	case e == nil:
		return nil, unpublished(fault.Conflict, name)
	case e.record.Definition.Frozen && frozen:
		return nil, fault.Conflict("pool %q is frozen already", name)
	case !e.record.Definition.Frozen && !frozen:
		return nil, fault.Conflict("pool %q is not frozen", name)
	}
	latest, err := findVersion(db, row, row.Version)
	if err != nil {
		return nil, err
	}
	published, wanted := e.record.Definition, latest.Definition
	published.Frozen, wanted.Frozen = frozen, frozen
	if changes := changesOf(published, wanted); len(changes) > 0 {
		return nil, fault.Conflict("version %d of pool %q changes %s, and is not published; save it with frozen: %t and publish that, or restore version %d",
			row.Version, name, changes[0].Field, frozen, e.record.Version)
	}
	saved, err := s.Save(ctx, name, Draft{Definition: wanted, Note: request.Note, Base: &row.Version})
	if err != nil {
		return nil, err
	}
	return s.Publish(ctx, name, PublishRequest{Force: request.Force, Version: saved.Version.Version})
}

func changesOf(a, b Definition) []FieldChange {
	return differences(&versionRow{Definition: a}, &versionRow{Definition: b})
}

// choiceChange names a setting by which b would choose other members than a, or returns "".
// Those that it passes over can only take members away, or say when they are served.
func choiceChange(a, b Definition) string {
	b.Frozen, b.Starts, b.Ends, b.Require, b.Exclude = a.Frozen, a.Starts, a.Ends, a.Require, a.Exclude
	if a.Proposals != nil && b.Proposals != nil && sameJSON(a.Proposals.Fields, b.Proposals.Fields) {
		b.Proposals = a.Proposals
	}
	if changes := changesOf(a, b); len(changes) > 0 {
		return changes[0].Field
	}
	return ""
}

// carryOver gives a frozen version the published list and offers, less the keys
// that it blocks. It reports false if the version has to choose its members.
func (p *proposal) carryOver(next *entry, req requirement) (bool, error) {
	d, old := &next.record.Definition, p.before.entries[p.row.Name]
	if !d.Frozen || old == nil || old.good == nil || ended(d, p.now) {
		return false, nil
	}
	if field := choiceChange(old.record.Definition, *d); field != "" {
		if !old.record.Definition.Frozen {
			return false, nil
		}
		return false, fault.Conflict("pool %q is frozen, and version %d changes %s; save it with frozen: false to choose the members again", p.row.Name, p.row.Version, field)
	}
	table, err := p.deps.Reader.Keys(p.ctx, p.gen)
	if err != nil {
		return false, err
	}
	next.record.Offers = old.record.Offers
	return true, p.keep(next, dropping(old.good, members.SetOf(table.Numbers(d.Exclude)...).Has), req)
}

func dropping(list *members.List, drop func(number uint32) bool) *members.List {
	if !slices.ContainsFunc(list.Numbers(), drop) {
		return list
	}
	return members.NewList(slices.DeleteFunc(slices.Clone(list.Numbers()), drop))
}

// renewFrozen is renew for a frozen pool, whose rule is no longer read and so cannot break.
func (r *round) renewFrozen(old, next *entry) error {
	req, err := r.requirement(&old.record.Definition)
	if err != nil {
		return err
	}
	if req.doubt == "" {
		return r.keep(next, old.good, req)
	}
	next.Flag = &Flag{Kind: Unverified, Reason: unverifiable + req.doubt, Since: r.Service.now()}
	if old.Flag != nil {
		next.Flag.Since = old.Flag.Since
	}
	next.record.Held, next.record.Uses = next.Flag.Reason, req.uses
	return r.hold(old, next, req)
}

// keep serves those of a frozen list that pass require and are in the catalogue.
// The list stays whole, so one that passes again has its place back.
func (r *round) keep(next *entry, list *members.List, req requirement) error {
	fit, err := r.passing(req.cond)
	if err != nil {
		return err
	}
	next.good, next.record.Uses = list, req.uses
	next.record.Cut = snapshot.Cut{Matched: list.Set().Bitmap(), Unfit: roaring.AndNot(list.Set().Bitmap(), fit)}
	if !next.record.Closed {
		next.record.Members = dropping(list, next.record.Cut.Unfit.Contains)
	}
	return nil
}

// stageEvent is the data of a webhook.PoolStarted, PoolEnded, PoolFrozen or PoolUnfrozen.
type stageEvent struct {
	Version int `json:"version"`
	Count   int `json:"count"`
}

// announceStage tells of a start, an end, a freeze or a thaw, even if no member moves with it.
func (r *round) announceStage(tx *gorm.DB, s *step, row *poolRow) error {
	if s.now == nil {
		return nil
	}
	now, was := s.now.record, &snapshot.Record{Closed: s.now.record.Closed}
	if s.was != nil {
		was = s.was.record
	}
	// A pool whose whole time passed while assort was stopped ends without having started.
	over := s.was != nil && s.was.good != nil && s.now.good == nil
	for _, stage := range []struct {
		reached       bool
		kind          webhook.Type
		actor         auth.Actor
		action, words string
	}{
		{!was.Definition.Frozen && now.Definition.Frozen, webhook.PoolFrozen, auth.From(r.ctx), "pool.freeze", "is frozen"},
		{was.Definition.Frozen && !now.Definition.Frozen, webhook.PoolUnfrozen, auth.From(r.ctx), "pool.unfreeze", "is no longer frozen"},
		{was.Closed && !now.Closed, webhook.PoolStarted, auth.System, "pool.start", "has started"},
		{over || !was.Closed && now.Closed, webhook.PoolEnded, auth.System, "pool.end", "has ended"},
	} {
		if !stage.reached {
			continue
		}
		size := now.Members.Len()
		if err := audit.Record(tx, stage.actor, stage.action, s.name, count(size)+" members"); err != nil {
			return err
		}
		if err := tell(tx, row, stage.kind, stageEvent{now.Version, size}, "%s, with %s members", stage.words, count(size)); err != nil {
			return err
		}
	}
	return nil
}
