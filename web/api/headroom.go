package api

import "context"

func (d Deps) headroomFigures(_ context.Context, out sink) error {
	if d.Headroom == nil {
		return nil
	}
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
