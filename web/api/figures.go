package api

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/assort-dev/assort/internal/doctor"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/selection"
)

// figures is a collector that reads what it reports at each scrape. Its labels are
// assort's own words, never the name of a source, stream or pool.
type figures func(ctx context.Context, out sink) error

type sink chan<- prometheus.Metric

// gauge takes the names of its labels, and then their values.
func (out sink) gauge(name, help string, value float64, label ...string) {
	half := len(label) / 2
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, label[:half], nil), prometheus.GaugeValue, value, label[half:]...)
}

func (out sink) counter(name, help string, value float64, label ...string) {
	half := len(label) / 2
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, label[:half], nil), prometheus.CounterValue, value, label[half:]...)
}

func (figures) Describe(chan<- *prometheus.Desc) {}

func (f figures) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), readyTimeout)
	defer cancel()
	if err := f(ctx, out); err != nil {
		out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
	}
}

func (d Deps) figureCollectors() []prometheus.Collector {
	all := []prometheus.Collector{figures(d.buildFigures), figures(d.serverFigures), figures(d.breakerFigures), figures(d.headroomFigures)}
	if d.Streams != nil {
		all = append(all, figures(d.streamFigures))
	}
	if d.Doctor != nil {
		all = append(all, figures(d.engineFigures), figures(d.clusterFigures))
	}
	return all
}

// buildFigures describes the served build, and the newest that has ended.
func (d Deps) buildFigures(ctx context.Context, out sink) error {
	if gen, unbuilt := d.Store.Current(ctx); unbuilt == nil {
		out.gauge("assort_serving_products", "Products in the build being served.", float64(gen.Products))
		out.gauge("assort_serving_search_indices", "Its search indices; 0 if ClickHouse answers alone.", float64(len(gen.Indices)))
	}
	builds, err := d.Store.Builds(ctx, 2)
	if len(builds) > 0 {
		out.gauge("assort_last_build_start_timestamp_seconds", "When the newest build began.", float64(builds[0].Started.Unix()))
		if builds[0].State == meta.Running {
			builds = builds[1:]
		}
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

func (d Deps) streamFigures(ctx context.Context, out sink) error {
	f, err := d.Streams.Figures(ctx)
	out.gauge("assort_streams", "Streams in the config.", float64(f.Streams))
	out.gauge("assort_streams_failing", "Streams whose topic, features, alerts or lookups are failing.", float64(f.Failing))
	out.gauge("assort_stream_kafka_behind_records", "Records that wait in the topics of streams.", float64(f.Behind))
	out.counter("assort_stream_kafka_records_total", "Records read from those topics.", float64(f.Records))
	if err == nil {
		out.counter("assort_stream_writes_total", "Batches stored in streams.", float64(f.Writes))
		out.gauge("assort_stream_alerts_firing", "Pairs of a stream's alert and a subject that it is firing for.", float64(f.Firing))
	}
	return err
}

func (d Deps) engineFigures(ctx context.Context, out sink) error {
	for engine, up := range d.Doctor.Server.Up(ctx) {
		out.gauge("assort_engine_up", "1 if the engine or store answers.", oneIf(up), "engine", engine)
	}
	free, total, err := doctor.Space(d.Doctor.Data)
	if err == nil {
		out.gauge("assort_data_free_bytes", "Free space on the disk of the data folder.", float64(free))
		out.gauge("assort_data_size_bytes", "The size of that disk.", float64(total))
	}
	return err
}
