package api

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/selection"
)

// Padding takes a request past shortBody, and so to huma.
func TestHotRoutesAnswerAsHumaDoes(t *testing.T) {
	handler := published(t)
	publishPool(t, handler, "price", `{"rule": "price < 5"}`)
	values := []string{
		`null`, `0`, `3`, `-1`, `2.0`, `1e1`, `99999999999999999999`, `true`, `""`, `"price > 3"`, `"clickhouse"`, `"2026-02-30"`,
		`[]`, `["price"]`, `["k1", "big"]`, `[null]`, `[1]`, `{}`, `{"a": 1}`, `{"parts": [{}]}`, `{"parts": [{"tag": "price"}]}`,
	}
	bodies := []string{`{}`, `null`, `[]`, `3`, `{} {}`, `{}]`, `{"rule"`, `{"RULE": "price > 3"}`, `{"rule": 1, "rule": ""}`, `{"other": 1}`}
	var document struct {
		Components struct {
			Schemas map[string]struct{ Properties map[string]map[string]any }
		}
	}
	if err := json.Unmarshal(send(handler, "GET /api/openapi.json", "").Body.Bytes(), &document); err != nil {
		t.Fatal(err)
	}
	for call, schema := range map[string]string{"POST /api/v1/select": "SelectionRequest", "POST /api/v1/membership": "PoolMembershipRequest"} {
		fields := document.Components.Schemas[schema].Properties
		if len(fields) == 0 {
			t.Fatalf("%s has no fields", schema)
		}
		for name, field := range fields {
			for keyword := range field {
				if !slices.Contains([]string{"type", "description", "items", "format", "additionalProperties", "$ref"}, keyword) {
					t.Errorf("%s.%s has a %s, which a hot route does not apply", schema, name, keyword)
				}
			}
			for _, value := range values {
				bodies = append(bodies, fmt.Sprintf(`{%q: %s}`, name, value))
			}
		}
		for _, body := range bodies {
			hot, slow := send(handler, call, body), send(handler, call, strings.Repeat(" ", shortBody)+body)
			if hot.Code != slow.Code || hot.Body.String() != slow.Body.String() {
				t.Errorf("%s %s: got %d %s; through huma %d %s", call, body, hot.Code, hot.Body, slow.Code, slow.Body)
			}
		}
	}
}

func TestSelectionIsWrittenAsEncodingJSONWouldWriteIt(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
	value := rapid.OneOf(text.AsAny(), rapid.Int64().AsAny(), rapid.Bool().AsAny(), rapid.Float64Range(-1e30, 1e30).AsAny(),
		rapid.SliceOfN(text, 1, 3).AsAny(), rapid.SampledFrom([]any{nil, json.Number("-1234567890123456.70")}))
	rapid.Check(t, func(t *rapid.T) {
		answer := &selection.Answer{
			Count: rapid.Uint64().Draw(t, "count"), Next: text.Draw(t, "next"), Items: []selection.Item{},
			Columns: rapid.SliceOfNDistinct(rapid.String(), 0, 4, rapid.ID).Draw(t, "columns"),
		}
		for _, key := range rapid.SliceOfN(text, 0, 3).Draw(t, "keys") {
			item := selection.Item{Key: key, Tags: map[string]any{}}
			for _, name := range answer.Columns {
				item.Tags[name] = value.Draw(t, "value")
			}
			answer.Items = append(answer.Items, item)
		}
		decoded := func(text []byte, err error) (value any) {
			if err != nil || !json.Valid(text) || client.Decode(text, &value) != nil {
				t.Fatalf("wrote %s, %v", text, err)
			}
			return value
		}
		if diff := cmp.Diff(decoded(json.Marshal(answer)), decoded(appendSelection(nil, answer))); diff != "" {
			t.Fatal(diff)
		}
	})
}

// status keeps nothing else of an answer, so that a benchmark counts only the handler's garbage.
type status struct {
	header http.Header
	code   int
}

func (s *status) Header() http.Header         { return s.header }
func (s *status) WriteHeader(code int)        { s.code = code }
func (s *status) Write(p []byte) (int, error) { return len(p), nil }

// benchmarkRoute measures all that happens between the socket and the answer.
func benchmarkRoute(b *testing.B, handler http.Handler, path string, body func(i int) string) {
	request := httptest.NewRequest(http.MethodPost, path, nil)
	request.Header.Set("Authorization", "Bearer token")
	request.Header.Set("Content-Type", "application/json")
	answer := &status{header: http.Header{}}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		text := body(i)
		request.Body, request.ContentLength = io.NopCloser(strings.NewReader(text)), int64(len(text))
		if handler.ServeHTTP(answer, request); answer.code != http.StatusOK {
			b.Fatal(send(handler, "POST "+path, text).Body)
		}
	}
}

func BenchmarkRepeatedSelect(b *testing.B) {
	benchmarkRoute(b, published(b), "/api/v1/select", func(int) string {
		return `{"rule": "price > 1 and title contains 'number'", "sort": ["-price"]}`
	})
}

func BenchmarkUnseenSelect(b *testing.B) {
	benchmarkRoute(b, published(b), "/api/v1/select", func(i int) string {
		return fmt.Sprintf(`{"rule": "price > 1 and price < %d", "sort": ["-price"]}`, 100+i)
	})
}

func BenchmarkMembershipOf100Keys(b *testing.B) {
	handler := published(b)
	for i := range 200 {
		publishPool(b, handler, fmt.Sprint("pool-", i), fmt.Sprintf(`{"rule": "price >= %d", "limit": 10}`, i%20))
	}
	keys := make([]string, 100)
	for i := range keys {
		keys[i] = fmt.Sprintf(`"k%d"`, i)
	}
	body := `{"keys": [` + strings.Join(keys, ",") + `]}`
	benchmarkRoute(b, handler, "/api/v1/membership", func(int) string { return body })
}
