package chpush

import (
	"context"
	"runtime"
	"sync"
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
)

func TestAQuarterOfTheShardsLoadAtATime(t *testing.T) {
	for _, c := range []struct{ shards, setting, want int }{{1, 0, 1}, {4, 0, 1}, {5, 0, 2}, {16, 0, 4}, {8, 8, 8}} {
		db, err := clickhouse.Dial(t.Context(), clickhouse.Config{Addresses: []string{"never-dialled:9000"}, ShardsAtOnce: c.setting})
		if err != nil {
			t.Fatal(err)
		}
		nodes := make([]clickhouse.Node, c.shards)
		for i := range nodes {
			nodes[i].DB = db
		}
		var (
			mu            sync.Mutex
			running, most int
			full          = make(chan struct{})
			fill          = sync.OnceFunc(func() { close(full) })
		)
		step := func(by int) {
			mu.Lock()
			defer mu.Unlock()
			if running += by; running == c.want {
				fill()
			}
			most = max(most, running)
		}
		err = inTurns(t.Context(), nodes, func(context.Context, clickhouse.Node) error {
			step(1)
			<-full
			for range 100 { // time for one too many to start
				runtime.Gosched()
			}
			step(-1)
			return nil
		})
		if db.Close(); err != nil || most != c.want {
			t.Errorf("%+v: %d loaded at once (%v)", c, most, err)
		}
	}
}
