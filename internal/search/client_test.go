package search

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/fault"
)

func open(t *testing.T, config Config) *Client {
	t.Helper()
	client, err := Open(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

// serve answers every request alike, and returns its URL.
func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestDeadNodeIsPassedOver(t *testing.T) {
	url, _ := enginetest.Search(t)
	client := open(t, Config{URLs: []string{serve(t, hangUp), url + "/"}})
	for range 3 {
		if err := client.Ping(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRefusalCarriesTheEnginesReason(t *testing.T) {
	url, prefix := enginetest.Search(t)
	_, err := open(t, Config{URLs: []string{url}}).Search(t.Context(), Query{Indices: []string{prefix}, Body: Object{}})
	if !CausedBy(err, "index_not_found_exception") || !strings.Contains(err.Error(), prefix) || errors.Is(err, fault.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestOutagesHoldNoCredentials(t *testing.T) {
	for name, handle := range map[string]http.HandlerFunc{
		"a lost connection": hangUp,
		"a proxy's page that repeats the password": func(w http.ResponseWriter, r *http.Request) {
			_, password, _ := r.BasicAuth()
			http.Error(w, password, http.StatusBadGateway)
		},
	} {
		url := strings.Replace(serve(t, handle), "//", "//ann:hunter2@", 1)
		err := open(t, Config{URLs: []string{url}}).Ping(t.Context())
		if !errors.Is(err, fault.ErrUnavailable) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestCredentialsGoOnlyToATrustedServer(t *testing.T) {
	sent := make(chan string, 10)
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { sent <- r.Header.Get("Authorization") }))
	defer server.Close()
	urls, ca := []string{server.URL}, filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := open(t, Config{URLs: urls, APIKey: "abc"}).Ping(t.Context()); !strings.Contains(fmt.Sprint(err), "search.ca_file") || len(sent) > 0 {
		t.Fatal("an unknown certificate was trusted")
	}
	for want, config := range map[string]Config{
		"APIKey abc": {URLs: urls, CAFile: ca, APIKey: "abc"},
		"Basic YTpi": {URLs: urls, CAFile: ca, User: "a", Password: "b"},
	} {
		if err := open(t, config).Ping(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got := <-sent; got != want {
			t.Errorf("sent %q, want %q", got, want)
		}
	}
}

func TestPartialAnswerIsAnOutage(t *testing.T) {
	for name, answer := range map[string]string{
		"out of time":          `{"timed_out":true,"_shards":{"total":1,"successful":1},"hits":{"total":{"relation":"eq"}}}`,
		"no shard at all":      `{"hits":{"total":{"relation":"eq"}}}`,
		"a lower bound":        `{"_shards":{"total":1,"successful":1},"hits":{"total":{"value":10000,"relation":"gte"}}}`,
		"a failed shard":       `{"_shards":{"total":2,"successful":1,"failed":1,"failures":[{"reason":{"type":"io_exception"}}]}}`,
		"a shard with no copy": `{"_shards":{"total":2,"successful":1,"failed":0},"hits":{"total":{"relation":"eq"}}}`,
	} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"responses":[%s]}`, answer) })
		if _, err := open(t, Config{URLs: []string{url}}).Search(t.Context(), Query{Body: Object{"track_total_hits": true}}); !errors.Is(err, fault.ErrUnavailable) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}
