// Package widetable merges a day's sources into one typed row per product.
//
// It reads each source into ClickHouse (or leaves a columnar file where it
// lies), sets aside the rows that cannot be used, computes features, and finds
// the narrowest storage for every tag. Its result is a query. Running that
// query into a day table is the job of package chpush.
package widetable

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/locate"
)

// Job is one build's request for a wide table.
type Job struct {
	Config   Config
	Base     string // the folder that the config's paths start from
	Scratch  string // a folder that must last as long as the Merge is used
	Names    generation.Names
	Day      tags.Date
	Zone     *time.Location
	Previous *generation.Generation // whose types are kept; nil for a first build
	Progress func(step string)      // may be nil, and is called from several goroutines

	// LivePosition is where the live log stands, which says what arrived before the files.
	LivePosition uint64
}

// Merge is a wide table that is ready to be loaded.
type Merge struct {
	Generation *generation.Generation
	Sources    []generation.SourceReport // the products first
	Warnings   []string

	query   string
	writers []clickhouse.Node
}

// build is the state that the steps of Prepare share.
type build struct {
	Job
	db      *clickhouse.DB
	writers []clickhouse.Node // by group
	finder  locate.Finder
	serial  atomic.Int64 // sets apart the names of staging tables and aliases

	numbering        sync.Mutex // two statements at once would give out the same numbers
	productsNumbered bool

	mu       sync.Mutex
	warnings []string
	readings map[string]map[string]generation.Reading
}

// Prepare reads, types and profiles the sources. It leaves staging tables
// behind, on failure too, for the caller to sweep once the Merge is done with.
func Prepare(ctx context.Context, db *clickhouse.DB, job Job) (*Merge, error) {
	if err := job.Config.Validate(); err != nil {
		return nil, err
	}
	scratch, err := filepath.Abs(job.Scratch)
	if err != nil {
		return nil, err
	}
	job.Scratch = scratch
	b := &build{
		Job: job, db: db, readings: map[string]map[string]generation.Reading{},
		finder: locate.Finder{Base: job.Base, S3: job.Config.S3, Scratch: scratch},
	}
	ctx = withReadSettings(ctx)
	if err := b.chooseWriters(ctx); err != nil {
		return nil, err
	}
	if err := b.checkNumbers(ctx); err != nil {
		return nil, err
	}
	if err := b.createRejects(ctx); err != nil {
		return nil, err
	}
	parts, err := b.readSources(ctx)
	if err != nil {
		return nil, err
	}
	if err := b.storeEvents(ctx, parts); err != nil {
		return nil, err
	}
	for i, source := range b.Config.allSources() {
		if err := b.splitPer(ctx, parts[i], source); err != nil {
			return nil, fmt.Errorf("source %s: %w", source.Name, err)
		}
	}
	plan, err := b.planTags(parts)
	if err != nil {
		return nil, err
	}
	b.step("profiling %d tags", len(plan.catalogue.Tags))
	if err := b.narrow(ctx, plan); err != nil {
		return nil, err
	}
	spine, err := b.makeSpine(ctx, plan)
	if err != nil {
		return nil, err
	}
	parents, err := b.addFamilies(ctx, plan, spine.local)
	if err != nil {
		return nil, err
	}
	query, err := b.mergeSQL(ctx, plan, spine.local)
	if err != nil {
		return nil, err
	}
	merge := &Merge{query: query, writers: b.writers, Generation: &generation.Generation{
		Names: job.Names, Day: job.Day, Zone: generation.Zone{Location: job.Zone},
		Products: parts[0].report.Loaded, Parents: parents, Catalogue: plan.catalogue, Leaves: spine.leaves, Readings: b.readings,
	}}
	merge.Generation.LivePlan.Derived = plan.derivations()
	if merge.Generation.LivePlan.Origins, err = b.dateLiveTags(ctx, plan, spine.table); err != nil {
		return nil, err
	}
	for _, part := range parts {
		if err := b.countUnmatched(ctx, part, spine); err != nil {
			return nil, err
		}
		merge.Sources = append(merge.Sources, part.report)
	}
	if err := b.describeSources(ctx, plan, parts, merge.Generation, spine.table); err != nil {
		return nil, err
	}
	if merge.Generation.Numbered, err = b.countNumbers(ctx); err != nil {
		return nil, err
	}
	merge.Warnings = slices.Compact(slices.Sorted(slices.Values(b.warnings)))
	return merge, nil
}

// part is what one source adds to the wide table: a row for each key.
type part struct {
	*table
	report generation.SourceReport
	weight string // how many of the source's rows each row stands for

	regions []*part // of a source with `per`: the rows of each value

	events    *eventLoad // of a source with features
	described *generation.Events
}

// readSources reads the products and every source, a few at a time.
func (b *build) readSources(ctx context.Context) ([]*part, error) {
	sources := b.Config.allSources()
	parts := make([]*part, len(sources))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	for i, source := range sources {
		group.Go(func() (err error) {
			b.step("reading %s", source.Name)
			if parts[i], err = b.readSource(ctx, source); err != nil {
				return fmt.Errorf("source %s: %w", source.Name, err)
			}
			return nil
		})
	}
	return parts, group.Wait()
}

func (b *build) readSource(ctx context.Context, source Source) (*part, error) {
	if source.hasFeatures() {
		return b.readEvents(ctx, source)
	}
	w := b.wishesFor(source)
	w.spreadBy = source.Key
	rows, err := b.read(ctx, source.Name, source.Input, w)
	if err != nil {
		return nil, err
	}
	var lookups []generation.SourceReport
	for _, lookup := range source.Lookup {
		report, err := b.addLookup(ctx, rows, source, lookup)
		if err != nil {
			return nil, fmt.Errorf("lookup %s: %w", lookup.Path, err)
		}
		lookups = append(lookups, report)
	}
	if err := b.completeColumns(rows, source.Input); err != nil {
		return nil, err
	}
	if err := rows.useTime(source.Time, false); err != nil {
		return nil, err
	}
	if err := rows.usePer(source.Per); err != nil {
		return nil, err
	}
	if source.Time != "" {
		rows.time = b.instantOf(rows.lookup(source.Time))
	}
	report, err := b.sift(ctx, rows, source.Input, true)
	if err != nil {
		return nil, err
	}
	report.Lookups = lookups
	rows.columns = slices.DeleteFunc(rows.columns, func(c *column) bool { return c.hidden })
	return &part{table: rows, report: report, weight: "1"}, nil
}

func (b *build) step(format string, args ...any) {
	if b.Progress != nil {
		b.Progress(fmt.Sprintf(format, args...))
	}
}

func (b *build) warn(format string, args ...any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.warnings = append(b.warnings, fmt.Sprintf(format, args...))
}

// stagingEngine keeps rows as they come: merging would only steal time from the build.
func (b *build) stagingEngine() string {
	return strings.Join(append([]string{`ENGINE = MergeTree ORDER BY tuple() SETTINGS max_bytes_to_merge_at_max_space_in_pool = 0,
		parts_to_delay_insert = 100000, parts_to_throw_insert = 100000, ratio_of_defaults_for_sparse_serialization = 1`}, b.db.StorageSettings()...), ", ")
}

// stagingName returns a name for a new staging table.
func (b *build) stagingName(role string) string {
	return b.Names.Table(fmt.Sprintf("%s%d", role, b.serial.Add(1)))
}

// materialise stores a query's rows in a new staging table, and returns its name.
func (b *build) materialise(ctx context.Context, role, query string) (string, error) {
	name := b.stagingName(role)
	return name, b.db.Exec(ctx, fmt.Sprintf("CREATE TABLE %s %s AS %s", name, b.stagingEngine(), query))
}
