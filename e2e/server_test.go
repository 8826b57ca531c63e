package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/client"
)

// engines are the routes that must all give the same answer; "" is the default.
var engines = []string{"clickhouse", "search", ""}

var servedAt = regexp.MustCompile(`(?:url=|Open +)(http://[^/\s]+)`)

// server is a running `assort serve` or `assort demo`.
type server struct {
	*process
	url, token string
}

func (s *shop) serve(command string, flags ...string) *server {
	s.t.Helper()
	srv := &server{process: s.start(append([]string{command, "--listen", "127.0.0.1:0"}, flags...)...), token: s.token}
	srv.await("it is ready", func() bool {
		found := servedAt.FindStringSubmatch(srv.stdout.String() + srv.stderr.String())
		if found == nil {
			return false
		}
		srv.url = found[1]
		status, _ := srv.send("GET /readyz", nil)
		return status == http.StatusOK
	})
	return srv
}

// send makes a call such as "GET /healthz".
func (s *server) send(call string, body any) (status int, answer string) {
	s.t.Helper()
	method, path, _ := strings.Cut(call, " ")
	var text []byte
	if body != nil {
		var err error
		text, err = json.Marshal(body)
		must(s.t, err)
	}
	request, err := http.NewRequest(method, s.url+path, bytes.NewReader(text))
	must(s.t, err)
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	text, err = io.ReadAll(response.Body)
	must(s.t, err)
	return response.StatusCode, string(text)
}

// try makes a call under /api/v1.
func (s *server) try(call string, body any) (status int, answer object) {
	s.t.Helper()
	status, text := s.send(strings.Replace(call, " ", " /api/v1", 1), body)
	must(s.t, client.Decode([]byte(text), &answer))
	return status, answer
}

// call makes a call under /api/v1 that must succeed.
func (s *server) call(call string, body any) object {
	s.t.Helper()
	status, answer := s.try(call, body)
	if status >= http.StatusMultipleChoices {
		s.t.Fatalf("%s %v: %d %v", call, body, status, answer)
	}
	return answer
}

// build runs a forced build and returns its report.
func (s *server) build(day string) (report object) {
	s.t.Helper()
	id := s.call("POST /builds", object{"day": day, "force": true})["id"]
	s.await("the build ends", func() bool {
		report = s.call(fmt.Sprint("GET /builds/", id), nil)
		return report["state"] != "running"
	})
	s.awaitCache()
	return report
}

// awaitCache makes sure that the default route tests the column cache.
func (s *server) awaitCache() {
	s.t.Helper()
	s.await("the cache is warm", func() bool {
		_, metrics := s.send("GET /metrics", nil)
		return strings.Contains(metrics, "\nassort_cache_warming 0\n")
	})
}

// wantFields checks an answer against a YAML description of it.
func wantFields(t *testing.T, subject any, got object, description string) {
	t.Helper()
	var want any
	must(t, yaml.Unmarshal([]byte(description), &want))
	if diff := mismatch(want, got); diff != "" {
		t.Errorf("%v (-want +got):\n%s", subject, diff)
	}
}

// mismatch compares objects by the wanted fields alone, lists whole and in
// order, and numbers by their exact values.
func mismatch(want, got any) string { return cmp.Diff(trim(want, want), trim(got, want)) }

type number string

func trim(value, like any) any {
	switch value := value.(type) {
	case object:
		fields, _ := like.(object)
		kept := object{}
		for name, field := range fields {
			kept[name] = trim(value[name], field)
		}
		return kept
	case []any:
		items, _ := like.([]any)
		kept := append([]any{}, value...)
		for i := range min(len(value), len(items)) {
			kept[i] = trim(value[i], items[i])
		}
		return kept
	case int, float64, json.Number:
		return number(decimal.RequireFromString(fmt.Sprint(value)).String())
	}
	return value
}
