package meta

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/migrations"
)

// A batch of rows stays well under the limits that both databases have on parameters.
const (
	batchRows  = 200
	batchBytes = 4 << 20
)

// Rows is some rows of one table, in a form that either database takes.
type Rows struct {
	Table   string
	Columns []string
	Values  [][]any // each nil, or a bool, int64, float64, string or []byte
}

// Moment is the store as one transaction of Read sees it.
type Moment struct {
	Generations  []*generation.Generation // each that has a table, be it an archive
	Ended        []int64                  // the builds that are not running
	LivePosition int64

	tx *gorm.DB
}

// Pin keeps every sweep that begins from now on from dropping anything, until release is called.
func (s *Store) Pin() (release func()) {
	s.pins.Add(1)
	return func() { s.pins.Add(-1) }
}

// MomentOf fixes the moment of a transaction of Read.
func MomentOf(tx *gorm.DB) (*Moment, error) {
	m := &Moment{tx: tx}
	var definitions []string
	err := cmp.Or(
		tx.Raw("SELECT definition FROM generations UNION ALL SELECT definition FROM archives").Scan(&definitions).Error,
		tx.Model(&buildRow{}).Where("state <> ?", Running).Pluck("id", &m.Ended).Error,
		tx.Table("live_head").Pluck("position", &m.LivePosition).Error,
	)
	for _, definition := range definitions {
		gen := &generation.Generation{}
		m.Generations, err = append(m.Generations, gen), cmp.Or(err, json.Unmarshal([]byte(definition), gen))
	}
	return m, err
}

// Dump passes on every row, each after those that it refers to.
func (m *Moment) Dump(visit func(*Rows) error) error {
	for _, table := range migrations.Tables() {
		if err := m.dumpTable(table, visit); err != nil {
			return fmt.Errorf("copy the metadata of %s: %w", table, err)
		}
	}
	return nil
}

func (m *Moment) dumpTable(table string, visit func(*Rows) error) error {
	rows, err := m.tx.Table(table).Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	batch, size, targets := &Rows{Table: table}, 0, make([]any, len(columns))
	for _, column := range columns {
		batch.Columns = append(batch.Columns, column.Name())
	}
	for rows.Next() {
		row := make([]any, len(columns))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, value := range row {
			switch value := value.(type) {
			case int64:
				if columns[i].DatabaseTypeName() == "BOOLEAN" { // SQLite has none
					row[i] = value != 0
				}
			case string:
				size += len(value)
			case []byte:
				size += len(value)
			}
		}
		if batch.Values = append(batch.Values, row); len(batch.Values) == batchRows || size > batchBytes {
			if err := visit(batch); err != nil {
				return err
			}
			batch.Values, size = nil, 0
		}
	}
	if err := rows.Err(); err != nil || len(batch.Values) == 0 {
		return err
	}
	return visit(batch)
}

// seeded are the tables that have a row in a new store.
var seeded = []string{"instances", "live_head"}

// Unused reports whether the store holds nothing but what it was made with.
func (s *Store) Unused(ctx context.Context) (bool, error) { return unused(s.DB(ctx)) }

func unused(tx *gorm.DB) (bool, error) {
	for _, table := range migrations.Tables() {
		var found []int
		if err := tx.Raw("SELECT 1 FROM " + table + " LIMIT 1").Scan(&found).Error; err != nil || len(found) > 0 && !slices.Contains(seeded, table) {
			return false, err
		}
	}
	return true, nil
}

// Load fills an unused store with a dump, in one transaction, and takes on its
// name. The generations come without their search indices.
func (s *Store) Load(ctx context.Context, dump iter.Seq2[*Rows, error]) error {
	return s.change(ctx, func(tx *gorm.DB) error {
		if empty, err := unused(tx); err != nil || !empty {
			return cmp.Or(err, fault.Conflict("the metadata store holds data"))
		}
		for _, table := range seeded {
			if err := tx.Exec("DELETE FROM " + table).Error; err != nil {
				return err
			}
		}
		for rows, err := range dump {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if err := insertRows(tx, rows); err != nil {
				return fmt.Errorf("restore the metadata of %s: %w", rows.Table, err)
			}
		}
		own := map[string]any{"history": rand.Text(), "owner": s.self.Owner}
		return cmp.Or(tx.Model(&instanceRow{ID: 1}).Updates(own).Error, tx.Take(&s.self).Error, forgetIndices(tx))
	})
}

var columnList = regexp.MustCompile(`^\w+(,\w+)*$`)

func insertRows(tx *gorm.DB, rows *Rows) error {
	columns := strings.Join(rows.Columns, ",")
	if !slices.Contains(migrations.Tables(), rows.Table) || !columnList.MatchString(columns) {
		return fault.Invalid("this version of assort has no such table")
	}
	var (
		values []any
		tuples []string
	)
	for _, row := range rows.Values {
		marks := make([]string, len(row))
		for i, value := range row {
			if data, ok := value.([]byte); ok && data == nil {
				value = []byte{} // which is not NULL
			}
			values = append(values, value)
			marks[i] = fmt.Sprint("$", len(values))
		}
		tuples = append(tuples, "("+strings.Join(marks, ",")+")")
	}
	// gorm would take bytes that follow a bracket for a list.
	_, err := tx.Statement.ConnPool.ExecContext(tx.Statement.Context,
		fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", rows.Table, columns, strings.Join(tuples, ",")), values...)
	return err
}

func forgetIndices(tx *gorm.DB) error {
	rows, err := listGenerations(tx)
	if err != nil {
		return err
	}
	for _, row := range rows {
		gen, err := readGeneration(tx, row.BuildID)
		if err != nil {
			return err
		}
		gen.Indices = nil
		definition, err := json.Marshal(gen)
		if err != nil {
			return err
		}
		if err := tx.Model(&row).Update("definition", string(definition)).Error; err != nil {
			return err
		}
	}
	return nil
}
