package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fleet"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/selection/upkeep"
)

// LiveStatus is how live updates are doing, and how far each engine is behind them.
type LiveStatus struct {
	live.Status
	Engines []upkeep.EngineLag `json:"engines" nullable:"false" doc:"Empty unless a server runs."`
}

// BadRecordList is the latest updates from Kafka that were rejected.
type BadRecordList struct {
	Records []live.BadRecord `json:"records" nullable:"false" doc:"Newest first."`
}

type (
	// updatesInput is left for package live to read, which rejects updates one by one.
	updatesInput struct {
		RawBody []byte `contentType:"application/json"`
	}
	badRecordsInput struct {
		Limit int `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"Records to list."`
	}
)

func (s *server) routeLive() {
	update := operation(auth.UpdateLive, http.MethodPost, "/live", "update-live", "Update live tags")
	update.SkipValidateBody = true
	route(s, update, func(ctx context.Context, in *updatesInput) (live.Result, error) {
		result, err := s.Live.ApplyJSON(ctx, in.RawBody)
		// Readers here wait for the pools to follow, but those at the server that sent this cannot.
		if err == nil && fleet.Passed(ctx) {
			_ = s.Pools.Settle(ctx) // the updates stand regardless
		}
		return result, err
	})
	s.huma.OpenAPI().Paths[prefix+"/live"].Post.RequestBody = &huma.RequestBody{Required: true, Content: responseOf[live.Request](s, "").Content}

	route(s, operation(auth.ReadCatalogue, http.MethodGet, "/live", "get-live", "See how live updates are doing"),
		func(ctx context.Context, _ *struct{}) (LiveStatus, error) {
			status, err := s.Live.Status(ctx)
			return LiveStatus{status, s.engineLags(ctx)}, err
		})
	route(s, operation(auth.ReadCatalogue, http.MethodGet, "/live/rejects", "list-live-rejects", "List the updates from Kafka that were rejected"),
		func(ctx context.Context, in *badRecordsInput) (BadRecordList, error) {
			records, err := s.Live.BadRecords(ctx, in.Limit)
			return BadRecordList{records}, err
		})
}

func (s *server) engineLags(ctx context.Context) []upkeep.EngineLag {
	if s.Upkeep == nil {
		return []upkeep.EngineLag{}
	}
	return s.Upkeep.Status(ctx)
}

var (
	liveUpdates  = prometheus.NewDesc("assort_live_updates_total", "Live updates, by what became of them.", []string{"outcome"}, nil)
	livePosition = prometheus.NewDesc("assort_live_position", "The last batch in the live log.", nil, nil)
	liveBytes    = prometheus.NewDesc("assort_live_log_bytes", "The size of the live log.", nil, nil)
	liveValues   = prometheus.NewDesc("assort_live_values", "Pairs of key and tag that have an update.", nil, nil)
	liveWaiting  = prometheus.NewDesc("assort_live_waiting_keys", "Keys with updates and no product.", nil, nil)
	liveBehind   = prometheus.NewDesc("assort_live_kafka_behind_records", "Records that wait in the topic of live updates.", nil, nil)
	liveFailing  = prometheus.NewDesc("assort_live_kafka_failing", "1 while that topic cannot be read.", nil, nil)
)

type liveCollector struct{ live *live.Service }

func (liveCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{liveUpdates, livePosition, liveBytes, liveValues, liveWaiting, liveBehind, liveFailing} {
		out <- desc
	}
}

func (l liveCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), readyTimeout)
	defer cancel()
	status, err := l.live.Figures(ctx)
	if err != nil {
		out <- prometheus.NewInvalidMetric(livePosition, err)
		return
	}
	for outcome, count := range map[string]uint64{"applied": status.Applied, "stale": status.Stale, "rejected": status.Rejected} {
		out <- prometheus.MustNewConstMetric(liveUpdates, prometheus.CounterValue, float64(count), outcome)
	}
	gauges := map[*prometheus.Desc]float64{
		livePosition: float64(status.Position), liveBytes: float64(status.LogBytes), liveValues: float64(status.Values), liveWaiting: float64(status.Waiting),
	}
	if status.Kafka != nil {
		gauges[liveBehind], gauges[liveFailing] = float64(status.Kafka.Behind), oneIf(status.Kafka.Error != "")
	}
	for desc, value := range gauges {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value)
	}
}
