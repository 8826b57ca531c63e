// Package chschema compares tables in ClickHouse with what they should be, and
// brings them into line: it creates those that are missing, adds, changes and
// drops columns, and makes Distributed tables anew.
//
// It gives up no values that cannot be rebuilt, unless the config names their
// column. What a table should be, and its rows, are its owner's business.
package chschema

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/assort-dev/assort/internal/clickhouse"
)

// Table is what one table on one server should be.
type Table struct {
	Name        string
	Definitions []string // of columns and indices, as in CREATE TABLE
	Engine      string   // all that follows "ENGINE = "
	// Over is the local table of a Distributed one, which has no Definitions.
	// It comes earlier in the same list.
	Over string

	// Rebuildable lets any column be dropped or converted.
	Rebuildable bool
	// Sealed says that the rows need every column, so that one added to a table
	// with rows would give wrong answers.
	Sealed bool
}

// Layout says which tables a server should have.
type Layout = func(clickhouse.Node) []Table

// Difference is one way in which a table is not what it should be.
type Difference struct {
	Node, Table string
	Problem     string
	// Manual says what a person must do, and is empty where Mend does it.
	Manual string
	// Harmless differences leave the table fit for use.
	Harmless bool

	creates   bool
	statement string
}

func (d Difference) String() string {
	if d.Node == "" {
		return fmt.Sprintf("table %s %s", d.Table, d.Problem)
	}
	return fmt.Sprintf("table %s on %s %s", d.Table, d.Node, d.Problem)
}

// Ensure makes one server's tables fit for use, or says why it may not.
func Ensure(ctx context.Context, db *clickhouse.DB, tables ...Table) error {
	found, err := walk(ctx, db, tables, true, true)
	for _, d := range found {
		if d.Manual != "" && !d.Harmless {
			err = errors.Join(err, fmt.Errorf("%s; %s", d, d.Manual))
		}
	}
	return err
}

// Apply is Ensure on every server.
func Apply(ctx context.Context, db *clickhouse.DB, layout Layout) error {
	return db.EachNode(ctx, func(node clickhouse.Node) error { return Ensure(ctx, node.DB, layout(node)...) })
}

// Compare changes nothing, and returns what Mend would find.
func Compare(ctx context.Context, db *clickhouse.DB, layout Layout) ([]Difference, error) {
	return everywhere(ctx, db, layout, false)
}

// Mend is Apply for tables that should hold rows already. One that is missing
// is left so, since an empty one would give wrong answers in place of errors.
// It returns what it found, mended or not.
func Mend(ctx context.Context, db *clickhouse.DB, layout Layout) ([]Difference, error) {
	return everywhere(ctx, db, layout, true)
}

// everywhere goes on past a server that fails.
func everywhere(ctx context.Context, db *clickhouse.DB, layout Layout, change bool) (all []Difference, failure error) {
	var mu sync.Mutex
	err := db.EachNode(ctx, func(node clickhouse.Node) error {
		found, err := walk(ctx, node.DB, layout(node), change, false)
		mu.Lock()
		defer mu.Unlock()
		for _, d := range found {
			d.Node = node.Address
			all = append(all, d)
		}
		if err != nil {
			failure = errors.Join(failure, fmt.Errorf("on %s: %w", node.Address, err))
		}
		return nil
	})
	return all, errors.Join(err, failure)
}

func walk(ctx context.Context, db *clickhouse.DB, tables []Table, change, create bool) (all []Difference, err error) {
	// A conversion must have ended before rows are read or written by the new type.
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"mutations_sync": 1})
	for _, table := range tables {
		found, err := table.compare(ctx, db)
		if err != nil {
			return all, fmt.Errorf("examine table %s: %w", table.Name, err)
		}
		for _, d := range found {
			if d.Table = table.Name; d.creates && !create {
				d.Manual = "its rows must come from another copy, a build or a backup"
			}
			if change && d.Manual == "" {
				if err := db.Exec(ctx, d.statement); err != nil {
					return all, fmt.Errorf("%s, and mending that failed: %w", d, err)
				}
				if !create {
					slog.InfoContext(ctx, "mended a table", "difference", d.String())
				}
			}
			all = append(all, d)
		}
	}
	return all, nil
}
