// Package search is the connection to Elasticsearch or OpenSearch, in the API
// that the two share. It knows nothing of assort's documents.
package search

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/elastic/elastic-transport-go/v8/elastictransport"
	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/trust"
)

const (
	connectTimeout  = 5 * time.Second
	idleConnections = 32
)

// Object is a JSON object in a request.
type Object = map[string]any

// Client is a pool of connections to one cluster.
type Client struct {
	config      Config
	connections *http.Transport
	// The full Elasticsearch client refuses to talk to OpenSearch.
	transport *elastictransport.Client
}

// Open prepares a client without connecting.
func Open(config Config) (*Client, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	nodes, _ := config.nodes() // Validate has parsed them
	if len(nodes) == 0 {
		return nil, errors.New("the search engine has no URL")
	}
	secure, err := trust.Config(config.CAFile)
	if err != nil {
		return nil, err
	}
	connections := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:     secure,
		TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: idleConnections,
		IdleConnTimeout:     time.Minute,
		DisableCompression:  true, // answers are small, and the engine's time is dear
	}
	transport, err := elastictransport.NewClient(
		elastictransport.WithURLs(nodes...),
		elastictransport.WithBasicAuth(config.User, config.Password),
		elastictransport.WithAPIKey(config.APIKey),
		elastictransport.WithTransport(connections),
		// One turn for each node, and one more for a connection that died while idle.
		elastictransport.WithMaxRetries(len(nodes)),
		elastictransport.WithRetryOnError(func(request *http.Request, _ error) bool { return request.Context().Err() == nil }),
	)
	if err != nil {
		return nil, fmt.Errorf("prepare the search engine's client: %w", err)
	}
	return &Client{config: config.WithDefaults(), connections: connections, transport: transport}, nil
}

// Config returns the client's settings, with their defaults.
func (c *Client) Config() Config { return c.config }

// Close ends the idle connections.
func (c *Client) Close() { c.connections.CloseIdleConnections() }

// Ping checks that the engine answers and accepts the credentials.
func (c *Client) Ping(ctx context.Context) error {
	ctx, cancel := Within(ctx, connectTimeout)
	defer cancel()
	return c.Do(ctx, esapi.InfoRequest{}, nil)
}

// Do sends a request and decodes the answer into answer, unless that is nil.
// A refusal is an *Error; whatever may pass with time is fault.ErrUnavailable.
func (c *Client) Do(ctx context.Context, request esapi.Request, answer any) error {
	response, err := request.Do(ctx, c.transport)
	if err != nil {
		return lost(ctx, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return lost(ctx, err)
	case response.IsError():
		return refusal(response.StatusCode, body)
	case answer == nil:
		return nil
	}
	if err := json.Unmarshal(body, answer); err != nil {
		return fmt.Errorf("read the search engine's answer: %w", err)
	}
	return nil
}

// Within returns a context that takes a silence of limit for an outage.
func Within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fault.Unavailable("the search engine did not answer within %s", limit))
}

// Body returns values as a request's body, one to a line. They must be of
// types that JSON can hold.
func Body(values ...any) io.Reader {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			panic(fmt.Sprintf("search: %v", err))
		}
	}
	return &body
}

func lost(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fault.Unavailable("the search engine is not trusted: %w; name its CA's certificate as search.ca_file, "+
			"which Elasticsearch writes to config/certs/http_ca.crt", err)
	}
	return fault.Unavailable("the search engine does not answer: %w", err)
}
