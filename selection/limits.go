package selection

import (
	"context"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/vector"
)

// The most that one question may take of an engine.
const (
	MaxTime   = 30 * time.Second
	MaxMemory = 2 << 30 // bytes, on each ClickHouse server
)

var errTooSlow = fault.Unavailable("the query was stopped at the limit of %v; narrow the rule or ask for less, or try again when the engines are less busy", MaxTime)

var errLiveLost = fault.Unavailable("ClickHouse has lost its copy of the live values, which is being made anew; try again")

var querySettings = clickhouse.Settings{
	"max_execution_time": int(MaxTime.Seconds()),
	"max_memory_usage":   MaxMemory,
	// Millions of groups go by way of the disk rather than fail.
	"max_bytes_before_external_group_by": MaxMemory / 3,
}

// WithTimeLimit ends a context after MaxTime, with a cause that says so.
func WithTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, MaxTime, errTooSlow)
}

// Read runs a query within the limits, and calls visit for each row.
func (d DayTable) Read(ctx context.Context, sql string, visit func(block []vector.Vector, row int)) error {
	return d.readBlocks(ctx, sql, func(block []vector.Vector) {
		for row := range block[0].Rows() {
			visit(block, row)
		}
	})
}

func (d DayTable) readBlocks(ctx context.Context, sql string, visit func(block []vector.Vector)) error {
	ctx, cancel := WithTimeLimit(clickhouse.WithSettings(ctx, querySettings))
	defer cancel()
	err := d.DB.Read(ctx, sql, func(block []vector.Vector) error {
		visit(block)
		return nil
	})
	if d.Live.Lost(err) {
		return errLiveLost
	}
	return explain(err)
}

// explain puts into the user's terms the failures that are theirs to act on.
func explain(err error) error {
	const (
		unknownTable  = 60
		timeExceeded  = 159
		memoryLimited = 241
	)
	switch clickhouse.Code(err) {
	case unknownTable:
		return fault.Unavailable("ClickHouse no longer holds the table of this build; try again, and if that fails build again: %w", err)
	case timeExceeded:
		return errTooSlow
	case memoryLimited:
		// One code serves for the query's own limit and for the whole server's.
		if strings.Contains(err.Error(), "(total)") {
			return fault.Unavailable("ClickHouse is short of memory; try again later")
		}
		return fault.Invalid("the query needs more than the limit of %d GiB of memory; narrow the rule, or use fewer dimensions, distinct counts or percentiles", MaxMemory>>30)
	}
	return err
}
