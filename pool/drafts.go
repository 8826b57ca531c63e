package pool

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

// Save makes a draft the latest version of a pool, which it creates if need be.
// A draft that changes nothing makes no version. Consumers see nothing of it
// until it is published.
func (s *Service) Save(ctx context.Context, name string, draft Draft) (*Pool, error) {
	return s.save(ctx, name, draft, "pool.save")
}

// Restore saves an earlier version's definition and description as the latest.
// The pool stays with its present team.
func (s *Service) Restore(ctx context.Context, name string, request RestoreRequest) (*Pool, error) {
	old, err := s.Version(ctx, name, request.Version)
	if err != nil {
		return nil, err
	}
	if request.Note == "" {
		request.Note = fmt.Sprint("restores version ", old.Version)
	}
	return s.save(ctx, name, Draft{Definition: old.Definition, Description: &old.Description, Note: request.Note, Base: request.Base}, "pool.restore")
}

func (s *Service) save(ctx context.Context, name string, draft Draft, action string) (*Pool, error) {
	actor := auth.From(ctx)
	if err := actor.Need(auth.EditPools); err != nil {
		return nil, err
	}
	if err := s.checkDraft(ctx, name, &draft); err != nil {
		return nil, err
	}
	var (
		row   *poolRow
		saved *versionRow
	)
	err := s.deps.Store.Write(ctx, func(tx *gorm.DB) (err error) {
		var latest *versionRow
		if row, latest, err = openForEdit(tx, actor, name, draft); err != nil {
			return err
		}
		saved = &versionRow{
			Pool: name, Version: row.Version + 1, Author: actor.Name, Person: actor.Person, SavedMs: s.now().UnixMilli(), Note: draft.Note,
			Description: row.Description, Team: row.Team, Definition: draft.Definition,
		}
		if draft.Description != nil {
			saved.Description = *draft.Description
		}
		if draft.Team != nil {
			saved.Team = strings.TrimSpace(*draft.Team)
		}
		if err := actor.NeedTeam(saved.Team); err != nil {
			return err
		}
		if latest != nil && len(differences(latest, saved)) == 0 {
			saved = latest
			return nil
		}
		if err := s.addVersion(tx, row, saved); err != nil {
			return err
		}
		return audit.Record(tx, actor, action, name, strings.TrimSuffix(fmt.Sprintf("version %d: %s", saved.Version, saved.Note), ": "))
	})
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, row, saved)
}

// checkDraft also tidies it. Before a first build there is only its syntax to check.
func (s *Service) checkDraft(ctx context.Context, name string, draft *Draft) (err error) {
	if err := checkName(name); err != nil {
		return err
	}
	if err := checkText("note", draft.Note); err != nil {
		return err
	}
	for field, text := range map[string]*string{"description": draft.Description, "team": draft.Team} {
		if text != nil {
			if err := checkText(field, *text); err != nil {
				return err
			}
		}
	}
	if draft.Definition, err = tidy(draft.Definition); err != nil {
		return err
	}
	if err := checkCycle(s.deps.Store.DB(ctx), name, mentionsOf(name, &draft.Definition).Pools); err != nil {
		return err
	}
	st, err := s.current(ctx)
	if err != nil {
		return err
	}
	if err := s.checkCall(draft.Proposals, st.gen); err != nil || st.gen == nil {
		return err
	}
	if _, err := s.newRound(ctx, st).compile(&draft.Definition); err != nil {
		return err
	}
	// What would fail in the answer must fail before anything is saved.
	_, err = s.unknownKeys(ctx, st.gen, &draft.Definition)
	return err
}

// openForEdit returns a pool and its latest version or, for a new pool, a row
// that is yet to be stored and nil.
func openForEdit(tx *gorm.DB, actor auth.Actor, name string, draft Draft) (*poolRow, *versionRow, error) {
	row, err := lookUpPool(tx, name)
	if err != nil {
		return nil, nil, err
	}
	if row == nil {
		row, err = newPool(tx, actor, name, draft)
		return row, nil, err
	}
	if err := actor.NeedTeam(row.Team); err != nil {
		return nil, nil, err
	}
	latest, err := findVersion(tx, row, row.Version)
	if err == nil && draft.Base != nil && *draft.Base != row.Version {
		err = fault.Conflict("this edit was made on version %d of pool %q, but %s has saved version %d; read that one, and make the edit again",
			*draft.Base, name, latest.Author, row.Version)
	}
	return row, latest, err
}

func newPool(tx *gorm.DB, actor auth.Actor, name string, draft Draft) (*poolRow, error) {
	var taken []string
	if err := tx.Model(&poolRow{}).Pluck("name", &taken).Error; err != nil {
		return nil, fmt.Errorf("list pools: %w", err)
	}
	row := &poolRow{Name: name, Folded: tags.Key(name), Serial: rand.Int64()}
	twin := slices.IndexFunc(taken, func(other string) bool { return tags.Key(other) == row.Folded })
	switch {
	case draft.Base != nil && *draft.Base != 0:
		return nil, fault.Conflict("this edit was made on version %d of pool %q, but there is no such pool now; leave out base to create it", *draft.Base, name)
	case twin >= 0:
		return nil, fault.Conflict("there is a pool %q, and names must differ by more than letter case", taken[twin])
	case len(taken) >= MaxPools:
		return nil, fault.Conflict("there are %s pools, which is the most; delete one first", count(MaxPools))
	case len(actor.Teams) == 1:
		row.Team = actor.Teams[0]
	case len(actor.Teams) > 1 && draft.Team == nil:
		return nil, fault.Invalid("say in team which of your teams owns the pool: %s", strings.Join(actor.Teams, ", "))
	}
	return row, nil
}

func (s *Service) addVersion(tx *gorm.DB, row *poolRow, version *versionRow) error {
	row.Version, row.Description, row.Team = version.Version, version.Description, version.Team
	row.Mentions = mentionsOf(row.Name, &version.Definition)
	// Again, since another pool may have been saved after the first check.
	if err := checkCycle(tx, row.Name, row.Mentions.Pools); err != nil {
		return err
	}
	var stored *gorm.DB
	if row.Version == 1 {
		stored = tx.Create(row)
	} else {
		stored = tx.Select("version", "description", "team", "mentions").Updates(row)
	}
	if stored.Error == nil {
		stored = tx.Create(version)
	}
	if stored.Error != nil {
		return fmt.Errorf("save pool %q: %w", row.Name, stored.Error)
	}
	return s.lapse(tx, row.Name, fmt.Sprintf("%s saved version %d", version.Author, version.Version))
}
