package chpush

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
)

// Mend gives every server of a cluster that is up the day tables and archives
// that keep claims, the newest first. A copy that is missing, or whose count is
// not that of its seal, is made again from another of its group; until then it
// is not read. It tells of each copy that it has made.
func Mend(ctx context.Context, db *clickhouse.DB, instance string, keep func(build int64, role string) bool, tell func(table, address string)) error {
	if db.Cluster() == "" {
		return nil
	}
	failures := []error{db.Widen(ctx)}
	topology, err := db.Topology(ctx)
	if err != nil {
		return err
	}
	// Every wrong copy is out of use before the first is filled, which may take long.
	var gaps []gap
	for _, group := range topology.Groups {
		found, err := findGaps(ctx, group, func(table string) bool {
			build, role, ours := generation.ParseTable(instance, table)
			return ours && (role == generation.DayRole || role == generation.KeptRole) && keep(build, role)
		})
		gaps, failures = append(gaps, found...), append(failures, err)
	}
	slices.SortStableFunc(gaps, func(a, b gap) int {
		older, _, _ := generation.ParseTable(instance, a.table)
		newer, _, _ := generation.ParseTable(instance, b.table)
		return int(newer - older)
	})
	for _, g := range gaps {
		if err := g.fill(ctx); err != nil {
			failures = append(failures, fmt.Errorf("copy table %s to %s: %w", g.table, g.to.Address, err))
		} else {
			tell(g.table, g.to.Address)
		}
	}
	return errors.Join(failures...)
}

// gap is a copy that a server lacks and another of its group has.
type gap struct {
	table    string
	from, to clickhouse.Node
	want     seal
}

// holdings are a server's copies of the wanted tables, by name.
type holdings struct {
	node   clickhouse.Node
	copies map[string]heldCopy
}

type heldCopy struct {
	seal       // zero for none
	rows       uint64
	replicated bool
}

// findGaps withdraws the group's wrong copies, and returns what there is to fill.
func findGaps(ctx context.Context, group clickhouse.Group, wanted func(table string) bool) (gaps []gap, err error) {
	var (
		servers  []holdings
		failures []error
		seals    = map[string]seal{}
	)
	for _, node := range group.Up() {
		copies, err := listCopies(ctx, node, wanted)
		if err != nil {
			failures = append(failures, node.Wrap(err))
			continue
		}
		servers = append(servers, holdings{node, copies})
		for table, held := range copies {
			if held.At > seals[table].At {
				seals[table] = held.seal
			}
		}
	}
	for _, table := range slices.Sorted(maps.Keys(seals)) {
		want := seals[table]
		var sound, lacking []clickhouse.Node
		for _, server := range servers {
			held, exists := server.copies[table]
			if held.At > 0 && held.summary == want.summary && held.rows == want.Rows {
				server.node.Replicated = held.replicated // the group's setting may have changed since
				sound = append(sound, server.node)
				continue
			}
			if lacking = append(lacking, server.node); exists {
				failures = append(failures, server.node.Wrap(withdraw(ctx, server.node, table)))
			}
		}
		if len(sound) == 0 {
			failures = append(failures, fmt.Errorf("no server of shard %d that answers has a sound copy of table %s; build again, or restore a backup", group.Number, table))
			continue
		}
		for _, node := range lacking {
			node.Replicated = sound[0].Replicated
			gaps = append(gaps, gap{table, sound[0], node, want})
		}
	}
	return gaps, errors.Join(failures...)
}

func listCopies(ctx context.Context, node clickhouse.Node, wanted func(table string) bool) (map[string]heldCopy, error) {
	var (
		name, comment string
		rows          uint64
		hides         bool // it has deleted rows, which the server's own figure includes
		replicated    bool
		doubtful      []string
		copies        = map[string]heldCopy{}
	)
	query := `SELECT name, comment, ifNull(total_rows, 0), name IN (SELECT table FROM system.parts WHERE database = currentDatabase() AND active AND has_lightweight_delete),
		startsWith(engine, 'Replicated') FROM system.tables WHERE database = currentDatabase() AND endsWith(name, '` + clickhouse.ShardSuffix + "')"
	err := node.Each(ctx, query, func() error {
		table, held := strings.TrimSuffix(name, clickhouse.ShardSuffix), heldCopy{rows: rows, replicated: replicated}
		if !wanted(table) {
			return nil
		}
		if json.Unmarshal([]byte(comment), &held.seal) == nil && (hides || rows != held.Rows) {
			doubtful = append(doubtful, table)
		}
		copies[table] = held
		return nil
	}, &name, &comment, &rows, &hides, &replicated)
	for i := 0; i < len(doubtful) && err == nil; i++ {
		held := copies[doubtful[i]]
		err = node.Row(ctx, "SELECT count() FROM "+node.Local(doubtful[i]), &held.rows)
		copies[doubtful[i]] = held
	}
	return copies, err
}

func (g gap) fill(ctx context.Context) error {
	var (
		name, chType, comment, codec string
		columns                      []string
	)
	query := "SELECT name, type, comment, compression_codec FROM system.columns WHERE database = currentDatabase() AND table = '" + g.from.Local(g.table) + "' ORDER BY position"
	err := g.from.Each(ctx, query, func() error {
		columns = append(columns, fmt.Sprintf("%s %s COMMENT %s %s", name, chType, sqltext.String(comment), codec))
		return nil
	}, &name, &chType, &comment, &codec)
	if err != nil {
		return err
	}
	return place(ctx, g.to, dayTable(g.table, columns), g.want, fillFrom(ctx, g.from, g.to, g.table))
}
