package api

import "context"

func (d Deps) liveFigures(ctx context.Context, out sink) error {
	status, err := d.Live.Figures(ctx)
	if err != nil {
		return err
	}
	for outcome, count := range map[string]uint64{"applied": status.Applied, "stale": status.Stale, "rejected": status.Rejected} {
		out.counter("assort_live_updates_total", "Live updates, by what became of them.", float64(count), "outcome", outcome)
	}
	out.gauge("assort_live_position", "The last batch in the live log.", float64(status.Position))
	out.gauge("assort_live_log_bytes", "The size of the live log.", float64(status.LogBytes))
	out.gauge("assort_live_values", "Pairs of key and tag that have an update.", float64(status.Values))
	out.gauge("assort_live_waiting_keys", "Keys with updates and no product.", float64(status.Waiting))
	if kafka := status.Kafka; kafka != nil {
		out.gauge("assort_live_kafka_behind_records", "Records that wait in the topic of live updates.", float64(kafka.Behind))
		out.gauge("assort_live_kafka_failing", "1 while that topic cannot be read.", oneIf(kafka.Error != ""))
	}
	return nil
}

// upkeepFigures says how the engines keep up with live values.
func (d Deps) upkeepFigures(ctx context.Context, out sink) error {
	for _, lag := range d.Upkeep.Status(ctx) {
		engine := []string{"engine", lag.Engine}
		out.gauge("assort_live_engine_lag_updates", "Live changes that an engine has yet to be given.", float64(lag.LagUpdates), engine...)
		out.gauge("assort_live_engine_lag_seconds", "The age of the oldest of them.", lag.LagSeconds, engine...)
		out.gauge("assort_live_engine_failing", "1 if the last write or check of an engine's live values failed.", oneIf(lag.Failing), engine...)
		out.counter("assort_live_engine_repairs_total", "Checks that found an engine to differ from the live log.", float64(lag.Repairs), engine...)
	}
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
