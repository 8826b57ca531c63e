package columns

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
)

const (
	// All counts of use are halved after this many uses for each entry.
	usesPerAge = 64
	// To push others out, a column needs twice their uses and this many more,
	// which chance alone seldom gives it.
	evictionMargin = 8
)

// part names one thing that the cache can hold: a tag's column or, with
// search, its folded text and the index over that.
type part struct {
	tag    *tags.Tag
	search bool
}

// cacheable leaves out only lists that have too many different items to be coded.
func (p part) cacheable() bool { return p.tag.Storage.Coded() || p.tag.Type != tags.List || p.tag.Live }

func (p part) isLayout() bool { return p.tag.Storage.Column == generation.KeyColumn && !p.search }

// column is a *sliced.Column, *list, *texts.Column, *texts.Index, *layout or
// *liveColumn, which a view holds as a *pinned.
type column interface{ Bytes() int64 }

// entry is a part's place on a shelf.
type entry struct {
	part
	column column // nil unless held
	bytes  int64  // of the column, when it was last weighed
	uses   int
	eager  bool // worth holding before anyone has used it

	extent extent
	peak   int64 // what a fill takes at most or, until the extent is known, at least

	failures int
	retry    time.Time
}

// shelf is what the cache holds of one generation, and decides what it should.
// The cache's lock guards it.
type shelf struct {
	warmed func() // ends the throttling of fills

	gen     *generation.Generation
	ctx     context.Context // ends when the shelf is abandoned
	cancel  context.CancelFunc
	keys    *entry // the layout, which all others need
	byPart  map[part]*entry
	entries []*entry // in the order of warming, among those used as often
	pools   *poolSets

	bytes    int64
	held     int
	uses     int  // since they were last halved
	failures int  // of fills, in a row
	warm     bool // the first fills are over
	crowded  bool // something has been evicted
}

// newShelf takes over the counts of use from an earlier shelf, if there is one.
func newShelf(gen *generation.Generation, earlier *shelf, limit int64) *shelf {
	s := &shelf{gen: gen, pools: newPoolSets(int(gen.Products), limit), byPart: map[part]*entry{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	catalogue := gen.Catalogue
	for _, tag := range catalogue.Tags {
		parts := []part{{tag: tag}}
		if tag.Storage.Form == tags.Text && !tag.Live {
			parts = append(parts, part{tag: tag, search: true})
		}
		for _, p := range parts {
			if !p.cacheable() {
				continue
			}
			e := &entry{part: p, eager: !p.search || tag.Name == catalogue.Title, uses: earlier.usesOf(p)}
			e.peak = p.peakBytes(int(gen.Products), extent{})
			if s.byPart[p] = e; p.isLayout() {
				s.keys = e
			} else {
				s.entries = append(s.entries, e)
			}
		}
	}
	// Nearly every page shows the title and the category. Of the rest, more small columns fit.
	rank := func(e *entry) int64 {
		if e.tag.Name == catalogue.Title || slices.Contains(catalogue.Category, e.tag.Name) {
			return 0
		}
		return e.peak
	}
	slices.SortStableFunc(s.entries, func(a, b *entry) int { return cmp.Compare(rank(a), rank(b)) })
	return s
}

func (s *shelf) holds(gen *generation.Generation) bool {
	return s != nil && s.gen.Catalogue == gen.Catalogue && s.gen.Names == gen.Names
}

func (s *shelf) abandon() {
	if s != nil {
		s.cancel()
	}
}

// usesOf finds a part of another generation by its tag's name.
func (s *shelf) usesOf(p part) int {
	if s != nil {
		if e := s.byPart[part{s.gen.Catalogue.Lookup(p.tag.Name), p.search}]; e != nil {
			return e.uses
		}
	}
	return 0
}

func (s *shelf) layout() *layout {
	held, _ := s.keys.column.(*layout)
	return held
}

// use counts a use of a part, and returns it if it is held.
func (s *shelf) use(p part) column {
	e := s.byPart[p]
	if e == nil {
		return nil
	}
	if s.uses++; s.uses > usesPerAge*len(s.entries) {
		s.uses = 0
		for _, e := range s.entries {
			e.uses = (e.uses + 1) / 2
		}
	}
	e.uses++
	return e.column
}

// next returns the entry to fill, or nil, and those that must make room for it.
func (s *shelf) next(limit int64, now time.Time) (wanted *entry, victims []*entry) {
	if s.keys.column == nil {
		// Keys that leave little room for columns would answer nothing.
		if s.keys.peak > limit/2 || now.Before(s.keys.retry) {
			return nil, nil
		}
		return s.keys, nil
	}
	var held, absent []*entry
	for _, e := range s.entries {
		if e.column != nil {
			held = append(held, e)
		} else if (e.eager || e.uses > 0) && !now.Before(e.retry) {
			absent = append(absent, e)
		}
	}
	mostUsedFirst := func(a, b *entry) int { return b.uses - a.uses }
	slices.SortStableFunc(absent, mostUsedFirst)
	slices.SortStableFunc(held, mostUsedFirst)
	for _, e := range absent {
		free, kept := limit-s.pools.room()-s.bytes, len(held)
		for free < e.peak && kept > 0 && e.uses >= 2*held[kept-1].uses+evictionMargin {
			kept--
			free += held[kept].bytes
		}
		if free >= e.peak {
			return e, held[kept:]
		}
	}
	return nil, nil
}

func (s *shelf) put(e *entry, filled column) {
	e.column, e.failures, s.failures = filled, 0, 0
	s.held++
	s.weigh(e)
}

// weigh counts a column at its present size, which changes if it is live.
func (s *shelf) weigh(e *entry) {
	size := e.column.Bytes()
	s.bytes, e.bytes = s.bytes+size-e.bytes, size
}

// shrink evicts the least used columns until live ones that have grown fit.
func (s *shelf) shrink(limit int64) (evicted uint64) {
	for ; s.bytes+s.pools.room() > limit && s.held > 1; evicted++ {
		var victim *entry
		for _, e := range s.entries {
			if e.column != nil && (victim == nil || e.uses <= victim.uses) {
				victim = e
			}
		}
		s.evict(victim)
	}
	return evicted
}

func (s *shelf) evict(e *entry) {
	s.remove(e)
	s.crowded = true
}

func (s *shelf) remove(e *entry) {
	s.bytes, s.held = s.bytes-e.bytes, s.held-1
	e.column, e.bytes = nil, 0
}
