package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/pool"
)

// ApprovalList is requests to publish, newest first.
type ApprovalList struct {
	Approvals []pool.Approval `json:"approvals" nullable:"false"`
}

type (
	previewInput struct {
		PoolPath
		Limit int `query:"limit" default:"20" doc:"How many of those who join, and of those who leave, to name: 1,000,000 at most, and 1,000 for each dependant."`
	}
	trialInput struct {
		PoolPath
		Limit int `query:"limit" default:"20" doc:"How many members, joiners and leavers to name, as in a preview."`
		Body  pool.Draft
	}
	publishInput struct {
		Edit
		Body *pool.PublishRequest
	}
	publishOutput struct {
		Status int
		Body   *pool.Outcome
	}
	freezeInput struct {
		PoolPath
		Body *pool.FreezeRequest
	}
	decisionInput struct {
		PoolPath
		Body pool.Decision
	}
)

func answerPublish(outcome *pool.Outcome, err error) (*publishOutput, error) {
	if err == nil && outcome.State == pool.Pending {
		return &publishOutput{http.StatusAccepted, outcome}, nil
	}
	return &publishOutput{http.StatusOK, outcome}, err
}

func (s *server) routePublishing() {
	route(s, operation(auth.ReadPools, http.MethodGet, "/pools/{name}/preview", "preview-pool", "Show who would join and leave at a publish"),
		func(ctx context.Context, in *previewInput) (*pool.Preview, error) {
			return s.Pools.Preview(ctx, in.name(), in.Limit)
		})
	route(s, operation(auth.EditPools, http.MethodPost, "/pools/{name}/preview", "try-draft", "Preview a draft without saving it"),
		func(ctx context.Context, in *trialInput) (*pool.Trial, error) {
			return s.Pools.Try(ctx, in.name(), in.Body, in.Limit)
		})

	publish := operation(auth.EditPools, http.MethodPost, "/pools/{name}/publish", "publish-pool", "Publish a pool's latest version")
	publish.Responses = map[string]*huma.Response{"202": responseOf[pool.Outcome](s, "Nothing changes until someone approves.")}
	register(s, publish, func(ctx context.Context, in *publishInput) (*publishOutput, error) {
		var request pool.PublishRequest
		if in.Body != nil {
			request = *in.Body
		}
		var outcome *pool.Outcome
		err := s.conditionally(ctx, in.Edit, func(checked *int) (err error) {
			if checked != nil && request.Version == 0 {
				request.Version = *checked
			}
			outcome, err = s.Pools.Publish(ctx, in.name(), request)
			return err
		})
		return answerPublish(outcome, err)
	})
	register(s, operation(auth.EditPools, http.MethodPost, "/pools/{name}/unpublish", "unpublish-pool", "Take a pool away from its consumers"),
		s.removing(s.Pools.Unpublish))

	route(s, operation(auth.ReadPools, http.MethodGet, "/approvals", "list-pending", "List the requests to publish that await a decision"),
		func(ctx context.Context, _ *struct{}) (ApprovalList, error) {
			approvals, err := s.Pools.Approvals(ctx, "")
			return ApprovalList{orEmpty(approvals)}, err
		})
	route(s, operation(auth.ReadPools, http.MethodGet, "/pools/{name}/approvals", "list-approvals", "List a pool's requests to publish"),
		func(ctx context.Context, in *PoolPath) (ApprovalList, error) {
			approvals, err := s.Pools.Approvals(ctx, in.name())
			return ApprovalList{orEmpty(approvals)}, err
		})
	route(s, operation(auth.ApprovePools, http.MethodPost, "/pools/{name}/approve", "approve-pool", "Approve another person's request, and publish"),
		func(ctx context.Context, in *decisionInput) (*pool.Outcome, error) {
			return s.Pools.Approve(ctx, in.name(), in.Body)
		})
	route(s, operation(auth.ApprovePools, http.MethodPost, "/pools/{name}/reject", "reject-pool", "Turn a request down"),
		func(ctx context.Context, in *decisionInput) (*pool.Approval, error) {
			return s.Pools.Reject(ctx, in.name(), in.Body)
		})
}

func (s *server) routeFreezing() {
	add := func(verb, summary string, frozen bool) {
		op := operation(auth.EditPools, http.MethodPost, "/pools/{name}/"+verb, verb+"-pool", summary)
		op.Responses = map[string]*huma.Response{"202": responseOf[pool.Outcome](s, "Nothing changes until someone approves.")}
		register(s, op, func(ctx context.Context, in *freezeInput) (*publishOutput, error) {
			if in.Body == nil {
				in.Body = &pool.FreezeRequest{}
			}
			return answerPublish(s.Pools.SetFrozen(ctx, in.name(), frozen, *in.Body))
		})
	}
	add("freeze", "Keep a published pool's list and order through builds and live updates", true)
	add("unfreeze", "Let a frozen pool choose its members again", false)
}
