package copies

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/discard"
	"github.com/assort-dev/assort/internal/headroom"
)

const (
	lookPace = 2 * time.Second
	// After each failure in a row the rest doubles, up to longestRest.
	longestRest = 2 * time.Minute
)

// Run catches up each server that falls behind, until ctx ends. One process runs it at a time.
func (s *Set) Run(ctx context.Context) {
	for pause := lookPace; s.store != nil && ctx.Err() == nil; rest(ctx, pause) {
		if err := s.CatchUp(ctx); err == nil {
			pause = lookPace
		} else if ctx.Err() == nil {
			pause = min(2*pause, longestRest)
			s.log.WarnContext(ctx, "a ClickHouse server could not be caught up; this is tried again", "error", err)
		}
	}
}

// CatchUp brings into step each server that should hold a copy, answers, and is not.
func (s *Set) CatchUp(ctx context.Context) (failure error) {
	if s.store == nil {
		return nil
	}
	s.catching.Lock()
	defer s.catching.Unlock()
	for _, found := range s.survey(ctx) {
		if !found.wanted() || found.Down != nil {
			continue
		}
		all, err := s.list(ctx)
		if err != nil {
			return err
		}
		// The token is asked for again, as the list may have been made just now.
		token, err := s.tokenOf(ctx, found.DB)
		if err != nil || slices.ContainsFunc(all, func(c Copy) bool { return c.Token == token && !c.joining }) {
			continue
		}
		lead, err := s.Lead(ctx)
		if err != nil { // whoever reads or writes hears of it
			return failure
		}
		began := time.Now()
		if err := s.admit(ctx, lead, found.Node, token); err != nil {
			failure = errors.Join(failure, fmt.Errorf("catch up %s: %w", found.Address, err))
			continue
		}
		s.log.InfoContext(ctx, "a ClickHouse server is in step", "address", found.Address, "took", time.Since(began).Round(time.Millisecond))
	}
	return failure
}

// admit holds up no write. It copies all that there is, then has writers include
// the server, and then copies what they wrote in between.
func (s *Set) admit(ctx context.Context, lead Copy, node clickhouse.Node, oldToken string) error {
	err := s.edit(ctx, lead, func(tx *gorm.DB, _ []entry) error {
		return tx.Where("token <> ? AND (address = ? OR token = ?)", lead.Token, node.Address, oldToken).Delete(&entry{}).Error
	})
	if err != nil {
		return err
	}
	if err := s.clear(ctx, node); err != nil {
		return err
	}
	c, err := s.mark(ctx, node)
	if err != nil {
		return err
	}
	ctx, end := s.Headroom.Begin(ctx, headroom.Repair, nil)
	defer end()
	return s.take(ctx, func(ctx context.Context, from, to Copy) error {
		revisions, err := s.revisions(ctx, from)
		if err == nil {
			err = s.level(ctx, from, to, All, true)
		}
		if err != nil {
			return err
		}
		err = s.edit(ctx, from, func(tx *gorm.DB, entries []entry) error {
			last := slices.MaxFunc(entries, func(a, b entry) int { return cmp.Compare(a.Place, b.Place) })
			return tx.Create(&entry{Token: to.Token, Address: to.Address, Place: last.Place + 1, Joining: true}).Error
		})
		if err != nil {
			return err
		}
		if err := errors.Join(s.level(ctx, from, to, Built, false), s.sendLatest(ctx, from, to, revisions)); err != nil {
			return err
		}
		return s.edit(ctx, from, func(tx *gorm.DB, entries []entry) error {
			admitted := tx.Model(&entry{Token: to.Token}).Update("joining", false)
			if entries[0].Token != from.Token || admitted.Error == nil && admitted.RowsAffected == 0 {
				return errors.New("it missed a write meanwhile")
			}
			return admitted.Error
		})
	}, lead, c)
}

// clear takes away a server's token, and the drafts of a copy that broke off.
func (s *Set) clear(ctx context.Context, node clickhouse.Node) error {
	if err := node.Reach(ctx); err != nil {
		return err
	}
	return errors.Join(discard.Tables(ctx, node.DB, s.marker()), s.dropDrafts(ctx, node.DB, 0))
}

func isStream(table string) bool { return kindOf(table).stream }

// revisions returns the newest revision in each table of a stream.
func (s *Set) revisions(ctx context.Context, c Copy) (map[string]uint64, error) {
	tables, err := s.inventory(ctx, c.DB, isStream)
	newest := map[string]uint64{}
	for name := range tables {
		var revision uint64
		err = errors.Join(err, c.Row(ctx, fmt.Sprintf("SELECT max(%s) FROM %s", RevisionColumn, name), &revision))
		newest[name] = revision
	}
	return newest, err
}

func (s *Set) sendLatest(ctx context.Context, from, to Copy, since map[string]uint64) error {
	has, err := s.inventory(ctx, to.DB, isStream)
	if err != nil {
		return err
	}
	wants, err := s.inventory(ctx, from.DB, isStream)
	for name, want := range wants {
		if err == nil && has[name].definition != want.definition {
			return fmt.Errorf("table %s was changed meanwhile", name)
		} else if err == nil {
			err = sendRevisions(ctx, from, to, name, since[name])
		}
	}
	return err
}
