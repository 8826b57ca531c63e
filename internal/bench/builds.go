package bench

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/bench/baseline"
	"github.com/assort-dev/assort/internal/meta"
)

// lastLoadStage is the build's stage that ends its merge and load.
const lastLoadStage = "load clickhouse"

// startFresh starts a server that has built nothing, on the shared engines.
// Their addresses are all that its config adds to the catalogue's.
func (r *run) startFresh(ctx context.Context, searchSettings string, more ...string) error {
	return r.startOn(ctx, r.files.Config("../files"), searchSettings, more...)
}

// startOn is startFresh for the files that another config describes.
func (r *run) startOn(ctx context.Context, files, searchSettings string, more ...string) error {
	const passwordVariable = "ASSORT_BENCH_PASSWORD"
	if err := r.clear(ctx); err != nil {
		return fmt.Errorf("remove an earlier run's tables and indices: %w", err)
	}
	config := files + fmt.Sprintf("clickhouse:\n  addresses: [%q]\n  user: %s\n  password: ${%s}\n  shares_files: true\nsearch: {%s}\n",
		r.clickhouse.Address, r.clickhouse.User, passwordVariable, searchSettings)
	site, err := newSite(r.Program, filepath.Join(r.dir, "assort"), config+strings.Join(more, ""), passwordVariable+"="+r.clickhouse.Password)
	if err != nil {
		return err
	}
	r.server, err = site.serve(ctx)
	return err
}

// noteMemory notes the server's peak so far.
func (r *run) noteMemory() {
	if r.server != nil {
		r.report.ServingMemory = max(r.report.ServingMemory, takePeakMemory(r.server.pid))
	}
}

func (r *run) stopServer() {
	if r.server != nil {
		r.server.stop()
		r.server = nil
	}
}

// measureLoad leaves the search engine out, which would compete for the cores.
func (r *run) measureLoad(ctx context.Context) error {
	if err := r.startFresh(ctx, "enabled: false"); err != nil {
		return err
	}
	build, err := r.server.build(ctx)
	if err != nil {
		return err
	}
	r.stopServer()
	last := slices.IndexFunc(build.Stages, func(s meta.Stage) bool { return s.Name == lastLoadStage })
	if last < 0 {
		return fmt.Errorf("the build reports no stage %q", lastLoadStage)
	}
	for _, stage := range build.Stages[:last+1] {
		r.report.Assort.TableSeconds += stage.Seconds
	}
	return nil
}

// measureBuild goes before the baseline's load, so that it meets the colder engines.
func (r *run) measureBuild(ctx context.Context) error {
	if err := r.startFresh(ctx, fmt.Sprintf("urls: [%q]", r.node.URL)); err != nil {
		return err
	}
	cost := &r.report.Assort
	takePeakMemory(r.clickhouse.PID())
	began := time.Now()
	build, err := r.server.build(ctx)
	if err != nil {
		return err
	}
	cost.Seconds, cost.Stages = time.Since(began).Seconds(), build.Stages
	cost.ServerMemory, cost.ClickHouseMemory = takePeakMemory(r.server.pid), takePeakMemory(r.clickhouse.PID())
	if err := r.weigh(ctx, assortName, cost); err != nil {
		return err
	}
	cost.FreshBytes = cost.TableBytes + cost.IndexBytes
	if err := r.awaitCompaction(ctx, cost.IndexBytes); err != nil {
		return err
	}
	return r.weigh(ctx, assortName, cost)
}

// loadBaseline keeps an earlier run's table and index, unless their load is to be timed.
func (r *run) loadBaseline(ctx context.Context) error {
	table, index, cost := baseline.Table{DB: r.db}, baseline.Index{Client: r.search}, &r.report.Baseline
	if held, err := r.holding(ctx, baseline.Name); err != nil {
		return err
	} else if held.documents == uint64(r.Products) && !r.wants(Build) {
		return r.weigh(ctx, baseline.Name, cost)
	}
	if err := errors.Join(index.Drop(ctx), table.Drop(ctx)); err != nil {
		return err
	}
	takePeakMemory(r.clickhouse.PID())
	began := time.Now()
	if err := table.Load(ctx, r.files); err != nil {
		return err
	}
	if cost.TableSeconds = time.Since(began).Seconds(); !r.wants(Build, First, Queries, Repeat, Busy, Pools) {
		return nil
	}
	if err := index.Load(ctx, r.files, table); err != nil {
		return err
	}
	cost.Seconds, cost.ClickHouseMemory = time.Since(began).Seconds(), takePeakMemory(r.clickhouse.PID())
	return r.weigh(ctx, baseline.Name, cost)
}

// weigh notes the disk that a load took, and checks that the search engine got
// every product: assort publishes without it if it fails.
func (r *run) weigh(ctx context.Context, name string, cost *BuildCost) error {
	if err := r.settle(ctx); err != nil {
		return err
	}
	held, err := r.holding(ctx, name)
	if err == nil && held.documents != uint64(r.Products) {
		err = fmt.Errorf("%s put %d of %d products into the search engine", name, held.documents, r.Products)
	}
	cost.TableBytes, cost.IndexBytes = held.tableBytes, held.indexBytes
	return err
}
