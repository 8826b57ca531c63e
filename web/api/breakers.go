package api

import (
	"context"
	"slices"
)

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
