package chpush

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
)

// CheckLayout fails if a day table or an archive that keep claims was made with
// `cluster` and the config has none, or the reverse. It goes by the servers that answer.
func CheckLayout(ctx context.Context, db *clickhouse.DB, instance string, keep func(build int64, role string) bool) error {
	const wayOut = "put the setting back; to change it, use `assort backup` with the old settings, and `assort restore` with the new ones, a new database and a new data folder"
	var refusal atomic.Value
	// Whoever reads or writes hears of an outage.
	_ = db.EachUp(ctx, func(ctx context.Context, on *clickhouse.DB) error {
		var name, engine string
		return on.Each(ctx, "SELECT name, engine FROM system.tables WHERE database = currentDatabase()", func() error {
			table, local := strings.CutSuffix(name, clickhouse.ShardSuffix)
			build, role, ours := generation.ParseTable(instance, table)
			switch sharded := local || engine == "Distributed"; {
			case !ours || !keep(build, role):
			case sharded && on.Cluster() == "":
				refusal.Store(fault.Invalid("the tables at %s were built with `cluster`, and the config has none for that ClickHouse; %s", on.Address(), wayOut))
			case !sharded && on.Cluster() != "":
				refusal.Store(fault.Invalid("the tables at %s were built without `cluster`, and the config has `cluster: %s`; %s", on.Address(), on.Cluster(), wayOut))
			}
			return nil
		}, &name, &engine)
	})
	err, _ := refusal.Load().(error)
	return err
}
