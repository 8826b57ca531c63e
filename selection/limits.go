package selection

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/lanes"
	"github.com/assort-dev/assort/internal/querylog"
	"github.com/assort-dev/assort/internal/vector"
)

// The most that one question may take of an engine.
const (
	MaxTime   = 30 * time.Second
	MaxMemory = 2 << 30 // bytes, on each ClickHouse server, unless the config says otherwise
)

var errTooSlow = fault.Unavailable("the query was stopped at the limit of %v; narrow the rule or ask for less, or try again when the engines are less busy", MaxTime)

func (d DayTable) memory() int64 { return cmp.Or(d.DB.QueryMemory, MaxMemory) }

func (d DayTable) settings(ctx context.Context) clickhouse.Settings {
	settings := querylog.Settings(ctx)
	settings["max_execution_time"], settings["max_memory_usage"] = int(MaxTime.Seconds()), d.memory()
	// Millions of groups go by way of the disk rather than fail.
	settings["max_bytes_before_external_group_by"] = d.memory() / 3
	if lanes.Of(ctx) == lanes.Heavy {
		settings["os_threads_nice_value_query"] = 10 // where the server is allowed to
	}
	return settings
}

// WithTimeLimit begins the answering of a request. The context ends after
// MaxTime, with a cause that says so, and its queries go in the light lane.
func WithTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(lanes.With(ctx, lanes.Light), MaxTime, errTooSlow)
}

// Read runs a query within the limits, and calls visit for each row. gen is the
// generation whose table it reads, or nil if it reads none.
func (d DayTable) Read(ctx context.Context, gen *generation.Generation, sql string, visit func(block []vector.Vector, row int)) error {
	return d.readBlocks(ctx, gen, sql, func(block []vector.Vector) {
		for row := range block[0].Rows() {
			visit(block, row)
		}
	})
}

func (d DayTable) readBlocks(ctx context.Context, gen *generation.Generation, sql string, visit func(block []vector.Vector)) error {
	ctx, cancel := context.WithTimeoutCause(clickhouse.WithSettings(ctx, d.settings(ctx)), MaxTime, errTooSlow)
	defer cancel()
	leave, err := d.DB.Lanes.Enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	pass := func(block []vector.Vector) error {
		visit(block)
		return nil
	}
	if gen == nil {
		return d.explain(d.DB.Read(ctx, sql, pass))
	}
	return d.explain(d.Live.Read(ctx, d.DB, gen, sql, pass))
}

// explain puts into the user's terms the failures that are theirs to act on.
func (d DayTable) explain(err error) error {
	const (
		timeExceeded  = 159
		memoryLimited = 241
	)
	switch clickhouse.Code(err) {
	case clickhouse.UnknownTable:
		return fault.Unavailable("ClickHouse no longer holds the table of this build; try again, and if that fails build again: %w", err)
	case timeExceeded:
		return errTooSlow
	case memoryLimited:
		// One code serves for the query's own limit and for the whole server's.
		if strings.Contains(err.Error(), "(total)") {
			return fault.Unavailable("ClickHouse is short of memory; try again later")
		}
		return fault.Invalid("the query needs more than the limit of %s of memory (queries.memory); narrow the rule or the days, or use fewer dimensions, distinct counts or percentiles",
			strings.Replace(humanize.IBytes(uint64(d.memory())), ".0 ", " ", 1))
	}
	return err
}
