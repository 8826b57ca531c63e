package chpush

import (
	"context"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
)

// Numbers returns the products of a day table, and fails unless it has them all.
func Numbers(ctx context.Context, db *clickhouse.DB, gen *generation.Generation) (*members.Set, error) {
	numbers := roaring.New()
	err := db.Holding(gen.Need()).Read(ctx, "SELECT "+generation.NumberColumn+" FROM "+gen.Table(), func(block []vector.Vector) error {
		numbers.AddMany(block[0].U32)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list the products of table %s: %w", gen.Table(), err)
	}
	if found := numbers.GetCardinality(); found != gen.Products {
		return nil, fmt.Errorf("table %s has %d of its %d products", gen.Table(), found, gen.Products)
	}
	return members.NewSet(numbers), nil
}

// Archive makes the table of gen.Archive() hold exactly the day table's rows of
// some of its products. A table that already does is left alone; one that is
// wrong in any way is copied afresh. Each shard archives its own rows.
func Archive(ctx context.Context, db *clickhouse.DB, gen *generation.Generation, products *members.Set) error {
	topology, err := db.Topology(ctx)
	if err != nil {
		return err
	}
	holders, err := holdersOf(ctx, topology, gen.Table())
	if err != nil {
		return err
	}
	table, rows := Table(gen.Archive()), db.Local(gen.Table())+" WHERE "+tosql.Where(rule.InSet(products))
	wants, total := make([]summary, len(holders)), uint64(0)
	for i, node := range holders {
		// The stamps were taken as the rows left their source, so they need no second look here.
		if wants[i], err = sumUp(ctx, node, rows, generation.StampColumn); err != nil {
			return node.Wrap(err)
		}
		total += wants[i].Rows
	}
	if total != uint64(products.Len()) {
		return fmt.Errorf("table %s has %d rows for %d products", gen.Table(), total, products.Len())
	}
	err = inTurns(ctx, holders, func(ctx context.Context, node clickhouse.Node) error {
		want := newSeal(wants[node.Shard-1])
		_, err := keepCopy(ctx, node, table, want, func(draft string) error {
			if node.Replicated { // a replica that is down may have kept an earlier attempt alive
				if err := node.Exec(ctx, "TRUNCATE TABLE "+draft); err != nil {
					return err
				}
			}
			return node.Exec(withInsertSettings(ctx, node), "INSERT INTO "+draft+" SELECT * FROM "+rows)
		})
		if err == nil {
			_, err = copyAround(ctx, topology.Groups[node.Shard-1], node, table, want)
		}
		return err
	})
	if err == nil {
		err = topology.Distribute(ctx, table, len(holders))
	}
	if err == nil && len(holders) < len(topology.Groups) {
		err = db.Widen(ctx)
	}
	return err
}

// holdersOf returns a server that has a table's rows, for each of the groups that were given any.
func holdersOf(ctx context.Context, topology *clickhouse.Topology, table string) (holders []clickhouse.Node, err error) {
	for _, group := range topology.Groups {
		found := false
		for _, node := range group.Up() {
			query := fmt.Sprintf("SELECT count() > 0 FROM system.tables WHERE database = currentDatabase() AND name = '%s' AND comment != '%s'", node.Local(table), clickhouse.StandIn)
			if err := node.Row(ctx, query, &found); err != nil {
				return nil, node.Wrap(err)
			}
			if found {
				holders = append(holders, node)
				break
			}
		}
		if !found { // it is newer than the table, or else the rows will not add up
			break
		}
	}
	if len(holders) == 0 {
		return nil, fault.Unavailable("no server that answers has the first rows of table %s", table)
	}
	return holders, nil
}
