package api

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/assort-dev/assort/selection/upkeep"
)

var (
	byEngine      = []string{"engine"}
	lagUpdates    = prometheus.NewDesc("assort_live_engine_lag_updates", "Live changes that an engine has yet to be given.", byEngine, nil)
	lagSeconds    = prometheus.NewDesc("assort_live_engine_lag_seconds", "The age of the oldest of them.", byEngine, nil)
	engineFailing = prometheus.NewDesc("assort_live_engine_failing", "1 if the last write or check of an engine's live values failed.", byEngine, nil)
	liveRepairs   = prometheus.NewDesc("assort_live_engine_repairs_total", "Checks that found an engine to differ from the live log.", byEngine, nil)
)

// upkeepCollector reports how the engines keep up with live values.
type upkeepCollector struct{ keeper *upkeep.Keeper }

func (upkeepCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{lagUpdates, lagSeconds, engineFailing, liveRepairs} {
		out <- desc
	}
}

func (u upkeepCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), readyTimeout)
	defer cancel()
	for _, status := range u.keeper.Status(ctx) {
		out <- prometheus.MustNewConstMetric(lagUpdates, prometheus.GaugeValue, float64(status.LagUpdates), status.Engine)
		out <- prometheus.MustNewConstMetric(lagSeconds, prometheus.GaugeValue, status.LagSeconds, status.Engine)
		out <- prometheus.MustNewConstMetric(engineFailing, prometheus.GaugeValue, oneIf(status.Failing), status.Engine)
		out <- prometheus.MustNewConstMetric(liveRepairs, prometheus.CounterValue, float64(status.Repairs), status.Engine)
	}
}
