// Package views keeps the queries that people save for the Analyse screen.
//
// It stores them as they are written. A view is checked against the data only
// when package olap is asked its query.
package views

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/tags"
)

const (
	mostEach  = 200 // views that one person owns
	mostBytes = 64 << 10
)

// Draft is what a person saves.
type Draft struct {
	Name        string         `json:"name" maxLength:"100" doc:"Differs from those of the owner's other views."`
	Description string         `json:"description,omitempty" maxLength:"2000" doc:"What it is for."`
	Shared      bool           `json:"shared,omitempty" doc:"Lets everyone read it."`
	Query       olap.Query     `json:"query" doc:"What to ask."`
	Display     map[string]any `json:"display,omitempty" doc:"How to show the answer. It is kept as it is given."`
}

// View is a saved query.
type View struct {
	ID string `json:"id" doc:"Never changes."`
	Draft
	Owner     string    `json:"owner" doc:"Who saved it first."`
	Mine      bool      `json:"mine" doc:"Whether the caller owns it."`
	Editable  bool      `json:"editable" doc:"Whether the caller may change or delete it: its owner, or an admin if it is shared."`
	UpdatedAt time.Time `json:"updated_at" doc:"When it was last saved."`
}

type viewRow struct {
	ID        string
	Person    string
	Owner     string
	NameKey   string
	Shared    bool
	Draft     Draft `gorm:"serializer:json"`
	UpdatedMs int64
}

func (viewRow) TableName() string { return "saved_views" }

func (r *viewRow) seenBy(actor auth.Actor) *View {
	mine := r.Person == actor.Person
	return &View{
		ID: r.ID, Draft: r.Draft, Owner: r.Owner, Mine: mine, Editable: mine || actor.Can(auth.Administer), UpdatedAt: time.UnixMilli(r.UpdatedMs).UTC(),
	}
}

// Store holds views. A caller sees their own and those that are shared.
type Store struct{ Meta *meta.Store }

func visible(ctx context.Context, db *gorm.DB) *gorm.DB {
	return db.Where("person = ? OR shared", auth.From(ctx).Person)
}

func find(ctx context.Context, db *gorm.DB, id string) (*viewRow, error) {
	var row viewRow
	if strings.ContainsFunc(id, func(r rune) bool { return r < '0' || r > 'z' }) {
		id = ""
	}
	found := visible(ctx, db).Where("id = ?", id).Find(&row)
	if found.Error == nil && found.RowsAffected == 0 {
		return nil, fault.NotFound("there is no such view, or its owner has not shared it")
	}
	return &row, found.Error
}

// List returns the views that the caller sees, by name.
func (s Store) List(ctx context.Context) ([]*View, error) {
	var rows []viewRow
	if err := visible(ctx, s.Meta.DB(ctx)).Order("name_key, id").Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("list the views: %w", err)
	}
	views := make([]*View, len(rows))
	for i := range rows {
		views[i] = rows[i].seenBy(auth.From(ctx))
	}
	return views, nil
}

// Get returns one view.
func (s Store) Get(ctx context.Context, id string) (*View, error) {
	row, err := find(ctx, s.Meta.DB(ctx), id)
	if err != nil {
		return nil, err
	}
	return row.seenBy(auth.From(ctx)), nil
}

// Create saves a new view, which the caller owns.
func (s Store) Create(ctx context.Context, draft Draft) (*View, error) {
	actor := auth.From(ctx)
	row := &viewRow{ID: strings.ToLower(rand.Text()[:12]), Person: actor.Person, Owner: actor.Name}
	err := s.Meta.Write(ctx, func(tx *gorm.DB) error { return save(ctx, tx, row, draft) })
	return row.seenBy(actor), err
}

// Update replaces what a view says.
func (s Store) Update(ctx context.Context, id string, draft Draft) (*View, error) {
	return s.edit(ctx, id, func(tx *gorm.DB, row *viewRow) error { return save(ctx, tx, row, draft) })
}

// Delete removes a view, and returns it as it was.
func (s Store) Delete(ctx context.Context, id string) (*View, error) {
	return s.edit(ctx, id, func(tx *gorm.DB, row *viewRow) error {
		if err := tx.Delete(row).Error; err != nil || !row.Shared {
			return err
		}
		return audit.Record(tx, auth.From(ctx), "view.delete", row.ID, row.Draft.Name)
	})
}

func (s Store) edit(ctx context.Context, id string, change func(tx *gorm.DB, row *viewRow) error) (view *View, err error) {
	err = s.Meta.Write(ctx, func(tx *gorm.DB) error {
		row, err := find(ctx, tx, id)
		if err != nil {
			return err
		}
		if !row.seenBy(auth.From(ctx)).Editable {
			return fault.Forbidden("the view belongs to %s; save a copy of your own", row.Owner)
		}
		err = change(tx, row)
		view = row.seenBy(auth.From(ctx))
		return err
	})
	return view, err
}

func save(ctx context.Context, tx *gorm.DB, row *viewRow, draft Draft) error {
	if draft.Name = strings.TrimSpace(draft.Name); draft.Name == "" || strings.ContainsRune(draft.Name, 0) {
		return fault.Invalid("a view needs a name, in plain text")
	}
	if text, err := json.Marshal(draft); err != nil || len(text) > mostBytes {
		return fault.Invalid("a view holds %d KiB at most; put a long list of keys in a pool, and name that", mostBytes>>10)
	}
	var taken []string
	if err := tx.Model(&viewRow{}).Where("person = ? AND id <> ?", row.Person, row.ID).Pluck("name_key", &taken).Error; err != nil {
		return err
	}
	if len(taken) >= mostEach {
		return fault.Conflict("you have %d views, which is the limit; delete one", mostEach)
	}
	for _, key := range taken {
		if key == tags.Key(draft.Name) {
			return fault.Conflict("%s has a view named %q already; change that one, or use another name", row.Owner, draft.Name)
		}
	}
	wasShared := row.Shared
	row.Draft, row.NameKey, row.Shared, row.UpdatedMs = draft, tags.Key(draft.Name), draft.Shared, time.Now().UnixMilli()
	if err := tx.Save(row).Error; err != nil || !wasShared && !row.Shared {
		return err
	}
	return audit.Record(tx, auth.From(ctx), "view.save", row.ID, draft.Name)
}
