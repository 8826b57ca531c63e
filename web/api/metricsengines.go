package api

import (
	"context"
	"slices"

	"github.com/assort-dev/assort/internal/doctor"
)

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

func (d Deps) breakerFigures(_ context.Context, out sink) error {
	all := d.Breakers
	if d.Selection != nil {
		all = append(slices.Clip(all), d.Selection.SearchBreaker())
	}
	for _, b := range all {
		stats := b.Stats()
		out.gauge("assort_breaker_open", "1 from when an engine keeps failing until it has answered again.", oneIf(stats.Open), "breaker", stats.Name)
		out.counter("assort_breaker_trips_total", "Times that the breaker has opened.", float64(stats.Trips), "breaker", stats.Name)
		out.counter("assort_breaker_refused_total", "Requests that it kept from the engine.", float64(stats.Refused), "breaker", stats.Name)
	}
	return nil
}

func (d Deps) headroomFigures(_ context.Context, out sink) error {
	stats := d.Headroom.Stats()
	for priority, paused := range stats.Paused {
		out.gauge("assort_throttle_paused", "Pieces of work that are waiting for a busy ClickHouse server.", float64(paused), "priority", priority)
		out.counter("assort_throttle_paused_seconds_total", "The length of the pauses that have ended.", stats.Seconds[priority], "priority", priority)
	}
	for resource, percent := range stats.Others {
		out.gauge("assort_throttle_usage_ratio", "What other work takes of the busiest server, while there is work to pause.", percent/100, "resource", resource)
	}
	return nil
}
