// Package querylog notes what each query asks beside it in ClickHouse's own log,
// and reads the slowest back. A note has names, and never a value from a rule.
//
// What to make of them is the job of package advisor.
package querylog

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/sqltext"
)

// Note says what a query asks.
type Note struct {
	Source   string   `json:"source,omitempty"`   // "" for products
	Filtered []string `json:"filtered,omitempty"` // the source's columns that pick its rows by value or range
	// Rollable says that raw rows were read, though a rollup by Grouped could have answered.
	Rollable bool     `json:"rollable,omitempty"`
	Grouped  []string `json:"grouped,omitempty"` // columns, and tags as products.NAME
	Tags     []string `json:"tags,omitempty"`    // that a selection's rule tests
	Matched  []string `json:"matched,omitempty"` // those of them whose text it searches
	Sorted   []string `json:"sorted,omitempty"`
}

type comment struct {
	Note Note   `json:"assort"`
	Mark string `json:"by,omitempty"` // of a query that no user waits for
}

type noteKey struct{}

// With returns a context whose queries are logged with a note, which is made only if one is run.
func With(ctx context.Context, note func() Note) context.Context {
	return context.WithValue(ctx, noteKey{}, note)
}

// Settings returns those that log a query with its context's note, if it has one.
func Settings(ctx context.Context) clickhouse.Settings {
	note, noted := ctx.Value(noteKey{}).(func() Note)
	if !noted {
		return clickhouse.Settings{}
	}
	text, _ := json.Marshal(comment{note(), headroom.Mark(ctx)}) // it is plain data
	return clickhouse.Settings{
		"log_queries": 1, "log_comment": string(text), "log_queries_min_type": "QUERY_FINISH",
		// A rule's products can make a statement of megabytes.
		"log_queries_cut_to_length": 2000,
	}
}

// Entry is a query that has ended, well or not.
type Entry struct {
	Note
	Took     time.Duration
	RowsRead uint64
}

// Days is how far back the log is read.
const Days = 7

// Slowest returns up to so many of the noted queries on this database, the slowest first.
func Slowest(ctx context.Context, db *clickhouse.DB, limit int) ([]Entry, error) {
	const (
		unknownTable = 60
		accessDenied = 497
	)
	// An account that may not flush the log reads it a few seconds late.
	_ = db.Exec(ctx, "SYSTEM FLUSH LOGS query_log")
	var (
		entries      []Entry
		text         string
		micros, rows uint64
	)
	query := fmt.Sprintf(`SELECT log_comment, toUInt64(greatest(dateDiff('microsecond', query_start_time_microseconds, event_time_microseconds), 0)) AS took, read_rows
		FROM system.query_log WHERE event_date >= today() - %d AND type != 'QueryStart' AND is_initial_query AND current_database = %s AND startsWith(log_comment, %s)
		ORDER BY took DESC LIMIT %d`, Days, sqltext.String(db.Database()), sqltext.String(`{"assort":`), limit)
	err := db.Each(ctx, query, func() error {
		var c comment
		if json.Unmarshal([]byte(text), &c) == nil {
			entries = append(entries, Entry{c.Note, time.Duration(micros) * time.Microsecond, rows})
		}
		return nil
	}, &text, &micros, &rows)
	switch clickhouse.Code(err) {
	case unknownTable:
		return nil, fault.Conflict("ClickHouse keeps no query log; turn on query_log in its config")
	case accessDenied:
		return nil, fault.Conflict("assort's ClickHouse user may not read the query log; grant it SELECT on system.query_log")
	}
	return entries, err
}
