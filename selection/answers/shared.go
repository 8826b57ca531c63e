package answers

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/assort-dev/assort/internal/fault"
)

const (
	// A server that is down or hangs costs one wait of patience, and is then left alone for rest.
	patience = 250 * time.Millisecond
	rest     = 5 * time.Second

	sharedLifetime = 26 * time.Hour // a day's build, and some slack
	maxSharedBytes = 4 << 20
	maxWrites      = 8 // under way at once
)

// SharedConfig says where servers share their answers.
type SharedConfig struct {
	Redis string `yaml:"redis"` // HOST:PORT, or a redis:// or rediss:// URL; "" for nowhere
}

// Validate reports a fault in the settings.
func (c SharedConfig) Validate() error {
	_, err := c.options()
	return err
}

func (c SharedConfig) options() (*redis.Options, error) {
	url := c.Redis
	if !strings.Contains(url, "://") {
		url = "redis://" + url
	}
	options, err := redis.ParseURL(url)
	if err != nil { // its text may hold the password
		return nil, fault.Setting("redis", "needs HOST:PORT, or a URL such as redis://:PASSWORD@HOST:6379/0, with rediss:// for TLS")
	}
	options.DialTimeout, options.ReadTimeout, options.WriteTimeout, options.PoolTimeout = patience, patience, patience, patience
	options.MaxRetries, options.DialerRetries, options.ContextTimeoutEnabled = -1, 1, true
	return options, nil
}

// Shared is answers in Redis or Valkey. Its loss costs only speed.
type Shared struct {
	client *redis.Client
	scope  func(ctx context.Context, build int64) (string, error)
	log    *slog.Logger
	writes chan struct{}

	failed   atomic.Int64 // when it last did, in Unix nanoseconds; 0 once it has answered again
	failures atomic.Uint64
}

// NewShared connects on first use, and returns nil if there is nothing to connect
// to. Scope tells a build from every other that the server may hear of.
func NewShared(config SharedConfig, scope func(ctx context.Context, build int64) (string, error), log *slog.Logger) (*Shared, error) {
	options, err := config.options()
	if config.Redis == "" || err != nil {
		return nil, err
	}
	logging.Disable() // failures are logged here, once for each outage
	return &Shared{client: redis.NewClient(options), scope: scope, log: log, writes: make(chan struct{}, maxWrites)}, nil
}

// Close ends the connections.
func (s *Shared) Close() error { return s.client.Close() }

// name returns the key of an answer in the server, or "" if it is not to be asked.
func (s *Shared) name(ctx context.Context, build int64, key string) string {
	if s == nil || time.Since(time.Unix(0, s.failed.Load())) < rest {
		return ""
	}
	scope, err := s.scope(ctx, build)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("assort:answer:%x", sha256.Sum256([]byte(scope+"\n"+key)))
}

// get reports whether it found an answer. Numbers keep their digits.
func (s *Shared) get(ctx context.Context, name string, answer any) bool {
	patient, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	text, err := s.client.Get(patient, name).Bytes()
	if ctx.Err() == nil {
		s.heard(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return err == nil && !bytes.Equal(text, []byte("null")) && decoder.Decode(answer) == nil
}

// put stores an answer without keeping its caller waiting.
func (s *Shared) put(name string, answer any) {
	select {
	case s.writes <- struct{}{}:
	default:
		return
	}
	go func() {
		defer func() { <-s.writes }()
		if text, err := json.Marshal(answer); err == nil && len(text) <= maxSharedBytes {
			s.heard(s.client.Set(context.Background(), name, text, sharedLifetime).Err())
		}
	}()
}

func (s *Shared) heard(err error) {
	switch {
	case errors.Is(err, redis.ErrClosed):
	case err != nil && !errors.Is(err, redis.Nil):
		if s.failures.Add(1); s.failed.Swap(time.Now().UnixNano()) == 0 {
			s.log.Warn("the shared cache does not answer, so queries go on without it", "error", err)
		}
	case s.failed.Swap(0) != 0:
		s.log.Info("the shared cache answers again")
	}
}
