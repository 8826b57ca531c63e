package pool

import (
	"context"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/webhook"
	"github.com/assort-dev/assort/snapshot"
)

// alone runs change on a state that is up to date, and that nothing else changes meanwhile.
func (s *Service) alone(ctx context.Context, change func(st *state) error) error {
	if err := s.takeTurn(ctx); err != nil {
		return err
	}
	defer s.endTurn()
	st, err := s.catchUp(ctx)
	if err != nil {
		return err
	}
	return change(st)
}

// Publish makes a pool's latest version the one that consumers see, and brings
// the pools that name it up to date. Where approval is needed, it asks for that.
func (s *Service) Publish(ctx context.Context, name string, request PublishRequest) (outcome *Outcome, err error) {
	err = s.alone(ctx, func(st *state) error {
		row, err := findToEdit(ctx, s.deps.Store.DB(ctx), name)
		if err != nil {
			return err
		}
		if err := checkVersion(row, request.Version); err != nil {
			return err
		}
		p, err := s.propose(ctx, st, row, DefaultSample)
		if err != nil {
			return err
		}
		if request.Token != "" && request.Token != p.preview.Token {
			return fault.Conflict("pool %q or the data has changed since that preview; preview it again", name)
		}
		if err := p.guard(); err != nil && !request.Force {
			return err
		}
		if s.limits.approval {
			outcome, err = p.askApproval(request.Force)
			return err
		}
		actor := auth.From(ctx)
		outcome, err = p.publish(actor.Name, func(tx *gorm.DB) error { return s.lapse(tx, name, actor.Name+" published the pool") })
		return err
	})
	return outcome, err
}

// publishEvent is the data of a webhook.PoolPublished or ApprovalRequested.
type publishEvent struct {
	Version int    `json:"version"`
	Count   int    `json:"count"`
	Joined  int    `json:"joined"`
	Left    int    `json:"left"`
	By      string `json:"by"`
	Request int64  `json:"request,omitempty"`
}

func (p *proposal) event(by string) publishEvent {
	return publishEvent{Version: p.row.Version, Count: p.preview.Count, Joined: p.preview.Join, Left: p.preview.Leave, By: by}
}

func (p *proposal) String() string {
	words := fmt.Sprintf("version %d: %s members, %s in and %s out", p.row.Version, count(p.preview.Count), count(p.preview.Join), count(p.preview.Leave))
	if p.guard() != nil {
		words += ", by force"
	}
	return words
}

// checkLatest catches a save, which does not wait for its turn, that came after the proposal.
func (p *proposal) checkLatest(tx *gorm.DB) error {
	row, err := findPool(p.ctx, tx, p.row.Name)
	if err == nil && row.Version != p.row.Version {
		return fault.Conflict("version %d of pool %q was saved meanwhile; look at it, and ask again", row.Version, row.Name)
	}
	return err
}

func (p *proposal) publish(by string, also func(tx *gorm.DB) error) (*Outcome, error) {
	next := p.entries[p.row.Name]
	next.By, next.At = by, p.Service.now()
	err := p.commit(func(tx *gorm.DB) error {
		if err := p.checkLatest(tx); err != nil {
			return err
		}
		if err := also(tx); err != nil {
			return err
		}
		if err := audit.Record(tx, auth.From(p.ctx), "pool.publish", p.row.Name, p.String()); err != nil {
			return err
		}
		return tell(tx, p.row, webhook.PoolPublished, p.event(by), "was published by %s, %s", by, p)
	})
	if err != nil {
		return nil, err
	}
	return &Outcome{State: Published, Preview: p.preview}, nil
}

// Unpublish takes a pool from its consumers, whose feed shows every member
// leaving. Its versions and snapshots stay. A version other than 0 must be the latest.
func (s *Service) Unpublish(ctx context.Context, name string, version int) error {
	return s.alone(ctx, func(st *state) error {
		r := s.newRound(ctx, st)
		r.apply(newStep(name, st.entries[name], nil))
		return r.commit(func(tx *gorm.DB) error {
			row, err := s.checkRemoval(ctx, tx, name, version)
			if err != nil {
				return err
			}
			if row.Standing == nil {
				return fault.Conflict("pool %q is not published", name)
			}
			if err := tellWithdrawn(tx, auth.From(ctx), row, false); err != nil {
				return err
			}
			return audit.Record(tx, auth.From(ctx), "pool.unpublish", name, count(st.entries[name].served().Len())+" members")
		})
	})
}

// Delete removes a pool with its versions, snapshots and feed. A version other
// than 0 must be the latest.
func (s *Service) Delete(ctx context.Context, name string, version int) error {
	return s.alone(ctx, func(st *state) error {
		r := s.newRound(ctx, st)
		delete(r.entries, name)
		return r.commit(func(tx *gorm.DB) error {
			row, err := s.checkRemoval(ctx, tx, name, version)
			if err != nil {
				return err
			}
			if was := st.entries[name]; was != nil {
				if err := tellWithdrawn(tx, auth.From(ctx), row, true); err != nil {
					return err
				}
				row.FeedHead++ // as if the leaving were stored
				if err := r.announce(tx, newStep(name, was, nil), row); err != nil {
					return err
				}
			}
			if err := snapshot.Delete(tx, name); err != nil {
				return err
			}
			if err := tx.Delete(row).Error; err != nil {
				return fmt.Errorf("delete pool %q: %w", name, err)
			}
			return audit.Record(tx, auth.From(ctx), "pool.delete", name, fmt.Sprintf("version %d: %s members", row.Version, count(st.entries[name].served().Len())))
		})
	})
}

// withdrawnEvent is the data of a webhook.PoolWithdrawn.
type withdrawnEvent struct {
	Deleted bool   `json:"deleted"`
	By      string `json:"by"`
}

func tellWithdrawn(tx *gorm.DB, actor auth.Actor, row *poolRow, deleted bool) error {
	return tell(tx, row, webhook.PoolWithdrawn, withdrawnEvent{deleted, actor.Name}, "was taken from its consumers by %s", actor.Name)
}

// checkVersion passes any pool for a version of 0.
func checkVersion(row *poolRow, version int) error {
	if version != 0 && version != row.Version {
		return fault.Conflict("the latest version of pool %q is %d, and not %d; look at that one, or restore yours", row.Name, row.Version, version)
	}
	return nil
}

func (s *Service) checkRemoval(ctx context.Context, tx *gorm.DB, name string, version int) (*poolRow, error) {
	row, err := findToEdit(ctx, tx, name)
	if err == nil {
		err = checkVersion(row, version)
	}
	if err != nil {
		return nil, err
	}
	// Taking a pool away empties it, which its editors could not publish by themselves.
	if s.limits.approval && row.Standing != nil {
		if err := auth.From(ctx).Need(auth.ApprovePools); err != nil {
			return nil, fmt.Errorf("pool %q is published, and changes to published pools need approval: %w", name, err)
		}
	}
	g, err := readGraph(tx)
	if users := g.users(name); len(users) > 0 {
		err = fault.Conflict("pool %q is used by: %s; take it out of their latest and published versions first", name, strings.Join(users, ", "))
	}
	return row, err
}
