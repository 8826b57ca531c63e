package espush

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/tags/searchdoc"
)

const (
	// childrenPerStep is about how many are written before a refresh, and before
	// anyone who is waiting gets a turn.
	childrenPerStep = 10_000
	// childPatience is short, since whoever follows the log tries again anyway.
	childPatience = 2 * time.Second
)

// Children keeps live values in child documents, one for each product and tag
// that has changed, and knows how far they can be trusted. It never writes to a
// product's own document.
//
// A child's version is its position in the log, so several processes may write
// the same children and none can put an older value back.
type Children struct {
	db   *clickhouse.DB
	turn chan struct{} // holds a token while someone writes

	mu       sync.Mutex
	progress map[tagOfBuild]progress
}

// tagOfBuild goes by the indices, since a build whose indices are made again has no children in them.
type tagOfBuild struct{ indices, column string }

func keyOf(gen *generation.Generation, tag *tags.Tag) tagOfBuild {
	return tagOfBuild{gen.Indices[0], tag.Storage.Column}
}

// progress is how far one tag's children have come.
type progress struct {
	// written is a position up to which each change is written, unless a later one replaced it.
	written uint64
	// complete is the last version whose every change was written, or overtaken by one that was.
	complete uint64
	// inherited is what a first look found to be right already. It is nil once the
	// children have passed a check, and until then they are not trusted.
	inherited *comparison
}

// NewChildren returns Children that know nothing yet of what the engine holds.
func NewChildren(db *clickhouse.DB) *Children {
	return &Children{db: db, turn: make(chan struct{}, 1), progress: map[tagOfBuild]progress{}}
}

func (c *Children) get(gen *generation.Generation, tag *tags.Tag) (at progress, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	at, known = c.progress[keyOf(gen, tag)]
	return at, known
}

func (c *Children) set(gen *generation.Generation, tag *tags.Tag, at progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress[keyOf(gen, tag)] = at
}

// Behind returns those of some tags whose children lack a change of gen's overlay.
func (c *Children) Behind(gen *generation.Generation, of ...*tags.Tag) []*tags.Tag {
	return slices.DeleteFunc(withChildren(gen, of), func(tag *tags.Tag) bool {
		at, _ := c.get(gen, tag)
		return at.inherited == nil && at.complete >= gen.Live.Of(tag).Version()
	})
}

func withChildren(gen *generation.Generation, of []*tags.Tag) []*tags.Tag {
	return slices.DeleteFunc(gen.Live.Changed(of...), func(tag *tags.Tag) bool { return len(gen.Indices) == 0 || !searchdoc.HasChildren(tag) })
}

// Lacking returns the changes of gen's overlay that are still to be written, by tag.
func (c *Children) Lacking(gen *generation.Generation) (lacking []generation.Changes) {
	for _, tag := range c.Behind(gen, gen.Catalogue.Tags...) {
		at, _ := c.get(gen, tag)
		// Until the last step is done, so much as one change is owed.
		changes := gen.Live.Of(tag)
		lacking = append(lacking, changes.After(min(at.written, changes.Version()-1)))
	}
	return lacking
}

// inTurn runs work while nobody else writes.
func (c *Children) inTurn(ctx context.Context, client *search.Client, work func(*Pusher) error) error {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
		return work(&Pusher{client: client, db: c.db, patience: childPatience})
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// CatchUp returns once the children of some tags have all of gen's overlay.
func (c *Children) CatchUp(ctx context.Context, client *search.Client, gen *generation.Generation, of ...*tags.Tag) error {
	for len(c.Behind(gen, of...)) > 0 {
		if err := c.Step(ctx, client, gen, of...); err != nil {
			return err
		}
	}
	return nil
}

// Step writes one batch of what some tags' children lack, the oldest first. Only
// the last change of each product is written, so the further behind the engine
// is, the more changes it skips.
func (c *Children) Step(ctx context.Context, client *search.Client, gen *generation.Generation, of ...*tags.Tag) error {
	err := c.inTurn(ctx, client, func(p *Pusher) error {
		var due []child
		behind := c.Behind(gen, of...)
		reached := make([]progress, len(behind))
		for t, tag := range behind {
			at, known := c.get(gen, tag)
			if !known {
				var err error
				if at.inherited, err = p.compare(ctx, gen, tag); err != nil {
					return err
				}
			}
			share := (childrenPerStep - len(due)) / (len(behind) - t)
			due, reached[t] = at.next(due, tag, gen.Live.Of(tag), max(share, 1))
		}
		if err := p.writeChildren(ctx, gen, due, true); err != nil {
			return err
		}
		for t, tag := range behind {
			at := reached[t]
			if at.inherited != nil && at.complete >= gen.Live.Of(tag).Version() {
				if _, err := p.mend(ctx, gen, tag, func() {}); err != nil {
					return err
				}
				at.inherited = nil
			}
			c.set(gen, tag, at)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("write live values to the search engine: %w", err)
	}
	return nil
}

// next appends about most children to due, and returns the progress once they are written.
func (at progress) next(due []child, tag *tags.Tag, all generation.Changes, most int) ([]child, progress) {
	changes, end := all.After(at.written), len(due)+most
	for _, i := range changes.Holding() {
		position := changes.Positions[i]
		if len(due) >= end && position != at.written {
			return due, at
		}
		if at.written = position; !at.inherited.vouchesFor(changes.Numbers[i], position) {
			due = append(due, child{tag, &changes, i})
		}
	}
	at.complete = max(at.complete, all.Version())
	return due, at
}

// Check compares the children with gen's overlay, by count and checksum, and
// writes again those that differ. It passes over the tags that are behind, which
// nobody believes anyway.
func (c *Children) Check(ctx context.Context, client *search.Client, gen *generation.Generation) (repaired bool, err error) {
	for _, tag := range withChildren(gen, gen.Catalogue.Tags) {
		err := c.inTurn(ctx, client, func(p *Pusher) error {
			if len(c.Behind(gen, tag)) > 0 {
				return nil
			}
			at, _ := c.get(gen, tag)
			mended, err := p.mend(ctx, gen, tag, func() {
				doubted := at
				doubted.inherited = &comparison{}
				c.set(gen, tag, doubted)
			})
			if repaired = repaired || mended; err == nil {
				c.set(gen, tag, at)
			}
			return err
		})
		if err != nil {
			return repaired, fmt.Errorf("check the live values of %q in the search engine: %w", tag.Name, err)
		}
	}
	return repaired, nil
}
