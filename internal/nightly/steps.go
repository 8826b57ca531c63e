package nightly

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/widetable"
)

// peakHistory is how many published builds set a tag's usual peak.
const peakHistory = 14

// build makes a checked generation, and leaves its report in the journal.
func (r *run) build(ctx context.Context) (outcome meta.Outcome, err error) {
	r.enter("sweep")
	r.sweepUnder(ctx, r.lease)
	r.purge(ctx)

	late, merge, err := r.readSources(ctx)
	if err != nil {
		return outcome, err
	}
	gen := merge.Generation
	r.edit(func(report *meta.Report) {
		report.Products, report.Sources = gen.Products, merge.Sources
		report.Warnings = append(report.Warnings, merge.Warnings...)
	})
	if gen.Products == 0 {
		products := findSource(merge.Sources, widetable.ProductsSource)
		return outcome, fmt.Errorf("there are no products to publish: source %q has %s rows, of which %s were rejected",
			widetable.ProductsSource, count(products.Rows), count(products.Rejected))
	}
	categories, err := r.push(ctx, merge)
	if err != nil {
		return outcome, err
	}
	if err := r.spread(ctx, gen); err != nil {
		return outcome, err
	}

	r.enter("judge")
	outcome = meta.Outcome{Generation: gen, Categories: categories, Peaks: peaks(gen)}
	trial := trial{limits: r.limits, gen: gen, sources: merge.Sources, late: late, today: r.today(), peaks: outcome.Peaks}
	if trial.base = r.lease.Base; trial.base != nil {
		base, err := r.deps.Store.Build(ctx, trial.base.Names.Build)
		if err != nil {
			return outcome, err
		}
		trial.baseSources = base.Sources
	}
	if trial.usualPeaks, err = r.deps.Store.Peaks(ctx, peakHistory); err != nil {
		return outcome, err
	}
	r.edit(trial.judge)
	return outcome, nil
}

// readSources also returns the sources whose ready marker was not there.
func (r *run) readSources(ctx context.Context) (late []string, merge *widetable.Merge, err error) {
	err = r.stage("read sources", func() (err error) {
		sources, err := r.sources()
		if err != nil {
			return err
		}
		// Before the reading: a marker that comes during it may follow files that were read half-written.
		if late, err = widetable.Waiting(ctx, sources, r.deps.Base, r.day); err != nil {
			return err
		}
		scratch, err := r.makeScratch()
		if err != nil {
			return err
		}
		position, err := r.deps.Store.LivePosition(ctx)
		if err != nil {
			return err
		}
		merge, err = widetable.Prepare(ctx, r.db, widetable.Job{
			Config: sources, Base: r.deps.Base, Scratch: scratch, Names: r.names,
			Day: r.day, Zone: r.deps.Zone, Previous: r.lease.Base, Progress: r.progress, LivePosition: position,
		})
		return err
	})
	if err != nil && len(late) > 0 {
		err = fmt.Errorf("%w (no ready marker yet for: %s)", err, strings.Join(late, ", "))
	}
	return late, merge, err
}

func count(n uint64) string { return humanize.Comma(int64(n)) }
