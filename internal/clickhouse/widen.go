package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
)

// StandIn is the comment of the empty local table of a group that came after the rows were shared out.
const StandIn = "empty"

// Distribute makes the Distributed table on every server that is up, once the first so many groups have its local one.
// One with a full disk is left to Widen, unless it is a writer.
func (t *Topology) Distribute(ctx context.Context, table Table, groups int) error {
	for _, group := range t.Groups {
		for _, node := range group.Up() {
			if node.Cluster() == "" {
				continue
			}
			err := node.distribute(ctx, node.DistributedSQL(table, groups), groups)
			if err != nil && (!errors.Is(err, fault.ErrNoRoom) || node.Address == t.writerOf(group).Address) {
				return node.Wrap(err)
			}
		}
	}
	return nil
}

// distribute leaves out a server whose own settings lack some of the groups, since it would read only part of the table.
func (n Node) distribute(ctx context.Context, statement string, groups int) error {
	var known uint32
	err := n.Row(ctx, "SELECT max(shard_num) FROM system.clusters WHERE cluster = "+sqltext.String(n.Cluster()), &known)
	if err != nil || int(known) < groups {
		return err
	}
	return n.Exec(ctx, statement)
}

// Widen lets every server that is up read every Distributed table. It makes the
// table where a server is new or has lost it, and gives a new group an empty local one.
//
// A group counts as new only if all those that were given rows are seen to have
// their tables, so one that has lost its rows goes on failing reads.
func (db *DB) Widen(ctx context.Context) error {
	if db.config.Cluster == "" {
		return nil
	}
	topology, err := db.Topology(ctx)
	if err != nil {
		return err
	}
	var failures []error
	tables := map[string]*spreadTable{}
	nodes := slices.DeleteFunc(topology.Nodes(), func(node Node) bool { return node.Down != nil })
	nodes = slices.DeleteFunc(nodes, func(node Node) bool {
		err := node.listSpread(ctx, tables)
		failures = append(failures, node.Wrap(err))
		return err != nil
	})
	for name, table := range tables {
		if table.groups == 0 || len(table.holders) < table.groups {
			continue
		}
		for _, node := range nodes {
			var err error
			if !table.found[node.Address+name] {
				err = table.copyTo(ctx, node, name)
			}
			if local := db.Local(name); err == nil && !table.holders[node.Shard] && !table.found[node.Address+local] {
				err = node.Exec(ctx, fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s AS %s ENGINE = MergeTree ORDER BY tuple() COMMENT '%s'", local, name, StandIn))
			}
			failures = append(failures, node.Wrap(err))
		}
	}
	return errors.Join(failures...)
}

// spreadTable is what the servers have of one Distributed table.
type spreadTable struct {
	reader  Node            // a server that has it
	groups  int             // that were given rows
	holders map[uint32]bool // the groups that have them
	found   map[string]bool // by a server's address and the name, Distributed or local
}

func (n Node) listSpread(ctx context.Context, tables map[string]*spreadTable) error {
	var name, comment string
	query := "SELECT name, comment FROM system.tables WHERE database = currentDatabase() AND (engine = 'Distributed' OR endsWith(name, '" + ShardSuffix + "'))"
	return n.Each(ctx, query, func() error {
		whole, local := strings.CutSuffix(name, ShardSuffix)
		if tables[whole] == nil {
			tables[whole] = &spreadTable{holders: map[uint32]bool{}, found: map[string]bool{}}
		}
		table := tables[whole]
		table.found[n.Address+name] = true
		if local && comment != StandIn {
			table.holders[n.Shard] = true
		} else if _, notOurs := fmt.Sscanf(comment, spreadComment, &table.groups); notOurs == nil {
			table.reader = n
		}
		return nil
	}, &name, &comment)
}

// copyTo makes the Distributed table on a server that lacks it.
func (t *spreadTable) copyTo(ctx context.Context, node Node, name string) error {
	var statement string
	err := t.reader.Row(ctx, "SELECT create_table_query FROM system.tables WHERE database = currentDatabase() AND name = "+sqltext.String(name), &statement)
	if err != nil {
		return err
	}
	return node.distribute(ctx, strings.Replace(statement, "TABLE", "TABLE IF NOT EXISTS", 1), t.groups)
}

// widen runs Widen where a cluster may be unable to read the table only because it has grown, and looks again.
func (h Holders) widen(ctx context.Context) {
	began := time.Now()
	for _, c := range h.clusters() {
		bare := func(m member) bool { return m.down == nil && !m.present || Code(m.down) == UnknownDatabase }
		if !slices.ContainsFunc(slices.Concat(c.view(h.need.Table).groups...), bare) {
			continue
		}
		c.widening.since(began, func() {
			if err := c.db.Widen(ctx); err != nil && ctx.Err() == nil {
				slog.Warn("could not give new ClickHouse servers their tables", "error", err)
			}
		})
		h.db.fleet.look(ctx, sight{since: time.Now(), table: h.need.Table, all: true}, c)
	}
}
