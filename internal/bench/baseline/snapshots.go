package baseline

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/sqltext"
)

// SnapshotsName is the table that holds a copy of each pool's rows.
const SnapshotsName = "snapshots"

// DropSnapshots removes the copies, if they are there.
func (t Table) DropSnapshots(ctx context.Context) error {
	return t.DB.Exec(ctx, "DROP TABLE IF EXISTS "+SnapshotsName+" SYNC")
}

// Snapshot copies the rows of each pool's members, with one statement a pool.
func (t Table) Snapshot(ctx context.Context, pools []workload.Pool) error {
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"max_insert_threads": runtime.NumCPU()})
	err := t.DB.Exec(ctx, fmt.Sprintf("CREATE TABLE %s ENGINE = MergeTree ORDER BY (pool, %s, %s, %s) SETTINGS allow_nullable_key = 1 EMPTY AS SELECT toLowCardinality('') AS pool, * FROM %s",
		SnapshotsName, synthetic.Department, synthetic.Category, synthetic.Key, Name))
	if err != nil {
		return fmt.Errorf("create the baseline's snapshots: %w", err)
	}
	for _, pool := range pools {
		keep := where(pool.Conditions)
		if pool.Limit > 0 {
			// Sorting the keys alone spares sorting every column.
			keep += fmt.Sprintf(" AND %s IN (%s)", synthetic.Key, membersQuery(pool))
		}
		if err := t.DB.Exec(ctx, fmt.Sprintf("INSERT INTO %s SELECT %s, * FROM %s WHERE %s", SnapshotsName, sqltext.String(pool.Name), Name, keep)); err != nil {
			return fmt.Errorf("snapshot %s in the baseline: %w", pool.Name, err)
		}
	}
	return nil
}

func orderOf(pool workload.Pool) string {
	if pool.Best == "" {
		return " ORDER BY " + synthetic.Key
	}
	return " ORDER BY " + pool.Best + " DESC NULLS LAST, " + synthetic.Key
}

func membersQuery(pool workload.Pool) string {
	query := fmt.Sprintf("SELECT %s FROM %s WHERE %s%s", synthetic.Key, Name, cmp.Or(where(pool.Conditions), "true"), orderOf(pool))
	if pool.PerBrand > 0 {
		// A product with no brand is a group of its own.
		query += fmt.Sprintf(" LIMIT %d BY ifNull(%s, toString(%s))", pool.PerBrand, synthetic.Brand, synthetic.Key)
	}
	if pool.Limit > 0 {
		query += fmt.Sprint(" LIMIT ", pool.Limit)
	}
	return query
}

// Members returns the keys that a pool would hold, in its order.
func (t Table) Members(ctx context.Context, pool workload.Pool) ([]string, error) {
	return keysOf(ctx, t.DB, membersQuery(pool))
}

// Frozen returns the keys that Snapshot copied for a pool, in its order.
func (t Table) Frozen(ctx context.Context, pool workload.Pool) ([]string, error) {
	return keysOf(ctx, t.DB, fmt.Sprintf("SELECT %s FROM %s WHERE pool = %s%s", synthetic.Key, SnapshotsName, sqltext.String(pool.Name), orderOf(pool)))
}

// Keys returns n keys from all over the files, the same each time.
func (f Files) Keys(ctx context.Context, db *clickhouse.DB, n int) ([]string, error) {
	return keysOf(ctx, db, fmt.Sprintf("SELECT %s FROM file(%s, Parquet) ORDER BY intHash64(%[1]s) LIMIT %[3]d",
		synthetic.Key, sqltext.String(synthetic.Path(f.Dir, synthetic.ProductsFile)), n))
}

func keysOf(ctx context.Context, db *clickhouse.DB, query string) (keys []string, err error) {
	var key *int64
	err = db.Each(ctx, query, func() error {
		keys = append(keys, fmt.Sprint(*key))
		return nil
	}, &key)
	return keys, err
}
