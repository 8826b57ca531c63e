// Package chschema compares the columns of tables in ClickHouse with what they
// should be, and brings them into line: it adds, changes and drops columns, and
// makes Distributed tables anew.
//
// It gives up no values that cannot be rebuilt, unless the config names their
// column. A table that a server lacks needs its rows as well, which is the job
// of packages chpush and copies.
package chschema

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/assort-dev/assort/internal/clickhouse"
)

// Table is what one table should be.
type Table struct {
	Name    string
	Columns []string // their definitions, as in CREATE TABLE
	// Sharded says that on a cluster it is a Distributed table over local ones.
	Sharded bool
	// Rebuildable says that a build replaces it, so a column that is not wanted may go.
	Rebuildable bool
	// Sealed says that its rows were written with just these columns. One that
	// was added or converted since would give wrong answers in place of errors.
	Sealed bool
	// Past says that it is of an earlier build, so no load depends on it.
	Past bool
	// ByName says that inserts name their columns, so another does no harm.
	ByName bool
}

// Difference is one way in which a table on one server is not what it should be.
type Difference struct {
	Node, Table, Problem string
	// Manual says what a person must do, and is empty if nobody need.
	Manual string
	// Rebuildable and Past are the Table's, and Harmless says that the table can be used as it is.
	Rebuildable, Past, Harmless bool

	statements []string
}

func (d Difference) String() string {
	return fmt.Sprintf("table %s on %s %s", d.Table, d.Node, d.Problem)
}

// Err is nil for a difference that does not stand in the way of the table's use.
func (d Difference) Err() error {
	if d.Manual == "" || d.Harmless {
		return nil
	}
	return fmt.Errorf("%s; %s", d, d.Manual)
}

// Align brings one server's table into line, or says why it may not.
func Align(ctx context.Context, db *clickhouse.DB, table Table) error {
	found, err := table.walk(ctx, db, true)
	for _, d := range found {
		err = errors.Join(err, d.Err())
	}
	return err
}

// Compare changes nothing, and returns what Mend would find.
func Compare(ctx context.Context, db *clickhouse.DB, tables []Table) ([]Difference, error) {
	return everywhere(ctx, db, tables, false)
}

// Mend brings the tables into line on every server that answers, as far as it
// may. It returns what it found, mended or not, even with an error.
func Mend(ctx context.Context, db *clickhouse.DB, tables []Table) ([]Difference, error) {
	return everywhere(ctx, db, tables, true)
}

// everywhere takes a group's servers in turn, since replicas pass a change on to each other.
func everywhere(ctx context.Context, db *clickhouse.DB, tables []Table, change bool) ([]Difference, error) {
	var groups []clickhouse.Group
	for _, cluster := range db.Clusters() {
		if topology, err := cluster.Topology(ctx); err == nil { // others report an outage
			groups = append(groups, topology.Groups...)
		}
	}
	all, failures := make([][]Difference, len(groups)), make([]error, len(groups))
	var walking sync.WaitGroup
	for i, group := range groups {
		walking.Go(func() {
			for _, node := range group.Up() {
				for _, table := range tables {
					found, err := table.walk(ctx, node.DB, change)
					all[i], failures[i] = append(all[i], found...), errors.Join(failures[i], node.Wrap(err))
					if clickhouse.Lost(err) || ctx.Err() != nil { // every other table would say the same
						break
					}
				}
			}
		})
	}
	walking.Wait()
	return slices.Concat(all...), errors.Join(failures...)
}

func (t Table) walk(ctx context.Context, db *clickhouse.DB, change bool) ([]Difference, error) {
	found, err := t.compare(ctx, db)
	if err != nil {
		return nil, fmt.Errorf("examine table %s: %w", t.Name, err)
	}
	// A conversion must have ended before rows are read or written by the new type.
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"mutations_sync": 1})
	for i := range found {
		d := &found[i]
		d.Node, d.Rebuildable, d.Past = db.Address(), t.Rebuildable, t.Past
		if !change || d.Manual != "" {
			continue
		}
		for _, statement := range d.statements {
			if err := db.Exec(ctx, statement); err != nil {
				return found[:i], fmt.Errorf("%s, and mending that failed: %w", d, err)
			}
		}
	}
	return found, nil
}
