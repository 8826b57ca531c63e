package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/selection/upkeep"
)

// updateFlow gives any product, in any live tag, the value of a sampled one.
type updateFlow struct {
	server  *server
	keys    []string
	endings []string // of an update's JSON, from after its key
}

func newUpdateFlow(v *server, keys []string, columns []synthetic.Column, sample []workload.Product) *updateFlow {
	f := &updateFlow{server: v, keys: keys}
	for _, product := range sample {
		for _, c := range columns {
			value, _ := json.Marshal(product[c.Name]) // it came from JSON
			f.endings = append(f.endings, fmt.Sprintf(`","tags":{%q:%s}},`, c.Name, value))
		}
	}
	return f
}

func (f *updateFlow) send(ctx context.Context, n int) error {
	body := append(make([]byte, 0, 64*n), `{"updates":[`...)
	for range n {
		body = append(append(append(body, `{"key":"`...), f.keys[rand.IntN(len(f.keys))]...), f.endings[rand.IntN(len(f.endings))]...)
	}
	return f.server.update(ctx, encoded(append(body[:len(body)-1], "]}"...)), n)
}

// encoded is a request that is JSON already.
type encoded []byte

func (v *server) update(ctx context.Context, body any, n int) error {
	var result live.Result
	err := v.call(ctx, http.MethodPost, "/api/v1/live", body, &result)
	if err == nil && result.Applied+result.Stale != n {
		err = fmt.Errorf("of %d updates, %d were accepted; the first rejections are %v", n, result.Applied+result.Stale, result.Rejected[:min(3, len(result.Rejected))])
	}
	return err
}

// paced sends updates as they fall due, and notes each engine's lag, for as long as the steps take.
func (f *updateFlow) paced(ctx context.Context, costs *LiveCosts, steps ...func(context.Context) error) error {
	const sendEvery, lookEvery, largestBatch = 20 * time.Millisecond, 500 * time.Millisecond, 20_000
	var done atomic.Bool
	group, ctx := errgroup.WithContext(ctx)
	every := func(interval time.Duration, step func() error) {
		group.Go(func() error {
			for tick := time.Tick(interval); ; <-tick {
				last := done.Load()
				if err := step(); err != nil || last {
					return err
				}
			}
		})
	}
	began, sent := time.Now(), 0
	every(sendEvery, func() error {
		due := min(max(1, int(time.Since(began).Seconds()*pacedRate)-sent), largestBatch)
		sent += due
		err := f.send(ctx, due)
		costs.PacedRate = float64(sent) / time.Since(began).Seconds()
		return err
	})
	every(lookEvery, func() error {
		var status struct{ Engines []upkeep.EngineLag }
		err := f.server.call(ctx, http.MethodGet, "/api/v1/live", nil, &status)
		for _, engine := range status.Engines {
			costs.LagSeconds[engine.Engine] = max(costs.LagSeconds[engine.Engine], engine.LagSeconds)
		}
		return err
	})
	group.Go(func() error {
		defer done.Store(true)
		return inTurn(ctx, steps...)
	})
	return group.Wait()
}

// flatOut returns the updates a second that a few callers, each waiting for its answer, get accepted.
func (f *updateFlow) flatOut(ctx context.Context, span time.Duration) (float64, error) {
	const callers, batch = 4, 1000
	var (
		sent  atomic.Int64
		group errgroup.Group
	)
	began := time.Now()
	for range callers {
		group.Go(func() (err error) {
			for more := true; more; more = err == nil && time.Since(began) < span {
				err = f.send(ctx, batch)
				sent.Add(batch)
			}
			return err
		})
	}
	err := group.Wait()
	return float64(sent.Load()) / time.Since(began).Seconds(), err
}
