package nightly

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/webhook"
)

func TestHeldFailedAndInterruptedBuildsCallTheWebhook(t *testing.T) {
	type event struct {
		Type, Text string
		Data       meta.Build
	}
	events := make(chan event, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var e event
		_ = json.NewDecoder(r.Body).Decode(&e)
		events <- e
	}))
	defer receiver.Close()
	s := newShop(t).open()
	hooks := must(webhook.Start(t.Context(), s.deps.Store, webhook.Receiver{URL: receiver.URL}, s.deps.Log))
	defer hooks.Close()
	s.build(Request{}, meta.Published)
	s.write("products.csv", products(5))
	held := s.build(on("2999-01-01"), meta.Held)
	s.write("products.csv", products(0))
	s.build(Request{}, meta.Failed)
	must(s.deps.Store.Begin(t.Context(), s.today(), meta.Report{}, time.Hour))
	check(t, s.Recover(t.Context()))

	eventually(t, "three events arrive", func() bool { return len(events) == 3 })
	first, second, third := <-events, <-events, <-events
	same(t, "text", first.Text, "assort build 2 for 2999-01-01 held: "+held.Error)
	same(t, "holds", first.Data.Holds, held.Holds)
	same(t, "events", []string{first.Type, second.Type, third.Type}, []string{"build.held", "build.failed", "build.failed"})
	if len(held.Warnings) != 1 || !strings.Contains(held.Warnings[0], "in the future") {
		t.Errorf("warnings are %q", held.Warnings)
	}
}
