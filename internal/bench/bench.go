// Package bench measures assort beside the conventional stack, on one generated
// catalogue and the same engines, and checks that both give the same answers.
//
// It uses assort as a user does: a server process with default settings, over
// HTTP and the command line. Its sub-packages make the catalogue, the questions
// and the conventional stack.
package bench

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/bench/baseline"
	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
	"github.com/assort-dev/assort/internal/fault"
)

// The parts of a run.
const (
	Load      = "load"      // merge and load, with ClickHouse alone
	Build     = "build"     // time, disk and memory of a whole build
	First     = "first"     // first use of each tag, and first question after a restart
	Queries   = "queries"   // questions never seen before
	Repeat    = "repeat"    // the same selections at fixed rates
	Busy      = "busy"      // counts during a build
	Pools     = "pools"     // membership, snapshots, publishing and export
	Streams   = "streams"   // rows into streams
	Campaigns = "campaigns" // scores and suggested rules
	Live      = "live"      // updates, and how soon answers, pools and engines have them
	Traffic   = "traffic"   // visitors and sales, over a source's events
	Small     = "small"     // the commands, on 1,000 products
)

// Parts lists every part, in the order of a run.
var Parts = []string{Load, Build, Queries, Campaigns, Repeat, Busy, First, Pools, Live, Streams, Traffic, Small}

// sampleSize is how many products the questions take their values from.
const sampleSize = 1000

// fewestEvents gives every day of the traffic some.
const fewestEvents = 10_000

// Options says what to measure.
type Options struct {
	synthetic.Spec
	Events     int           // of the traffic; 0 for 50 a product
	Rules      int           // timed questions of each kind
	Duration   time.Duration // of each fixed arrival rate
	Parts      []string
	NoBaseline bool // leaves the answers unchecked
	// Work keeps the files and the baseline for later runs. If it is empty, a
	// temporary folder is used and removed.
	Work    string
	Program string // the assort executable
	Log     *slog.Logger
}

func (o Options) validate() error {
	const mostRules, longest = 100_000, 10 * time.Minute
	for _, part := range o.Parts {
		if !slices.Contains(Parts, part) {
			return fault.Invalid("the benchmark has no part %q; choose among %s", part, strings.Join(Parts, ", "))
		}
	}
	switch {
	case len(o.Parts) == 0:
		return fault.Invalid("no part is chosen; choose among %s", strings.Join(Parts, ", "))
	case o.Events != 0 && o.Events < fewestEvents:
		return fault.Invalid("cannot make traffic of %d events; use %d or more", o.Events, fewestEvents)
	case o.Rules < 1 || o.Rules > mostRules:
		return fault.Invalid("cannot time %d rules of each kind; use 1 to %d", o.Rules, mostRules)
	case o.Duration < 100*time.Millisecond || o.Duration > longest:
		return fault.Invalid("cannot hold an arrival rate for %s; use 100ms to %s", o.Duration, longest)
	}
	return nil
}

// run is one benchmark in progress.
type run struct {
	Options
	*engines
	dir       string // for this catalogue alone
	files     baseline.Files
	questions *workload.Generator
	server    *server
	report    *Report
}

// Run measures the chosen parts. If an answer differs from the baseline's it fails with ErrMismatch.
func Run(ctx context.Context, options Options) (report *Report, err error) {
	if options.Work == "" {
		if options.Work, err = os.MkdirTemp("", "assort-bench-"); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(options.Work)) }()
	}
	r, err := open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	if err := r.measure(ctx); err != nil {
		return nil, err
	}
	return r.report, nil
}

// open starts the engines in the catalogue's own folder, which they lock against another run.
func open(ctx context.Context, options Options) (*run, error) {
	catalogue, err := synthetic.New(options.Spec)
	if err = errors.Join(err, options.validate()); err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Join(options.Work, fmt.Sprintf("%dx%d-seed%d", options.Products, options.Tags, options.Seed)))
	if err != nil {
		return nil, err
	}
	options.Log.Info("starting the engines", "folder", dir)
	engines, err := startEngines(ctx, dir, options.Log)
	if err != nil {
		return nil, err
	}
	return &run{
		Options: options, engines: engines, dir: dir,
		files:  baseline.Files{Catalogue: catalogue, Dir: filepath.Join(dir, "files")},
		report: &Report{Spec: options.Spec, Cores: runtime.NumCPU(), Platform: runtime.GOOS + "/" + runtime.GOARCH},
	}, nil
}

func (r *run) close() error {
	r.stopServer()
	return r.stop()
}

func (r *run) wants(parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(r.Parts, part) })
}

func (r *run) measure(ctx context.Context) error {
	asking := r.wants(First, Queries, Campaigns, Repeat, Busy)
	// Scores are compared with ClickHouse alone, which spares the baseline's slow index.
	onBoth := r.wants(First, Queries, Repeat, Busy)
	for _, step := range []struct {
		wanted bool
		doing  string
		do     func(context.Context) error
	}{
		{asking || r.wants(Load, Build, Pools, Live), "preparing the catalogue", func(ctx context.Context) error { return r.generate(ctx, r.files) }},
		{r.wants(Load), "loading ClickHouse alone", r.measureLoad},
		{asking || r.wants(Build), "building with assort", r.measureBuild},
		{!r.NoBaseline && (asking || r.wants(Build, Pools)), "preparing the baseline", r.loadBaseline},
		{asking, "sampling products", r.prepareQuestions},
		{onBoth, "using each tag for the first time", r.touchTags},
		{onBoth, "warming up", r.warmUp},
		{asking && !onBoth, "waiting for the cache", func(ctx context.Context) error { return r.server.awaitWarm(ctx) }},
		{r.wants(Queries), "asking new questions", r.measureQueries},
		{r.wants(Campaigns), "ranking by scores", r.measureScores},
		{r.wants(Campaigns), "suggesting rules", r.measureSuggestions},
		{r.wants(Repeat), "repeating selections at fixed rates", r.measureRepeats},
		{r.wants(Busy), "asking during a build", r.measureBusy},
		{r.wants(First), "asking just after restarts", r.measureRestarts},
		{r.wants(Pools), "publishing, snapshotting and reading pools", r.measurePools},
		{r.wants(Live), "updating live tags under published pools", r.measureLive},
		{r.wants(Traffic), "measuring traffic", r.measureTraffic},
		{r.wants(Streams), "sending rows to streams", r.measureStreams},
		{r.wants(Small), "timing the commands on a small catalogue", r.measureSmall},
	} {
		if !step.wanted {
			continue
		}
		r.Log.Info(step.doing)
		if err := step.do(ctx); err != nil {
			return fmt.Errorf("%s: %w", step.doing, err)
		}
	}
	r.noteMemory()
	r.report.judge()
	return nil
}

// generate writes the files, unless an earlier run has.
func (r *run) generate(ctx context.Context, files baseline.Files) error {
	if _, err := os.Stat(filepath.Join(files.Dir, "assort.yaml")); err == nil {
		return nil
	}
	return files.Write(ctx, r.db, files.Dir)
}
