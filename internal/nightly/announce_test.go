package nightly

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/webhook"
)

func TestHeldAndFailedBuildsCallTheWebhookBeforeCloseReturns(t *testing.T) {
	events := make(chan event, 10)
	var calls atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var e event
		switch {
		case json.NewDecoder(r.Body).Decode(&e) != nil || r.Header.Get(webhook.SignatureHeader) == "":
			w.WriteHeader(http.StatusBadRequest)
		case e.Event == "build.failed" && calls.Add(1) <= 2:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			events <- e
		}
	}))
	defer receiver.Close()
	s := newShop(t)
	s.config.Builds = Builds{Webhook: receiver.URL, WebhookSecret: "key"}
	s.open().build(Request{}, meta.Published)
	s.write("products.csv", products(5))
	held := s.build(on("2999-01-01"), meta.Held)
	s.write("products.csv", products(0))
	s.build(Request{}, meta.Failed)
	s.Close()

	if len(events) != 2 {
		t.Fatalf("got %d events, want 2", len(events))
	}
	first, second := <-events, <-events
	same(t, "text", first.Text, "assort build 2 for 2999-01-01 held: "+held.Error)
	same(t, "holds", first.Build.Holds, held.Holds)
	same(t, "events", []string{first.Event, second.Event}, []string{"build.held", "build.failed"})
	if len(held.Warnings) != 1 || !strings.Contains(held.Warnings[0], "in the future") {
		t.Errorf("warnings are %q", held.Warnings)
	}
}

func TestRefusedWebhookIsLoggedWithoutItsURL(t *testing.T) {
	receiver := httptest.NewServer(http.NotFoundHandler())
	defer receiver.Close()
	s := newShop(t)
	s.config.Builds.Webhook = receiver.URL + "/hush"
	s.write("products.csv", products(0))
	s.open().build(Request{}, meta.Failed)
	s.Close()
	if !s.logged("answered 404") || s.logged("hush") {
		t.Error(s.log.String())
	}
}
