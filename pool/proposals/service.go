// Package proposals takes merchants' proposals for a pool, checks them, and
// keeps operators' decisions.
//
// A merchant learns the names of the checks that failed and never a tag's value.
// Nothing here reaches a consumer: package pool copies the accepted proposals
// when it publishes.
package proposals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/webhook"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
)

// Source gives package pool the accepted proposals. It is a pool.Proposals.
type Source struct {
	Store  *meta.Store
	Reader *selection.Reader
}

// Service answers merchants and operators. Its methods take the actor from the context.
type Service struct {
	Source
	Pools *pool.Service
	Now   func() time.Time
}

// desk is a pool's call, as one merchant deals with it.
type desk struct {
	pool.Version
	merchant string // "" where staff only read the invitation
	staff    bool
}

// whom returns the merchant that the actor is or, for staff, the one that they name.
func whom(actor auth.Actor, named string) (string, error) {
	if err := actor.Need(auth.Propose); err != nil {
		return "", err
	}
	switch named = tags.Key(named); {
	case actor.Role != auth.Merchant:
		return named, nil
	case actor.Merchant == "":
		return "", fault.Forbidden("the token no longer stands for a merchant; ask for a new one")
	case named != "" && named != actor.Merchant:
		return "", fault.Forbidden("a merchant acts only for itself; leave merchant out")
	}
	return actor.Merchant, nil
}

// desks returns the calls that the actor may know of: all of them, or the named pool's.
func (s *Service) desks(ctx context.Context, name, merchant string) (desks []desk, err error) {
	actor := auth.From(ctx)
	if merchant, err = whom(actor, merchant); err != nil {
		return nil, err
	}
	versions, err := s.Pools.Latest(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, version := range versions {
		d := desk{version, merchant, actor.Role != auth.Merchant}
		if d.Proposals == nil || merchant != "" && !invited(d.Proposals, merchant) {
			continue
		}
		if !d.staff && !s.open(d.Proposals) {
			var own []int64
			if err := rowsOf(s.Store.DB(ctx), d.Name).Where("merchant = ?", merchant).Limit(1).Pluck("id", &own).Error; err != nil {
				return nil, fmt.Errorf("read the proposals for pool %q: %w", d.Name, err)
			}
			if len(own) == 0 {
				continue
			}
		}
		desks = append(desks, d)
	}
	return desks, nil
}

func invited(call *snapshot.Call, merchant string) bool {
	return len(call.Merchants) == 0 || slices.ContainsFunc(call.Merchants, func(name string) bool { return tags.Key(name) == merchant })
}

func (s *Service) open(call *snapshot.Call) bool { return s.Now().Before(call.Deadline) }

// desk answers alike whether the pool is unknown, has no call, or is not for this merchant.
func (s *Service) desk(ctx context.Context, name, merchant string) (desk, error) {
	desks, err := s.desks(ctx, name, merchant)
	if err == nil && (name == "" || len(desks) == 0) {
		err = fault.NotFound("no pool %.80q is open for proposals from %s", name, cmp.Or(merchant, "you"))
	}
	if err != nil {
		return desk{}, err
	}
	return desks[0], nil
}

// ownDesk is desk for what concerns one merchant's proposals.
func (s *Service) ownDesk(ctx context.Context, name, merchant string) (desk, error) {
	d, err := s.desk(ctx, name, merchant)
	switch {
	case err != nil || !d.staff:
		return d, err
	case d.merchant == "":
		return d, fault.Invalid("say in merchant whose proposals these are")
	}
	return d, cmp.Or(auth.From(ctx).NeedTeam(d.Team), checkText("merchant", d.merchant, maxName))
}

// checkOpen is asked again within each change, which may have been long in coming.
func (s *Service) checkOpen(tx *gorm.DB, d desk) error {
	if !s.open(d.Proposals) {
		return fault.Conflict("the deadline of pool %q passed at %s", d.Name, d.Proposals.Deadline.Format(time.RFC3339))
	}
	return checkLatest(tx, d.Version)
}

func checkLatest(tx *gorm.DB, version pool.Version) error {
	var same int64
	if err := tx.Table("pools").Where("name = ? AND version = ?", version.Name, version.Version).Count(&same).Error; err != nil {
		return fmt.Errorf("read pool %q: %w", version.Name, err)
	}
	if same == 0 {
		return fault.Conflict("pool %q was edited meanwhile, and nothing was stored; send this again", version.Name)
	}
	return nil
}

// discreet keeps from a merchant the faults of a pool, which name tags and other pools.
func (d desk) discreet(err error) error {
	if !d.staff && slices.ContainsFunc([]error{fault.ErrInvalid, fault.ErrConflict, fault.ErrNotFound, fault.ErrGone}, func(kind error) bool { return errors.Is(err, kind) }) {
		return fault.Conflict("pool %q cannot check proposals until its operators have mended it; nothing was stored", d.Name)
	}
	return err
}

// Invitations lists the pools that are open to the actor, and the closed ones that it proposed for.
func (s *Service) Invitations(ctx context.Context) ([]Invitation, error) {
	desks, err := s.desks(ctx, "", "")
	invitations := make([]Invitation, len(desks))
	for i, d := range desks {
		invitations[i] = s.invitation(d)
	}
	return invitations, err
}

// Invitation returns one of Invitations.
func (s *Service) Invitation(ctx context.Context, name string) (*Invitation, error) {
	d, err := s.desk(ctx, name, "")
	if err != nil {
		return nil, err
	}
	return new(s.invitation(d)), nil
}

func (s *Service) invitation(d desk) Invitation {
	call := d.Proposals
	return Invitation{
		Pool: d.Name, Description: d.Description, Deadline: call.Deadline, Open: s.open(call),
		Fields: append([]snapshot.Field{}, call.Fields...), Conditions: append([]snapshot.Term{}, call.Conditions...),
		MaxKeys: maxKeys(call), MaxTries: maxTries(call),
	}
}

// record writes a change to the audit log, and tells the webhooks of it.
func record(ctx context.Context, tx *gorm.DB, v pool.Version, action string, kind webhook.Type, data any, words string) error {
	if err := audit.Record(tx, auth.From(ctx), action, v.Name, words); err != nil {
		return err
	}
	return webhook.Enqueue(tx, webhook.Event{Type: kind, Pool: v.Name, Team: v.Team, Text: fmt.Sprintf("assort pool %q: %s", v.Name, words), Data: data})
}
