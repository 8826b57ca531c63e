package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

func TestEventThatOneCommandCannotDeliverIsSentByALaterOne(t *testing.T) {
	var verifier atomic.Pointer[standard.Webhook]
	var received output
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if v := verifier.Load(); v == nil || v.Verify(body, r.Header) != nil {
			w.Header().Set("Retry-After", "600")
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		_, _ = received.Write(body)
	}))
	defer receiver.Close()

	shop := newShop(t, object{"products": object{"path": "absent.csv", "key": "sku"}}, nil)
	secret := strings.TrimSpace(shop.run("webhooks", "set", "ops", "--url", receiver.URL+"/old", "--event", "build.failed"))
	shop.run("webhooks", "set", "ops", "--url", receiver.URL+"/hush")
	said := shop.refuse("build") + shop.refuse("webhooks", "test", "ops")
	wantText(t, said, "will be tried again", "did not arrive: the receiver answered 503")
	wantFields(t, "the targets", shop.json("webhooks"), `{webhooks: [{name: ops, events: [build.failed], pending: 1, secret: null}]}`)

	hook, err := standard.NewWebhook(secret)
	must(t, err)
	verifier.Store(hook)
	shop.run("webhooks", "redeliver", "ops", "1")
	wantText(t, received.String(), `"type":"build.failed"`, "absent.csv")
	wantFields(t, "the log", shop.json("webhooks", "log", "ops", "--state", "delivered"),
		`{deliveries: [{id: 1, attempts: [{status: 503}, {status: 200}]}]}`)

	said += shop.run("webhooks", "log", "ops") + shop.run("webhooks") + shop.run("webhooks", "delete", "ops")
	if strings.Contains(said, "hush") || strings.Contains(said, secret) {
		t.Errorf("the URL or the secret is in:\n%s", said)
	}
	wantText(t, shop.refuse("webhooks", "log", "ops"), `no webhook "ops"`)
}
