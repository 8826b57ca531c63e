package pool

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection/keys"
	"github.com/assort-dev/assort/snapshot"
)

// Proposals is where the candidates of a pool with a call come from.
type Proposals interface {
	// Check returns a fault.ErrInvalid if a call is at fault. Before a first build gen is nil.
	Check(call *snapshot.Call, gen *generation.Generation) error
	// Accepted returns the accepted proposals that meet the call on gen, and how many others no longer do.
	Accepted(ctx context.Context, pool string, call *snapshot.Call, gen *generation.Generation) (offers *snapshot.Offers, lapsed int, err error)
}

// OfferEffect is what a publish does to the proposals that a pool chooses from.
type OfferEffect struct {
	Count   int           `json:"count" doc:"The accepted proposals that become the pool's candidates."`
	Failing int           `json:"failing" doc:"Accepted proposals that are left out, as they no longer meet the fields and conditions."`
	Changed int           `json:"changed" doc:"Candidates that are new, or whose merchant or fields differ from what is published."`
	Changes []OfferChange `json:"changes" nullable:"false" doc:"The first of those, the ones with a published value before the new ones."`
	Digest  string        `json:"digest" doc:"Stands for every candidate with its fields. A request to publish lapses if it changes."`
}

// OfferChange is a candidate before and after a publish.
type OfferChange struct {
	Key  string             `json:"key" doc:"The product."`
	From *snapshot.Proposed `json:"from,omitempty" doc:"Absent for a new candidate."`
	To   *snapshot.Proposed `json:"to" doc:"What is to be published."`
}

func (e *OfferEffect) digest() string {
	if e == nil {
		return ""
	}
	return e.Digest
}

// among narrows a plan to the products that have an offer, unless offers is nil.
func (p *plan) among(offers *snapshot.Offers) {
	if offers != nil {
		p.rule = rule.All(p.rule, rule.InSet(offers.Set()))
	}
}

func (s *Service) checkCall(call *snapshot.Call, gen *generation.Generation) error {
	if call == nil {
		return nil
	}
	if err := s.deps.Proposals.Check(call, gen); err != nil {
		return fmt.Errorf("proposals: %w", err)
	}
	return nil
}

// takeOffers gives a record the proposals that are accepted now.
func (p *proposal) takeOffers(record *snapshot.Record) (err error) {
	call := record.Definition.Proposals
	if err := p.checkCall(call, p.gen); err != nil || call == nil {
		return err
	}
	record.Offers, p.failing, err = p.deps.Proposals.Accepted(p.ctx, record.Pool, call, p.gen)
	return err
}

// offerEffect returns nil for a pool with no call.
func (p *proposal) offerEffect(table *keys.Table, after *snapshot.Offers, named int) *OfferEffect {
	if after == nil {
		return nil
	}
	var before *snapshot.Offers
	if old := p.before.entries[p.row.Name]; old != nil {
		before = old.record.Offers
	}
	var altered, added []uint32
	for number := range after.Set().Bitmap().Iterate {
		now, _ := after.Of(number)
		if was, found := before.Of(number); !found {
			added = append(added, number)
		} else if was.Merchant != now.Merchant || !slices.Equal(was.Texts, now.Texts) {
			altered = append(altered, number)
		}
	}
	changed, zone := slices.Concat(altered, added), p.gen.Zone.Location
	effect := &OfferEffect{Count: after.Set().Len(), Failing: p.failing, Changed: len(changed), Changes: []OfferChange{}, Digest: after.Hash()}
	for _, number := range changed[:min(named, len(changed))] {
		effect.Changes = append(effect.Changes, OfferChange{table.Key(number), before.Proposed(number, zone), after.Proposed(number, zone)})
	}
	return effect
}

// withOffers adds to items, which it makes if there are none, what was proposed with each.
func withOffers(items []Item, offers *snapshot.Offers, numbers []uint32, keys []string, zone *time.Location) []Item {
	if items == nil {
		items = make([]Item, len(numbers))
		for i, key := range keys {
			items[i] = Item{Key: key, Tags: map[string]any{}}
		}
	}
	for i, number := range numbers {
		if proposed := offers.Proposed(number, zone); proposed != nil {
			items[i].Merchant, items[i].Fields = proposed.Merchant, proposed.Fields
		}
	}
	return items
}

// Gate is what a product must pass to be a candidate of a pool.
type Gate struct {
	Gen           *generation.Generation
	Rule, Require rule.Cond
}

// GateOf compiles a definition's rule and both requires on the served generation.
// It asks nothing of the actor, and its errors may name tags and pools.
func (s *Service) GateOf(ctx context.Context, d *Definition) (Gate, error) {
	if _, err := s.deps.Store.Current(ctx); err != nil {
		return Gate{}, err
	}
	st, err := s.current(ctx)
	if err != nil {
		return Gate{}, err
	}
	r := s.newRound(ctx, st)
	if r.gen, err = s.newest(ctx, r.gen); err != nil {
		return Gate{}, err
	}
	p, req, err := r.compileDraft(d)
	if err != nil {
		return Gate{}, err
	}
	return Gate{Gen: r.gen, Rule: p.rule, Require: req.cond}, nil
}

// Latest returns the latest version of a pool or, for "", of every pool that has a
// call. It asks nothing of the actor, and returns none for an unknown name.
func (s *Service) Latest(ctx context.Context, name string) ([]Version, error) {
	query := s.deps.Store.DB(ctx).Joins("JOIN pools ON pools.name = pool_versions.pool AND pools.version = pool_versions.version")
	if name != "" {
		query = query.Where("pools.name = ?", name)
	} else {
		query = query.Where("pool_versions.definition LIKE ?", `%"proposals":{"deadline"%`)
	}
	var rows []*versionRow
	if err := query.Order("pools.name").Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("read the latest versions of pools: %w", err)
	}
	versions := make([]Version, len(rows))
	for i, row := range rows {
		versions[i] = row.public()
	}
	return versions, nil
}
