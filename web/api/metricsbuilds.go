package api

import (
	"context"

	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/selection"
)

// newestBuildFigures reads the store at each scrape, so they outlive a restart.
func (d Deps) newestBuildFigures(ctx context.Context, out sink) error {
	builds, err := d.Store.Builds(ctx, 1)
	if err != nil {
		return err
	}
	last := &meta.Build{}
	if len(builds) > 0 {
		last = builds[0]
		out.gauge("assort_last_build_start_timestamp_seconds", "When the newest build began.", float64(last.Started.Unix()))
	}
	out.counter("assort_builds_total", "Builds begun in this data folder.", float64(last.ID))
	for _, state := range []meta.State{meta.Running, meta.Published, meta.Held, meta.Failed} {
		out.gauge("assort_last_build_state", "1 for the state of the newest build.", oneIf(state == last.State), "state", string(state))
	}
	if last.Finished != nil {
		out.gauge("assort_last_build_duration_seconds", "How long the newest build took, once it has ended.", last.Finished.Sub(last.Started).Seconds())
	}
	return nil
}

// buildFigures describes the served build, and the newest that has ended.
func (d Deps) buildFigures(ctx context.Context, out sink) error {
	if gen, unbuilt := d.Store.Current(ctx); unbuilt == nil {
		out.gauge("assort_serving_day_timestamp_seconds", "The start of the day being served.", float64(gen.Day.Start(gen.Zone.Location).Unix()))
		out.gauge("assort_serving_products", "Products in the build being served.", float64(gen.Products))
		out.gauge("assort_serving_search_indices", "Its search indices; 0 if ClickHouse answers alone.", float64(len(gen.Indices)))
	}
	builds, err := d.Store.Builds(ctx, 2)
	if len(builds) > 0 && builds[0].State == meta.Running {
		builds = builds[1:]
	}
	if len(builds) == 0 {
		return err
	}
	ended, stages, repairs := builds[0], map[string]float64{}, map[string]float64{selection.EngineClickHouse: 0, selection.EngineSearch: 0}
	var loaded, rejected, unmatched uint64
	for _, source := range ended.Sources {
		loaded, rejected, unmatched = loaded+source.Loaded, rejected+source.Rejected, unmatched+source.Unmatched
	}
	for outcome, rows := range map[string]uint64{"loaded": loaded, "rejected": rejected, "unmatched": unmatched} {
		out.gauge("assort_build_rows", "Rows of all sources in the newest build that has ended.", float64(rows), "outcome", outcome)
	}
	for _, stage := range ended.Stages {
		stages[stage.Name] += stage.Seconds
	}
	for stage, seconds := range stages {
		out.gauge("assort_build_stage_seconds", "How long each stage of that build took.", seconds, "stage", stage)
	}
	for _, repair := range ended.Repairs {
		repairs[repair.Engine]++
	}
	for engine, categories := range repairs {
		out.gauge("assort_build_repairs", "Repairs of categories that reconciling that build called for.", categories, "engine", engine)
	}
	out.gauge("assort_build_warnings", "Warnings of that build.", float64(len(ended.Warnings)))
	out.gauge("assort_build_flagged_pools", "Pools that kept their last good members in that build.", float64(len(ended.Pools.Flagged)))
	return nil
}
