// Package client calls assort's API, and follows it from one process to the
// next when the one that answered has gone.
//
// It knows the envelope: the token, JSON with exact numbers, and problems.
// The requests and answers are the caller's.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

const (
	prefix = "/api/v1"
	// Each failed attempt means that one more process has come and gone.
	mostAttempts = 50
	retryPause   = 20 * time.Millisecond
)

// Endpoint is where the API answers.
type Endpoint struct {
	URL   string `json:"url"` // scheme, host and port
	Token string `json:"token"`
}

// Client calls the API. It is safe for concurrent use if its locate function is.
type Client struct {
	locate func(context.Context) (Endpoint, error)
	http   *http.Client
}

// New returns a client that asks locate for the endpoint before each attempt.
func New(locate func(context.Context) (Endpoint, error)) *Client {
	// No proxy may see the token, and no idle connection may hide a process's exit.
	return &Client{locate: locate, http: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
}

// Problem is the API's refusal.
type Problem struct {
	Status  int    `json:"status"`
	Detail  string `json:"detail"`
	Excerpt string `json:"excerpt"` // of a rule, with its fault underlined
}

func (p *Problem) Error() string { return p.Detail }

// Get reads path, which is under /api/v1, into answer.
func (c *Client) Get(ctx context.Context, path string, answer any) error {
	return c.call(ctx, http.MethodGet, path, nil, answer, true)
}

// Ask posts a question that changes nothing, and so may be put twice.
func (c *Client) Ask(ctx context.Context, path string, question, answer any) error {
	return c.call(ctx, http.MethodPost, path, question, answer, true)
}

// Do posts a change. It tries again only if the request cannot have been acted on.
func (c *Client) Do(ctx context.Context, path string, request, answer any) error {
	return c.call(ctx, http.MethodPost, path, request, answer, false)
}

// File is a request that is sent as it is, and not as JSON.
type File []byte

// Send is Do with another method.
func (c *Client) Send(ctx context.Context, method, path string, request, answer any) error {
	return c.call(ctx, method, path, request, answer, false)
}

// Download copies the answer at path to w as it arrives.
func (c *Client) Download(ctx context.Context, path string, w io.Writer) error {
	return c.download(ctx, path, nil, w)
}

// Save is Download into a file that replace fills and puts in place. It posts
// the question if there is one, and begins again if the process that was answering has gone.
func (c *Client) Save(ctx context.Context, path string, question any, replace func(fill func(io.Writer) error) error) error {
	for {
		before, err := c.locate(ctx)
		if err != nil {
			return err
		}
		err = replace(func(w io.Writer) error { return c.download(ctx, path, question, w) })
		if !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		if now, failure := c.locate(ctx); failure != nil || now == before {
			return errors.Join(err, failure)
		}
	}
}

func (c *Client) download(ctx context.Context, path string, question any, w io.Writer) error {
	method := http.MethodGet
	if question != nil {
		method = http.MethodPost
	}
	sent, err := payloadOf(question)
	if err != nil {
		return err
	}
	return c.exchange(ctx, method, path, sent, func(body io.Reader) error {
		if _, err := io.Copy(w, body); err != nil {
			return fmt.Errorf("download %s: %w", path, err)
		}
		return nil
	}, true)
}

// Decode reads JSON, keeping the digits of numbers whose type is left open.
func Decode(text []byte, answer any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(answer)
}

func (c *Client) call(ctx context.Context, method, path string, request, answer any, repeatable bool) error {
	body, err := payloadOf(request)
	if err != nil {
		return err
	}
	return c.exchange(ctx, method, path, body, func(body io.Reader) error {
		text, err := io.ReadAll(body)
		if err != nil {
			return lostError{err}
		}
		if answer == nil {
			return nil
		}
		return Decode(text, answer)
	}, repeatable)
}

// payload is a request's body, with its media type.
type payload struct {
	data []byte
	kind string
}

func payloadOf(request any) (body payload, err error) {
	body.kind = "application/json"
	if file, isFile := request.(File); isFile {
		if len(file) == 0 {
			return body, errors.New("the file is empty")
		}
		body = payload{file, "application/octet-stream"}
	} else if request != nil {
		body.data, err = json.Marshal(request)
	}
	return body, err
}

// lostError is an exchange that broke off.
type lostError struct{ cause error }

func (e lostError) Error() string {
	return "lost the assort process that was answering: " + e.cause.Error()
}
func (e lostError) Unwrap() error { return e.cause }

func (c *Client) exchange(ctx context.Context, method, path string, body payload, read func(io.Reader) error, repeatable bool) error {
	for attempt := 1; ; attempt++ {
		err := c.attempt(ctx, method, path, body, read)
		lost, broke := errors.AsType[lostError](err)
		if !broke || attempt == mostAttempts {
			return err
		}
		if network, ok := errors.AsType[*net.OpError](lost); !repeatable && (!ok || network.Op != "dial") {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(retryPause):
		}
	}
}

func (c *Client) attempt(ctx context.Context, method, path string, body payload, read func(io.Reader) error) error {
	endpoint, err := c.locate(ctx)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, endpoint.URL+prefix+path, bytes.NewReader(body.data))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+endpoint.Token)
	request.Header.Set("Content-Type", body.kind)
	response, err := c.http.Do(request)
	if err != nil {
		return lostError{err}
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusBadRequest {
		return read(response.Body)
	}
	problem := &Problem{Status: response.StatusCode, Detail: "the API answered " + response.Status}
	_ = json.NewDecoder(response.Body).Decode(problem) // without a document, the status says it all
	return problem
}
