package nightly

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/espush"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/widetable"
)

// push fills and reconciles both engines, the search engine following the day
// table as it loads.
func (r *run) push(ctx context.Context, merge *widetable.Merge) ([]meta.Category, error) {
	gen, db := merge.Generation, r.db
	enabled := r.deps.Search != nil && r.deps.SearchConfig.On() && !r.skipSearch
	err := r.stage("create tables", func() error {
		if enabled {
			for _, warning := range espush.Plan(gen, r.deps.SearchConfig) {
				r.warn("%s", warning)
			}
		}
		return chpush.Begin(ctx, db, gen, merge)
	})
	if err != nil {
		return nil, err
	}

	var inTable, inIndex generation.Reconciliation
	var pusher *espush.Pusher
	loaded := make(chan struct{})
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	indexed := make(chan struct{})
	go func() {
		defer close(indexed)
		if !enabled {
			return
		}
		if err := r.guard(func() (err error) { pusher, err = r.index(ctx, gen, loaded); return err }); err != nil {
			cancel(err)
		}
	}()
	if err := r.guard(func() (err error) { inTable, err = r.load(ctx, merge, loaded); return err }); err != nil {
		cancel(err)
	} else if enabled {
		r.enter("load search")
	}
	<-indexed
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	if pusher != nil {
		err := r.stage("reconcile search", func() (err error) {
			inIndex, err = pusher.Reconcile(ctx, gen, repairedLeaves(inTable))
			return err
		})
		if err != nil {
			if err := r.unlessUnreachable(ctx, err); err != nil {
				return nil, err
			}
			inIndex = generation.Reconciliation{}
		}
		r.noteRepairs(inIndex)
	}
	if r.whyIndicesLate != "" {
		// The push may have been the first to meet an outage, and what is served must not give way to a table that cannot be read.
		if _, _, err := db.Holding(gen.Need()).Pick(ctx); err != nil {
			return nil, err
		}
		r.warn("%s%s", withoutIndices, r.whyIndicesLate)
	}
	if inIndex.Counts == nil {
		if gen.Indices = nil; r.whyIndicesLate == "" {
			gen.PlannedIndices = 0
		}
	}
	return categories(gen, inTable, inIndex), nil
}

func (r *run) load(ctx context.Context, merge *widetable.Merge, loaded chan<- struct{}) (found generation.Reconciliation, err error) {
	gen, db := merge.Generation, r.db
	if err := r.stage("load clickhouse", func() error { return chpush.Load(ctx, gen, merge) }); err != nil {
		return found, err
	}
	close(loaded)
	err = r.stage("reconcile clickhouse", func() (err error) {
		found, err = chpush.Reconcile(ctx, db, gen, merge)
		r.noteRepairs(found)
		return err
	})
	return found, err
}

// index pushes the documents. It returns no pusher if the build has to go on
// without the search engine.
func (r *run) index(ctx context.Context, gen *generation.Generation, loaded <-chan struct{}) (*espush.Pusher, error) {
	client, err := r.deps.Search(ctx, true)
	if err == nil && client != nil {
		err = client.Ping(ctx)
	}
	if err != nil {
		return nil, r.doWithoutSearch(ctx, "the search engine", err)
	}
	if client == nil {
		return nil, nil
	}
	pusher := espush.New(client, r.db)
	err = r.timed("load search", func() error {
		return pusher.Push(ctx, gen, loaded, func(docs uint64) {
			r.advance(docs, gen.Products, "indexed")
		})
	})
	if err != nil {
		return nil, r.unlessUnreachable(ctx, err)
	}
	return pusher, nil
}

// unlessUnreachable returns err if an engine is well and has refused. A search engine that has gone away, lost
// a shard or filled its disk delays the indices, and not the build; and so does a read of the day table that broke off.
func (r *run) unlessUnreachable(ctx context.Context, err error) error {
	switch {
	case clickhouse.Caused(err) && clickhouse.Lost(err):
		return r.doWithoutSearch(ctx, "a read from ClickHouse", err)
	case clickhouse.Caused(err), !errors.Is(err, fault.ErrUnavailable) && r.readySearch(ctx) != nil:
		return err
	}
	return r.doWithoutSearch(ctx, "the search engine", err)
}

func (r *run) doWithoutSearch(ctx context.Context, culprit string, cause error) error {
	if ctx.Err() != nil {
		return errors.Join(cause, ctx.Err())
	}
	r.whyIndicesLate = fmt.Sprintf("%s failed: %v", culprit, cause)
	return nil
}

func (r *run) noteRepairs(found generation.Reconciliation) {
	r.edit(func(report *meta.Report) {
		report.Repairs, report.Warnings = append(report.Repairs, found.Repairs...), append(report.Warnings, found.Warnings...)
	})
}

func repairedLeaves(found generation.Reconciliation) (leaves []uint32) {
	for _, repair := range found.Repairs {
		leaves = append(leaves, repair.Leaf)
	}
	slices.Sort(leaves)
	return slices.Compact(leaves)
}

func categories(gen *generation.Generation, inTable, inIndex generation.Reconciliation) []meta.Category {
	rows := make([]meta.Category, len(gen.Leaves))
	for i, leaf := range gen.Leaves {
		rows[i] = meta.Category{Category: leaf.Name(), Source: leaf.Source.Products, ClickHouse: inTable.Counts[i]}
		if inIndex.Counts != nil {
			rows[i].Search = &inIndex.Counts[i]
		}
	}
	return rows
}
