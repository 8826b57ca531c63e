package api

import (
	"context"

	"github.com/assort-dev/assort/internal/lanes"
	"github.com/assort-dev/assort/selection/answers"
)

func (d Deps) laneFigures(_ context.Context, out sink) error {
	for _, kind := range []lanes.Kind{lanes.Light, lanes.Heavy} {
		stats, lane := d.Lanes.Stats(kind), string(kind)
		out.gauge("assort_lane_running", "Queries that are in ClickHouse.", float64(stats.Running), "lane", lane)
		out.gauge("assort_lane_waiting", "Queries in the queue.", float64(stats.Waiting), "lane", lane)
		out.counter("assort_lane_admitted_total", "Queries that were run.", float64(stats.Admitted), "lane", lane)
		out.counter("assort_lane_refused_total", "Queries that found the queue full.", float64(stats.Refused), "lane", lane)
		out.counter("assort_lane_wait_seconds_total", "Time spent in the queue.", stats.Waited.Seconds(), "lane", lane)
	}
	return nil
}

func (d Deps) answerFigures(_ context.Context, out sink) error {
	breakdowns := d.Olap.AnswerStats()
	for route, stats := range map[string]answers.Stats{"select": d.Selection.AnswerStats(), "query": breakdowns} {
		for from, count := range map[string]uint64{"memory": stats.Kept, "flight": stats.Joined, "shared": stats.Shared, "engine": stats.Computed} {
			out.counter("assort_answers_total", "Whole answers, by where they came from.", float64(count), "route", "from", route, from)
		}
		out.gauge("assort_answers_bytes", "Memory that whole answers hold.", float64(stats.Bytes), "route", route)
	}
	out.counter("assort_shared_cache_failures_total", "Calls to Redis or Valkey that failed.", float64(breakdowns.SharedFailures))
	return nil
}

func (d Deps) cacheFigures(_ context.Context, out sink) error {
	stats := d.Cache.Stats()
	out.gauge("assort_cache_bytes", "Memory that the column cache holds.", float64(stats.Bytes))
	out.gauge("assort_cache_warming", "1 while it is filled from a new generation.", oneIf(stats.Warming))
	out.counter("assort_cache_hits_total", "Questions that it answered.", float64(stats.Hits))
	out.counter("assort_cache_misses_total", "Questions that it lacked a column for.", float64(stats.Misses))
	return nil
}
