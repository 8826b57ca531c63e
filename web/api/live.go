package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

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
