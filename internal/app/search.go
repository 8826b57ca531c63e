package app

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assort-dev/assort/espush"
	"github.com/assort-dev/assort/internal/embedded"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/searchengine"
)

// searchHost gives out the search engine. The embedded one is slow to start,
// so it is started in the background, and only once something needs it.
type searchHost struct {
	config  search.Config
	options embedded.Options
	life    context.Context
	end     context.CancelFunc

	once     sync.Once
	launched chan struct{}    // closed once the next three are set
	node     *embedded.Search // nil unless embedded
	client   *search.Client   // nil if there is no engine
	err      error
	answered atomic.Bool
	born     time.Time
}

func newSearchHost(config search.Config, options embedded.Options) (*searchHost, error) {
	h := &searchHost{config: config, options: options, launched: make(chan struct{}), born: time.Now()}
	if config.On() && len(config.URLs) > 0 {
		if h.client, h.err = search.Open(config); h.err != nil {
			return nil, h.err
		}
	}
	if !config.On() || h.client != nil {
		h.forgoLaunch()
	}
	h.life, h.end = context.WithCancel(context.Background())
	return h, nil
}

func (h *searchHost) forgoLaunch() { h.once.Do(func() { close(h.launched) }) }

func (h *searchHost) start() {
	h.once.Do(func() {
		go func() {
			h.launch()
			close(h.launched)
			if h.node == nil {
				return
			}
			if err := h.awaitNode(h.life); err != nil && h.life.Err() == nil {
				h.options.Log.Warn(err.Error())
			}
		}()
	})
}

func (h *searchHost) launch() {
	h.node, h.err = embedded.StartSearch(h.life, h.options)
	switch {
	case errors.Is(h.err, embedded.ErrNoSearchEngine):
		h.options.Log.Warn("ClickHouse will answer everything; `search: {enabled: false}` silences this", "reason", h.err)
		h.err = nil
	case h.err == nil:
		h.options.Log.Info("starting the search engine, which takes some seconds")
		h.config.URLs = []string{h.node.URL}
		h.client, h.err = search.Open(h.config)
	}
}

func (h *searchHost) awaitNode(ctx context.Context) error {
	if err := h.node.Ready(ctx); err != nil {
		return fault.Unavailable("the search engine did not start: %w", err)
	}
	h.answered.Store(true)
	return nil
}

func (h *searchHost) isLaunched() bool {
	select {
	case <-h.launched:
		return true
	default:
		return false
	}
}

// Client returns nil if there is no engine, or without wait if it is not up.
func (h *searchHost) Client(ctx context.Context, wait bool) (*search.Client, error) {
	if !wait && !h.isLaunched() {
		return nil, nil
	}
	h.start()
	select {
	case <-h.launched:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if h.node != nil && !h.answered.Load() {
		if !wait {
			return nil, nil
		}
		if err := h.awaitNode(ctx); err != nil {
			return nil, err
		}
	}
	return h.client, h.err
}

// Engine is Client for selections.
func (h *searchHost) Engine(children *espush.Children) func(context.Context, bool) (selection.Engine, error) {
	return func(ctx context.Context, wait bool) (selection.Engine, error) {
		client, err := h.Client(ctx, wait)
		if client == nil {
			return nil, err
		}
		return searchengine.WithChildren(client, children, wait), nil
	}
}

// outsidePatience is how long a server that has just started waits for a search engine that it does not run.
const outsidePatience = 30 * time.Second

// hasAnswered stays true if the engine is lost later, since ClickHouse then
// answers for it. For that reason an outage does not keep a new server out for good.
func (h *searchHost) hasAnswered(ctx context.Context) bool {
	switch {
	case !h.isLaunched() || h.err != nil:
		return false
	case h.client == nil || h.answered.Load():
	case h.node != nil: // a ping would be answered by any program that has taken its port
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		return h.awaitNode(ctx) == nil
	case time.Since(h.born) > outsidePatience || h.client.Ping(ctx) == nil:
		h.answered.Store(true)
	}
	return h.client == nil || h.answered.Load()
}

func (h *searchHost) stop() error {
	h.end()
	h.forgoLaunch()
	<-h.launched
	if h.client != nil {
		h.client.Close()
	}
	if h.node != nil {
		return h.node.Stop()
	}
	return nil
}
