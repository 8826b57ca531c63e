package pool

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/keys"
	"github.com/assort-dev/assort/tags"
)

// How many joiners, and how many leavers, an Effect names.
const (
	DefaultSample   = 20
	MaxSample       = 1_000_000
	dependantSample = 1000 // the most, since a pool may have many
)

// proposal is the publishing of a pool's latest version, worked out in full.
type proposal struct {
	*round
	row     *poolRow
	preview Preview
	chosen  *members.List   // the members, or those that it would have at its start; nil once it has ended
	moves   map[string]move // by pool; what a pool that has yet to start would then do, under ""
	failing int             // accepted proposals that no longer meet their call
}

// Preview says what publishing a pool's latest version would do, and names up
// to limit of those who would join and of those who would leave.
func (s *Service) Preview(ctx context.Context, name string, limit int) (*Preview, error) {
	if _, err := selection.CheckLimit(&limit, DefaultSample, MaxSample); err != nil {
		return nil, err
	}
	st, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	row, err := findPool(ctx, s.deps.Store.DB(ctx), name)
	if err != nil {
		return nil, err
	}
	p, err := s.propose(ctx, st, row, limit)
	if err != nil {
		return nil, err
	}
	return &p.preview, nil
}

func (s *Service) propose(ctx context.Context, st *state, row *poolRow, named int) (*proposal, error) {
	version, err := findVersion(s.deps.Store.DB(ctx), row, row.Version)
	if err != nil {
		return nil, err
	}
	return s.proposeDefinition(ctx, st, row, version.Definition, named)
}

func (s *Service) proposeDefinition(ctx context.Context, st *state, row *poolRow, d Definition, named int) (*proposal, error) {
	if st.gen == nil {
		return nil, fault.Conflict("no build has been published yet, so pool %q has no products to choose from; run `assort build`", row.Name)
	}
	db := s.deps.Store.DB(ctx)
	p := &proposal{round: s.newRound(ctx, st), row: row, moves: map[string]move{}}
	if err := p.freshen(); err != nil {
		return nil, err
	}
	next := &entry{standing: standing{Mentions: row.Mentions, Types: map[string]tags.Type{}}, record: p.newRecord(row.Name, row.Version, d)}
	if err := checkCycle(db, row.Name, row.Mentions.Pools); err != nil {
		return nil, err
	}
	if err := p.chooseDraft(next); err != nil {
		return nil, err
	}
	p.apply(newStep(row.Name, st.entries[row.Name], next))
	if err := p.refresh(func(*entry) bool { return false }); err != nil {
		return nil, err
	}
	return p, p.summarise(next, named)
}

// compileDraft refuses a definition of which any part cannot be evaluated.
func (r *round) compileDraft(d *Definition) (*plan, requirement, error) {
	p, err := r.compile(d)
	if err != nil {
		return nil, requirement{}, err
	}
	req, err := r.requirement(d)
	if err == nil && req.doubt != "" {
		err = fault.Conflict("no pool can be published until this is mended: %s", req.doubt)
	}
	return p, req, err
}

func (p *proposal) chooseDraft(next *entry) error {
	d := &next.record.Definition
	plan, req, err := p.compileDraft(d)
	if err != nil {
		return err
	}
	if carried, err := p.carryOver(next, req); err != nil || carried {
		return err
	}
	if err := p.takeOffers(next.record); err != nil {
		return err
	}
	plan.among(next.record.Offers)
	chosen, err := p.choose(plan, req.cond)
	if err != nil {
		return fmt.Errorf("choose the members of pool %q: %w", p.row.Name, err)
	}
	if next.accept(chosen, plan.uses); ended(d, p.now) {
		next.good = nil
	}
	for _, name := range next.Mentions.Tags {
		if tag := p.gen.Catalogue.Lookup(name); tag != nil {
			next.Types[name] = tag.Type
		}
	}
	return nil
}

func (p *proposal) summarise(next *entry, named int) error {
	table, err := p.deps.Reader.Keys(p.ctx, p.gen)
	if err != nil {
		return err
	}
	p.preview = Preview{Version: p.row.Version, Matched: int(next.record.Cut.Matched.GetCardinality()), Active: !next.record.Closed}
	if p.preview.Unknown, err = p.unknownKeys(p.ctx, p.gen, &next.record.Definition); err != nil {
		return err
	}
	if next.good != nil {
		p.chosen = next.good
		if !next.record.Closed {
			p.chosen = next.served()
		}
		if p.preview.Unfilled, err = p.unfilled(p.ctx, p.gen, &next.record.Definition, p.chosen); err != nil {
			return err
		}
	}
	// Members that follow live tags never stand still, so the token goes by what chooses them.
	token, moving := sha256.New(), newState(p.gen, p.require, p.entries)
	p.preview.Frozen, p.preview.Proposals = next.record.Definition.Frozen, p.offerEffect(table, next.record.Offers, named)
	fmt.Fprintln(token, p.row.Serial, p.row.Version, next.record.Offers.Hash())
	for i, s := range p.steps {
		if i > 0 && s.still() {
			continue
		}
		if !moving.follows(s.name) && !p.before.follows(s.name) {
			fmt.Fprintln(token, s.name, s.was.served().Hash(), s.now.served().Hash())
		} else if i == 0 {
			fmt.Fprintln(token, next.record.Build, p.before.versions(append([]string{s.name}, next.Mentions.Pools...)))
		}
		most := named
		if i > 0 {
			most = min(named, dependantSample)
		}
		effect := effectOf(table, s.name, s.was.served(), s.now.served(), s.move, most)
		effect.Warning = p.limits.shrinkage(effect.Before, effect.Count)
		if p.moves[s.name] = s.move; i == 0 {
			p.preview.Effect = effect
		} else {
			p.preview.Dependants = append(p.preview.Dependants, effect)
		}
	}
	if next.record.Closed && next.good != nil {
		fmt.Fprintln(token, next.good.Hash())
		p.moves[""] = between(nobody, next.good)
		p.preview.AtStart = new(effectOf(table, p.row.Name, nobody, next.good, p.moves[""], named))
	}
	p.preview.Token = fmt.Sprintf("%x", token.Sum(nil)[:16])
	return nil
}

// versions returns the published version of each pool, or 0.
func (st *state) versions(names []string) []int {
	versions := make([]int, len(names))
	for i, name := range names {
		if e := st.entries[name]; e != nil {
			versions[i] = e.record.Version
		}
	}
	return versions
}

func effectOf(table *keys.Table, pool string, before, after *members.List, m move, most int) Effect {
	return Effect{
		Pool: pool, Before: before.Len(), Count: after.Len(), Join: m.joiners.Len(), Leave: m.leavers.Len(),
		Joining: sample(table, after, m.joiners, most), Leaving: sample(table, before, m.leavers, most), Reordered: m.reordered,
	}
}

func sample(table *keys.Table, ranked *members.List, among *members.Set, most int) []string {
	found, wanted := []string{}, min(most, among.Len())
	for _, number := range ranked.Numbers() {
		if len(found) == wanted {
			break
		}
		if among.Has(number) {
			found = append(found, table.Key(number))
		}
	}
	return found
}

// guard refuses a publish that would empty or sharply shrink any published pool.
func (p *proposal) guard() error {
	for _, effect := range append([]Effect{p.preview.Effect}, p.preview.Dependants...) {
		if effect.Warning != "" {
			return fault.Conflict("pool %q %s (%s join, %s leave); look at the preview, and publish with force if that is meant",
				effect.Pool, effect.Warning, count(effect.Join), count(effect.Leave))
		}
	}
	return nil
}
