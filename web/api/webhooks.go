package api

import (
	"context"
	"net/http"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/webhook"
)

// WebhookList is every webhook target, by name.
type WebhookList struct {
	Webhooks []*webhook.Target `json:"webhooks" nullable:"false"`
}

// WebhookPath is the part of a route that names a webhook target.
type WebhookPath struct {
	Name string `path:"name"`
}

type setWebhookInput struct {
	WebhookPath
	Body webhook.Subscription
}

type deliveriesInput struct {
	WebhookPath
	State  webhook.State `query:"state" enum:"pending,delivered,failed"`
	Before int64         `query:"before" minimum:"1" doc:"The next of an earlier page."`
	Limit  int           `query:"limit" default:"20" minimum:"1" maximum:"1000"`
}

type deliveryInput struct {
	WebhookPath
	ID int64 `path:"id"`
}

func (s *server) routeWebhooks() {
	const one = "/webhooks/{name}"
	route(s, operation(auth.Administer, http.MethodGet, "/webhooks", "list-webhooks", "List the webhooks"),
		func(ctx context.Context, _ *struct{}) (WebhookList, error) {
			targets, err := s.Webhooks.Targets(ctx)
			return WebhookList{targets}, err
		})
	route(s, operation(auth.Administer, http.MethodPut, one, "set-webhook", "Make a webhook, or change one"),
		func(ctx context.Context, in *setWebhookInput) (*webhook.Target, error) {
			return s.Webhooks.Set(ctx, in.Name, in.Body)
		})
	route(s, operation(auth.Administer, http.MethodDelete, one, "delete-webhook", "Delete a webhook and its log"),
		func(ctx context.Context, in *WebhookPath) (*webhook.Target, error) {
			return s.Webhooks.Delete(ctx, in.Name)
		})
	route(s, operation(auth.Administer, http.MethodPost, one+"/secret", "renew-webhook-secret", "Make a new secret"),
		func(ctx context.Context, in *WebhookPath) (*webhook.Target, error) {
			return s.Webhooks.RenewSecret(ctx, in.Name)
		})
	route(s, operation(auth.Administer, http.MethodPost, one+"/test", "test-webhook", "Send a test event, and say how that went"),
		func(ctx context.Context, in *WebhookPath) (*webhook.Delivery, error) {
			return s.Webhooks.Test(ctx, in.Name)
		})
	route(s, operation(auth.Administer, http.MethodGet, one+"/deliveries", "list-deliveries", "Read a webhook's log, newest first"),
		func(ctx context.Context, in *deliveriesInput) (*webhook.DeliveryPage, error) {
			return s.Webhooks.Deliveries(ctx, in.Name, in.State, in.Before, in.Limit)
		})
	route(s, operation(auth.Administer, http.MethodPost, one+"/deliveries/{id}/redeliver", "redeliver", "Send a delivery again"),
		func(ctx context.Context, in *deliveryInput) (*webhook.Delivery, error) {
			return s.Webhooks.Redeliver(ctx, in.Name, in.ID)
		})
	route(s, operation(auth.Administer, http.MethodPost, one+"/deliveries/{id}/skip", "skip-delivery", "Give up a delivery that waits"),
		func(ctx context.Context, in *deliveryInput) (*webhook.Delivery, error) {
			return s.Webhooks.Skip(ctx, in.Name, in.ID)
		})
}
