package doctor

import (
	"context"
	"sync"
)

// Up says which engines answer, cheaply enough for every scrape of the metrics.
// It leaves out a search engine that is off, or embedded and not started.
func (r *Running) Up(ctx context.Context) map[string]bool {
	pings := map[string]func(context.Context) error{
		"clickhouse": r.DB.Ping,
		"metadata":   func(ctx context.Context) error { return r.Store.DB(ctx).Exec("SELECT 1").Error },
	}
	if client, err := r.Search(ctx, false); err != nil {
		pings["search"] = func(context.Context) error { return err }
	} else if client != nil {
		pings["search"] = client.Ping
	}
	var (
		all sync.WaitGroup
		mu  sync.Mutex
		up  = map[string]bool{}
	)
	for engine, ping := range pings {
		all.Go(func() {
			err := ping(ctx)
			mu.Lock()
			defer mu.Unlock()
			up[engine] = err == nil
		})
	}
	all.Wait()
	return up
}
