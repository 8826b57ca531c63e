// Package espush keeps a generation's indices in the search engine: it plans
// them, loads them from the day table, checks them against the source, repairs
// them and sweeps old ones away.
//
// The layout of a document is package searchdoc's, and querying is package
// searchengine's.
package espush

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/internal/vector"
)

const (
	batchBytes = 2 << 20
	// One request more than a small node works on keeps it from idling.
	requestsPerNode = 3
	maxRequests     = 12
)

// readSettings keep blocks small, and leave the processors to the search engine,
// which is by far the slower side.
var readSettings = clickhouse.Settings{"max_block_size": 4096, "max_threads": 1}

// Pusher copies day tables into the search engine.
type Pusher struct {
	client   *search.Client
	db       *clickhouse.DB
	patience time.Duration // with an engine that is overloaded or restarting
}

// New returns a Pusher.
func New(client *search.Client, db *clickhouse.DB) *Pusher {
	return &Pusher{client: client, db: db, patience: client.Config().Patience}
}

// Push creates the indices that Plan named and fills them from the day table,
// which must exist and may still be loading: loaded is closed once it is full.
// progress, unless nil, is told how many documents the engine has taken so far.
func (p *Pusher) Push(ctx context.Context, gen *generation.Generation, loaded <-chan struct{}, progress func(docs uint64)) error {
	for i := range gen.Indices {
		if err := p.create(ctx, gen, i); err != nil {
			return err
		}
	}
	err := p.load(ctx, gen, progress, func(ctx context.Context, rows *rowPusher) error { return rows.follow(ctx, loaded) })
	if err != nil {
		return err
	}
	return p.seal(ctx, gen)
}

// load runs feed, and returns once the engine has taken all the rows it pushed.
func (p *Pusher) load(ctx context.Context, gen *generation.Generation, progress func(uint64), feed func(context.Context, *rowPusher) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(1 + min(requestsPerNode*len(p.client.Config().URLs), maxRequests))
	var (
		counting sync.Mutex
		taken    uint64
	)
	send := func(items *batch) {
		group.Go(func() error {
			docs := uint64(len(items.ends))
			if err := p.deliver(ctx, gen.Indices[0], items); err != nil || progress == nil {
				return err
			}
			counting.Lock()
			defer counting.Unlock()
			taken += docs
			progress(taken)
			return nil
		})
	}
	group.Go(func() error {
		return feed(ctx, &rowPusher{db: p.db, table: gen.Table(), renderer: newRenderer(gen), send: send})
	})
	if err := group.Wait(); err != nil {
		return fmt.Errorf("push products to the search engine: %w", err)
	}
	return nil
}

// rowPusher reads rows of one day table and sends them off in batches.
type rowPusher struct {
	db       *clickhouse.DB
	table    string
	renderer *renderer
	send     func(*batch) // blocks while enough requests are under way
}

// push sends the rows that meet an SQL condition and whose number is wanted.
func (r *rowPusher) push(ctx context.Context, where string, wanted func(number uint32) bool) error {
	var items *batch
	// A row of no known leaf is damage that the day table's own repair will remove.
	sql := fmt.Sprintf("SELECT %s FROM %s WHERE (%s) AND %s < %d",
		strings.Join(r.renderer.columns, ", "), r.table, where, generation.LeafColumn, len(r.renderer.actions))
	err := r.db.Read(clickhouse.WithSettings(ctx, readSettings), sql, func(block []vector.Vector) (err error) {
		for row, number := range block[numberAt].U32 {
			if !wanted(number) {
				continue
			}
			if items == nil {
				items = &batch{body: make([]byte, 0, batchBytes+batchBytes/16)}
			}
			if items.body, err = r.renderer.item(items.body, block, row); err != nil {
				return err
			}
			if items.ends = append(items.ends, len(items.body)); len(items.body) >= batchBytes {
				r.send(items)
				items = nil
			}
		}
		return context.Cause(ctx)
	})
	if err == nil && items != nil {
		r.send(items)
	}
	return err
}
