package live

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/tags"
)

// project returns a generation's projection, which it makes if there is none.
func (s *Service) project(ctx context.Context, gen *generation.Generation) (*projection, error) {
	if p := s.find(gen); p != nil {
		return p, nil
	}
	select {
	case s.projecting <- struct{}{}:
		defer func() { <-s.projecting }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if p := s.find(gen); p != nil {
		return p, nil
	}
	if err := s.load(ctx); err != nil {
		return nil, err
	}
	p := &projection{gen: gen.With(nil), targets: map[string]*target{}, filled: map[string]*target{}}
	for _, tag := range gen.Catalogue.Tags {
		if tag.Live {
			p.targets[tag.Name] = &target{tag: tag, name: tags.Key(tag.Name)}
		}
	}
	if len(p.targets) > 0 {
		for _, read := range []func(context.Context, *projection) error{s.readNumbers, s.readDates, s.readDerived} {
			if err := read(ctx, p); err != nil {
				return nil, fmt.Errorf("lay live values over build %d: %w", gen.Names.Build, err)
			}
		}
	}
	s.attach(p)
	return p, nil
}

// find returns a generation's projection, or nil. It takes no lock.
func (s *Service) find(gen *generation.Generation) *projection {
	for _, p := range *s.ready.Load() {
		if p.gen.Names == gen.Names {
			if !p.used.Load() {
				p.used.Store(true)
			}
			return p
		}
	}
	return nil
}

// attach brings a projection up to the state a tag at a time, so that updates wait for no more than that.
func (s *Service) attach(p *projection) {
	s.locked(func() {
		s.following = append(s.following, p)
		for id, day := range s.state.days {
			if day != 0 {
				p.countKey(uint32(id), true)
			}
		}
	})
	// The inputs of derived tags go together, for those to change in the log's order.
	var inputs []*target
	for t := range maps.Values(p.targets) {
		switch {
		case t.derived:
		case t.watchers != nil:
			inputs = append(inputs, t)
		default:
			s.locked(func() { p.fill(s.state, []*target{t}) })
		}
	}
	s.locked(func() {
		p.fill(s.state, inputs)
		p.publish(s.position.Load())
		p.used.Store(true)
		s.ready.Store(new(append(slices.Clone(*s.ready.Load()), p)))
	})
}

// dropIdle lets go of the projections that nobody has asked for since it last ran.
func (s *Service) dropIdle() {
	s.locked(func() {
		ready := slices.DeleteFunc(slices.Clone(*s.ready.Load()), func(p *projection) bool {
			if p.used.Swap(false) {
				return false
			}
			s.following = slices.DeleteFunc(s.following, func(other *projection) bool { return other == p })
			return true
		})
		s.ready.Store(&ready)
	})
}

func (s *Service) readNumbers(ctx context.Context, p *projection) error {
	query := fmt.Sprintf("SELECT %s, %s FROM %s", generation.NumberColumn, generation.KeyColumn, p.gen.Table())
	return s.deps.DB.Holding(p.gen.Need()).Read(ctx, query, func(block []vector.Vector) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		for i, number := range block[0].U32 {
			id := s.state.id(block[1].Text(i))
			if lack := int(id) + 1 - len(p.numbers); lack > 0 {
				p.numbers = append(p.numbers, make([]uint32, lack)...)
			}
			p.numbers[id], p.span = number, max(p.span, int(number)+1)
		}
		return nil
	})
}

func (s *Service) readDates(ctx context.Context, p *projection) error {
	if len(p.gen.LivePlan.Origins) == 0 {
		return nil
	}
	return copies.Of(s.deps.DB).Read(ctx, func(ctx context.Context, on copies.Copy) error { return p.readDates(ctx, on.DB) })
}

func (p *projection) readDates(ctx context.Context, db *clickhouse.DB) error {
	for origin, names := range p.gen.LivePlan.Origins {
		d := &dates{times: make([]int64, p.span), positions: make([]uint64, p.span)}
		given := make([]marks, len(names))
		for i, name := range names {
			given[i] = newMarks(p.span)
			p.targets[name].dates, p.targets[name].given = d, given[i]
		}
		query := fmt.Sprintf("SELECT number, time, position, given FROM %s WHERE origin = %d", p.gen.Names.Table(generation.DatesRole), origin)
		err := db.Read(ctx, query, func(block []vector.Vector) error {
			for row, number := range block[0].U32 {
				d.times[number], d.positions[number] = int64(block[1].U64[row]), block[2].U64[row]
				first, end := block[3].Items(row)
				for i, flag := range block[3].U8[first:end] {
					if flag != 0 {
						given[i].add(number)
					}
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
