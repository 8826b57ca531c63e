package api

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/lanes"
	"github.com/assort-dev/assort/olap/advisor"
	"github.com/assort-dev/assort/selection/answers"
)

func (s *server) routeAdvisor() {
	route(s, operation(auth.ReadCatalogue, http.MethodGet, "/advice", "advise", "Suggest settings that would speed up the slowest queries"),
		func(ctx context.Context, _ *struct{}) (*advisor.Tuning, error) { return s.Advisor.Advise(ctx) })
}

// queryCollectors reports on the lanes and the stores of whole answers.
func (d Deps) queryCollectors() (all []prometheus.Collector) {
	counter := func(name, help string, labels prometheus.Labels, read func() float64) {
		all = append(all, prometheus.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}, read))
	}
	gauge := func(name, help string, labels prometheus.Labels, read func() float64) {
		all = append(all, prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, read))
	}
	if d.Lanes == nil {
		return nil
	}
	for _, kind := range []lanes.Kind{lanes.Light, lanes.Heavy} {
		lane := prometheus.Labels{"lane": string(kind)}
		gauge("assort_lane_running", "Queries that are in ClickHouse.", lane, func() float64 { return float64(d.Lanes.Stats(kind).Running) })
		gauge("assort_lane_waiting", "Queries in the queue.", lane, func() float64 { return float64(d.Lanes.Stats(kind).Waiting) })
		counter("assort_lane_admitted_total", "Queries that were run.", lane, func() float64 { return float64(d.Lanes.Stats(kind).Admitted) })
		counter("assort_lane_refused_total", "Queries that found the queue full.", lane, func() float64 { return float64(d.Lanes.Stats(kind).Refused) })
		counter("assort_lane_wait_seconds_total", "Time spent in the queue.", lane, func() float64 { return d.Lanes.Stats(kind).Waited.Seconds() })
	}
	for route, stats := range map[string]func() answers.Stats{"select": d.Selection.AnswerStats, "query": d.Olap.AnswerStats} {
		for from, read := range map[string]func() uint64{
			"memory": func() uint64 { return stats().Kept }, "flight": func() uint64 { return stats().Joined },
			"shared": func() uint64 { return stats().Shared }, "engine": func() uint64 { return stats().Computed },
		} {
			counter("assort_answers_total", "Whole answers, by where they came from.", prometheus.Labels{"route": route, "from": from}, func() float64 { return float64(read()) })
		}
		gauge("assort_answers_bytes", "Memory that whole answers hold.", prometheus.Labels{"route": route}, func() float64 { return float64(stats().Bytes) })
	}
	counter("assort_shared_cache_failures_total", "Calls to Redis or Valkey that failed.", nil, func() float64 { return float64(d.Olap.AnswerStats().SharedFailures) })
	return all
}
