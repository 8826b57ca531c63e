package nightly

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/meta"
)

const (
	// clusterPoll is how often a server looks for a change in the clusters' health.
	clusterPoll = 2 * time.Second
	// With no such change, every kept table is looked for at clusterPass, or at clusterRetry after a failure.
	clusterPass  = 10 * time.Minute
	clusterRetry = 30 * time.Second
)

// spread gives the checked day table to the other clusters. One that cannot take it costs only a warning.
func (r *run) spread(ctx context.Context, gen *generation.Generation) error {
	if len(r.deps.DB.Clusters()) == 1 {
		return nil
	}
	return r.stage("copy to clusters", func() error {
		var failures []error
		for _, d := range chpush.NewSpreader(ctx, r.deps.DB).Spread(ctx, gen) {
			if d.Err == nil {
				gen.Clusters = append(gen.Clusters, d.Cluster)
			} else {
				failures = append(failures, fmt.Errorf("cluster %s: %w", d.Cluster, d.Err))
				r.warn("ClickHouse cluster %s did not get this build, and is not asked about it until a server has copied it there: %v", d.Cluster, d.Err)
			}
			for _, warning := range d.Warnings {
				r.warn("%s", warning)
			}
		}
		r.edit(func(report *meta.Report) { report.Clusters = gen.Clusters })
		if len(gen.Clusters) == 0 {
			return errors.Join(failures...)
		}
		return context.Cause(ctx)
	})
}

// catchUpClusters gives each cluster the day tables and archives that it has missed or lost, until ctx ends.
func (b *Builder) catchUpClusters(ctx context.Context) {
	if len(b.deps.DB.Clusters()) == 1 {
		return
	}
	var (
		seen string
		due  time.Time
	)
	for sleep(ctx, clusterPoll) == nil {
		served, err := b.deps.Store.Current(ctx)
		if err != nil {
			continue
		}
		now := standing(b.deps.DB.Holding(served.Need()).Health(ctx))
		if now == seen && time.Now().Before(due) {
			continue
		}
		seen, due = now, time.Now().Add(clusterPass)
		if err := b.spreadKept(ctx, served); err != nil && ctx.Err() == nil {
			due = time.Now().Add(clusterRetry)
			b.deps.Log.Warn("a ClickHouse cluster lacks a build, and is tried again", "error", err)
		}
	}
}

// standing changes when a server comes or goes, or a cluster gains or loses the table.
func standing(health clickhouse.Health) (words string) {
	for _, cluster := range health.Clusters {
		words += fmt.Sprintln(cluster.Whole)
		for _, node := range cluster.Nodes {
			words += fmt.Sprintln(node.Up)
		}
	}
	return words
}

// spreadKept begins with the served build. It returns the first failure, and goes on past it.
func (b *Builder) spreadKept(ctx context.Context, served *generation.Generation) error {
	ctx, end := b.deps.Headroom.Begin(ctx, headroom.Repair, nil)
	defer end()
	spreader := chpush.NewSpreader(ctx, b.deps.DB)
	first := b.deliver(ctx, spreader, served)
	for gen, err := range keptBeside(ctx, b.deps.Store, served) {
		if err == nil {
			err = b.deliver(ctx, spreader, gen)
		}
		first = cmp.Or(first, err)
	}
	return first
}

// deliver records where the day table is. A cluster that is down keeps what it was known to have.
func (b *Builder) deliver(ctx context.Context, spreader *chpush.Spreader, gen *generation.Generation) (failure error) {
	var holders []string
	for _, d := range spreader.Spread(ctx, gen) {
		if d.Err == nil || d.Down && slices.Contains(gen.Clusters, d.Cluster) {
			holders = append(holders, d.Cluster)
		}
		if d.Copied {
			b.deps.Log.Info("a ClickHouse cluster has been given a table that it lacked", "cluster", d.Cluster, "table", gen.Table())
		} else if d.Err != nil && !d.Down { // its return is a change in health
			failure = fmt.Errorf("build %d on cluster %s: %w", gen.Names.Build, d.Cluster, d.Err)
		}
	}
	if gen.Archived || slices.Equal(holders, gen.Clusters) {
		return failure
	}
	return errors.Join(failure, b.deps.Store.Amend(ctx, gen.Names.Build, func(gen *generation.Generation, report *meta.Report, _ []meta.Category) error {
		gen.Clusters, report.Clusters = holders, holders
		return nil
	}))
}
