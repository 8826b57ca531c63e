package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// flaky returns a client whose first request is cut off midway through its answer.
func flaky(t *testing.T) (*Client, *atomic.Int32) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"price": 12345678901234567.10`)
		if requests.Add(1) == 1 {
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, `}`)
	}))
	t.Cleanup(server.Close)
	return New(func(context.Context) (Endpoint, error) { return Endpoint{URL: server.URL}, nil }), &requests
}

func TestQuestionIsPutAgainWhenItsAnswerBreaksOff(t *testing.T) {
	client, _ := flaky(t)
	var answer map[string]any
	if err := client.Ask(t.Context(), "/select", nil, &answer); err != nil || answer["price"] != json.Number("12345678901234567.10") {
		t.Errorf("got %v, %v", answer, err)
	}
}

func TestFileIsBegunAgainOnlyWithAnotherProcess(t *testing.T) {
	for _, succeeded := range []bool{false, true} {
		client, requests := flaky(t)
		locate := client.locate
		client.locate = func(ctx context.Context) (Endpoint, error) {
			endpoint, err := locate(ctx)
			if succeeded && requests.Load() > 0 {
				endpoint.Token = "the next owner's"
			}
			return endpoint, err
		}
		var file strings.Builder
		err := client.Save(t.Context(), "/select/export", struct{}{}, func(fill func(io.Writer) error) error {
			file.Reset()
			return fill(&file)
		})
		if whole := json.Valid([]byte(file.String())); whole != succeeded || (err == nil) != succeeded {
			t.Errorf("with a successor %v: got %s, %v", succeeded, &file, err)
		}
	}
}

func TestChangeIsNeverMadeTwice(t *testing.T) {
	client, requests := flaky(t)
	if err := client.Do(t.Context(), "/builds/rollback", nil, new(any)); err == nil || requests.Load() != 1 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

func TestRefusalCarriesItsCause(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"status": 400, "detail": "unknown tag"}`, http.StatusBadRequest)
	}))
	defer server.Close()
	client := New(func(context.Context) (Endpoint, error) { return Endpoint{URL: server.URL}, nil })
	problem, ok := errors.AsType[*Problem](client.Get(t.Context(), "/tags", new(any)))
	if !ok || problem.Detail != "unknown tag" {
		t.Errorf("got %v", problem)
	}
}
