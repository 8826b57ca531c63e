package chpush

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/discard"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/sqltext"
)

// draftSuffix starts the end of the name under which a copy is filled. A read
// passes over a server that lacks the local table, so only a checked copy gets that name.
const draftSuffix = clickhouse.ShardSuffix + "_filling"

// restampSQL is stampSQL for any day table.
const restampSQL = "cityHash64(* EXCEPT " + generation.StampColumn + ")"

// summary stands for a set of rows. A stamp covers its row's number and every value.
type summary struct {
	Rows    uint64 `json:"rows"`
	Stamps  uint64 `json:"stamps"`
	altered uint64
}

func sumUp(ctx context.Context, node clickhouse.Node, from, stamp string) (s summary, err error) {
	query := fmt.Sprintf("SELECT count(), sum(%s), countIf(%[1]s != %s) FROM %s", generation.StampColumn, stamp, from)
	if err := node.Row(clickhouse.WithSettings(ctx, checkSettings), query, &s.Rows, &s.Stamps, &s.altered); err != nil {
		return s, fmt.Errorf("sum up the rows: %w", err)
	}
	return s, nil
}

// seal says what a complete copy holds. It is the copy's own comment, and not
// part of the generation, which may be restored onto other shards.
type seal struct {
	summary
	At int64 `json:"at"` // in Unix microseconds; the newest of a group's holds
}

func newSeal(s summary) seal { return seal{s, time.Now().UnixMicro()} }

func (s seal) put(ctx context.Context, node clickhouse.Node, table string) error {
	text, _ := json.Marshal(s) // numbers always encode
	return node.Exec(ctx, "ALTER TABLE "+table+" MODIFY COMMENT "+sqltext.String(string(text)))
}

// Seal takes the table that Create made for complete, and checks that the copies of each shard are alike.
func Seal(ctx context.Context, db *clickhouse.DB, gen *generation.Generation) error {
	topology, err := db.Topology(ctx)
	if err != nil {
		return err
	}
	writers, err := topology.Writers()
	if err == nil {
		_, err = sealFrom(ctx, db, gen, writers)
	}
	return err
}

// sealFrom takes the writers' copies for right, and makes the others like them.
func sealFrom(ctx context.Context, db *clickhouse.DB, gen *generation.Generation, writers []clickhouse.Node) ([]string, error) {
	if db.Cluster() == "" {
		return nil, nil
	}
	topology, err := db.Topology(ctx)
	if err != nil {
		return nil, err
	}
	if len(topology.Groups) < len(writers) {
		return nil, fmt.Errorf("table %s was loaded on %d shards, and the cluster now has %d", gen.Table(), len(writers), len(topology.Groups))
	}
	table, warnings := Table(gen), make([][]string, len(writers))
	err = inTurns(ctx, writers, func(ctx context.Context, node clickhouse.Node) error {
		if err := catchUp(ctx, node, db.Local(table.Name)); err != nil {
			return err
		}
		held, err := sumUp(ctx, node, db.Local(table.Name), generation.StampColumn)
		want := newSeal(held)
		if err == nil {
			err = want.put(ctx, node, db.Local(table.Name))
		}
		if err == nil {
			warnings[node.Shard-1], err = copyAround(ctx, topology.Groups[node.Shard-1], node, table, want)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("copy table %s: %w", table.Name, err)
	}
	return slices.Concat(warnings...), nil
}

// copyAround gives the group's other servers what one has. A copy that cannot be had costs only a warning.
func copyAround(ctx context.Context, group clickhouse.Group, from clickhouse.Node, table clickhouse.Table, want seal) (warnings []string, err error) {
	for _, node := range group.Nodes {
		if node.Address == from.Address {
			continue
		}
		damaged, err := false, node.Down
		if err == nil {
			damaged, err = keepCopy(ctx, node, table, want, fillFrom(ctx, from, node, table.Name))
		}
		switch {
		case ctx.Err() != nil || errors.Is(err, errStillRead):
			return nil, cmp.Or(context.Cause(ctx), node.Wrap(err))
		case err != nil:
			warnings = append(warnings, fmt.Sprintf("ClickHouse at %s has no copy of shard %d, and is not read until it has been given one: %v", node.Address, node.Shard, err))
		case damaged:
			warnings = append(warnings, fmt.Sprintf("ClickHouse at %s had a damaged copy of shard %d, which was made again", node.Address, node.Shard))
		}
	}
	return warnings, nil
}

// fillFrom returns how a server gets the rows of another of its group.
func fillFrom(ctx context.Context, from, to clickhouse.Node, table string) func(draft string) error {
	return func(draft string) error {
		if to.Replicated {
			return catchUp(ctx, to, draft)
		}
		return to.Exec(withInsertSettings(ctx, to), "INSERT INTO "+draft+" SELECT * FROM "+to.Remote([]clickhouse.Node{from}, to.Local(table), ""))
	}
}

// catchUp waits until a replicated table has fetched what the others of its group have.
func catchUp(ctx context.Context, node clickhouse.Node, table string) error {
	if !node.Replicated {
		return nil
	}
	return node.SyncReplica(ctx, table, clickhouse.Everything, time.Hour)
}

var errStillRead = errors.New("its copy is damaged, and could not be taken out of use")

// keepCopy leaves a server with a sealed copy, which fill makes unless a sound one is there.
func keepCopy(ctx context.Context, node clickhouse.Node, table clickhouse.Table, want seal, fill func(draft string) error) (damaged bool, err error) {
	local, exists := node.Local(table.Name), false
	if err := node.Row(ctx, "EXISTS TABLE "+local, &exists); err != nil {
		return false, err
	}
	if exists {
		err := catchUp(ctx, node, local)
		var got summary
		if err == nil {
			got, err = sumUp(ctx, node, local, restampSQL)
		}
		switch {
		case passing(err) || ctx.Err() != nil: // an outage says nothing of the table, which requests may be reading
			return false, err
		case err == nil && got == want.summary:
			return false, want.put(ctx, node, local)
		}
		if err := withdraw(ctx, node, table.Name); err != nil {
			return true, fmt.Errorf("%w: %w", errStillRead, err)
		}
	}
	return exists, place(ctx, node, table, want, fill)
}

func draftName(table string) string {
	return table + draftSuffix + strconv.FormatInt(time.Now().UnixNano(), 36)
}

// withdraw takes a server's copy out of use.
func withdraw(ctx context.Context, node clickhouse.Node, table string) error {
	return node.Exec(ctx, "RENAME TABLE "+node.Local(table)+" TO "+draftName(table))
}

// place has a draft filled, checks every row of it, and only then gives it the local table's name.
func place(ctx context.Context, node clickhouse.Node, table clickhouse.Table, want seal, fill func(draft string) error) (err error) {
	if err := cmp.Or(headroom.Wait(ctx, node.Address), dropDrafts(ctx, node, table.Name)); err != nil {
		return err
	}
	draft := draftName(table.Name)
	if err := node.CreateReplica(ctx, table.Name, node.LocalSQL(table, draft)); err != nil {
		return err
	}
	defer func() {
		if err != nil && ctx.Err() == nil {
			_ = discard.Now(ctx, node.DB, draft) // or else the next attempt does
		}
	}()
	if err := fill(draft); err != nil {
		return err
	}
	got, err := sumUp(ctx, node, draft, restampSQL)
	if err != nil {
		return err
	}
	if got != want.summary {
		return fmt.Errorf("a copy of table %s differs from its source: it has %d rows for %d, and %d no longer match their stamps", table.Name, got.Rows, want.Rows, got.altered)
	}
	if err := want.put(ctx, node, draft); err != nil {
		return err
	}
	return node.Exec(ctx, "RENAME TABLE "+draft+" TO "+node.Local(table.Name))
}

func dropDrafts(ctx context.Context, node clickhouse.Node, table string) error {
	var drafts []string
	err := node.Row(ctx, "SELECT groupArray(name) FROM system.tables WHERE database = currentDatabase() AND startsWith(name, '"+table+draftSuffix+"')", &drafts)
	if err != nil {
		return err
	}
	return discard.Now(ctx, node.DB, drafts...) // the next needs their room, and their place in Keeper
}
