package proposals

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
)

// batchRows keeps a statement within the engines' limits on parameters.
const batchRows = 250

type row struct {
	Product, Merchant string
	ID                int64
	State             string
	Fields            string
	Failed            string
	Tries             int
	SubmittedMs       int64
	Decider           string
	DecidedMs         int64
	Reason            string
	Rivals            int // not stored
}

func rowsOf(tx *gorm.DB, pool string) *gorm.DB { return tx.Table("proposals").Where("pool = ?", pool) }

// stands reports whether the proposal is, or may yet become, a candidate.
func (r *row) stands() bool { return r.State == Pending || r.State == Accepted }

// storedValue is a field's name, type and text. With the type it can be shown
// as it was given, whatever becomes of the pool's fields.
type storedValue [3]string

func (v storedValue) value() tags.Value { return snapshot.Field{Type: tags.Type(v[1])}.Value(v[2]) }

// encode gives equal text for equal values, in whichever order the fields are.
func encode(fields []snapshot.Field, values []tags.Value) string {
	stored := make([]storedValue, 0, len(fields))
	for i, field := range fields {
		if values[i] != nil {
			stored = append(stored, storedValue{field.Name, string(field.Type), snapshot.FieldText(values[i])})
		}
	}
	slices.SortFunc(stored, func(a, b storedValue) int { return strings.Compare(a[0], b[0]) })
	text, _ := json.Marshal(stored) // it holds only text
	return string(text)
}

func (r *row) stored() (values []storedValue) {
	_ = json.Unmarshal([]byte(r.Fields), &values) // encode wrote it
	return values
}

// values returns nil if a required field is lacking, or one has changed its type.
func (r *row) values(fields []snapshot.Field) []tags.Value {
	stored, values := r.stored(), make([]tags.Value, len(fields))
	for i, field := range fields {
		at := slices.IndexFunc(stored, func(v storedValue) bool { return strings.EqualFold(v[0], field.Name) })
		switch {
		case at >= 0 && stored[at][1] == string(field.Type):
			values[i] = stored[at].value()
		case at >= 0 || field.Required:
			return nil
		}
	}
	return values
}

func candidatesOf(rows []*row, fields []snapshot.Field) []*candidate {
	candidates := make([]*candidate, len(rows))
	for i, r := range rows {
		candidates[i] = &candidate{key: r.Product, merchant: r.Merchant, values: r.values(fields)}
	}
	return candidates
}

func (r *row) public(zone *time.Location) Proposal {
	p := Proposal{
		ID: r.ID, Key: r.Product, Merchant: r.Merchant, State: r.State, Fields: map[string]any{},
		Submitted: time.UnixMilli(r.SubmittedMs).UTC(), Decider: r.Decider, Reason: r.Reason, Rivals: r.Rivals,
	}
	for _, v := range r.stored() {
		p.Fields[v[0]] = tags.JSON(v.value(), zone)
	}
	if r.Failed != "" {
		p.Failed = strings.Split(r.Failed, "\n")
	}
	if r.DecidedMs != 0 {
		p.Decided = new(time.UnixMilli(r.DecidedMs).UTC())
	}
	return p
}

// findAmong returns the rows of query whose column holds one of values.
func findAmong[T any](query *gorm.DB, column string, values []T) (all []*row, err error) {
	query = query.Session(&gorm.Session{})
	for some := range slices.Chunk(values, batchRows) {
		var rows []*row
		if err := query.Where(column+" IN ?", some).Find(&rows).Error; err != nil {
			return nil, fmt.Errorf("read proposals: %w", err)
		}
		all = append(all, rows...)
	}
	return all, nil
}

func update(tx *gorm.DB, pool string, ids []int64, values map[string]any) error {
	for some := range slices.Chunk(ids, batchRows) {
		if err := rowsOf(tx, pool).Where("id IN ?", some).Updates(values).Error; err != nil {
			return fmt.Errorf("change proposals: %w", err)
		}
	}
	return nil
}

func newestID(tx *gorm.DB, pool string) (id int64, err error) {
	err = rowsOf(tx, pool).Select("COALESCE(MAX(id), 0)").Scan(&id).Error
	return id, err
}

// store puts undecided rows in the place of their merchants' earlier ones. One
// prepared statement is several times faster here than gorm's batches.
func store(tx *gorm.DB, pool string, rows []*row) error {
	ctx := context.Background() // as for the transaction, which is never cancelled
	upsert, err := tx.Statement.ConnPool.PrepareContext(ctx, `INSERT INTO proposals
		(pool, product, merchant, id, state, fields, failed, tries, submitted_ms, decider, decided_ms, reason)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, '', 0, '')
		ON CONFLICT (pool, product, merchant) DO UPDATE SET id = excluded.id, state = excluded.state, fields = excluded.fields,
		failed = excluded.failed, tries = excluded.tries, submitted_ms = excluded.submitted_ms, decider = '', decided_ms = 0, reason = ''`)
	if err != nil {
		return fmt.Errorf("store proposals: %w", err)
	}
	defer upsert.Close()
	for _, r := range rows {
		if _, err := upsert.ExecContext(ctx, pool, r.Product, r.Merchant, r.ID, r.State, r.Fields, r.Failed, r.Tries, r.SubmittedMs); err != nil {
			return fmt.Errorf("store the proposal for %.80q: %w", r.Product, err)
		}
	}
	return nil
}
