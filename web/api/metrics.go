package api

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/assort-dev/assort/internal/fleet"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/selection/columns"
)

type metrics struct {
	requests *prometheus.HistogramVec
	handler  http.Handler
}

func newMetrics(deps Deps) *metrics {
	requests := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "assort_http_request_duration_seconds",
		Help:    "Requests and the time taken to answer them.",
		Buckets: []float64{.00025, .001, .005, .025, .1, .5, 2.5, 10},
	}, []string{"method", "route", "status"})
	registry := prometheus.NewRegistry()
	registry.MustRegister(requests, buildCollector{deps.Store},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registry.MustRegister(deps.queryCollectors()...)
	registry.MustRegister(deps.figureCollectors()...)
	if deps.Cache != nil {
		registry.MustRegister(cacheCollectors(deps.Cache)...)
	}
	if deps.Upkeep != nil {
		registry.MustRegister(upkeepCollector{deps.Upkeep})
	}
	if deps.Live != nil {
		registry.MustRegister(liveCollector{deps.Live})
	}
	return &metrics{requests, promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})}
}

// observe labels by the route's pattern alone, so that callers can neither
// multiply the series nor leave a tag's name in them.
func (m *metrics) observe(c *gin.Context) {
	if fleet.Passed(c.Request.Context()) { // the server that it came to counts it
		return
	}
	began := time.Now()
	c.Next()
	method, route := c.Request.Method, c.FullPath()
	if route == "" {
		method, route = "other", "other"
	}
	m.requests.WithLabelValues(method, route, strconv.Itoa(c.Writer.Status())).Observe(time.Since(began).Seconds())
}

var (
	buildsTotal  = prometheus.NewDesc("assort_builds_total", "Builds begun in this data folder.", nil, nil)
	buildState   = prometheus.NewDesc("assort_last_build_state", "1 for the state of the newest build.", []string{"state"}, nil)
	buildSeconds = prometheus.NewDesc("assort_last_build_duration_seconds", "How long the newest build took, once it has ended.", nil, nil)
	servingDay   = prometheus.NewDesc("assort_serving_day_timestamp_seconds", "The start of the day being served.", nil, nil)
)

// buildCollector reads the store at each scrape, so its figures outlive a restart.
type buildCollector struct{ store *meta.Store }

func (buildCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{buildsTotal, buildState, buildSeconds, servingDay} {
		out <- desc
	}
}

func (b buildCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), readyTimeout)
	defer cancel()
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	if gen, err := b.store.Current(ctx); err == nil {
		gauge(servingDay, float64(gen.Day.Start(gen.Zone.Location).Unix()))
	}
	builds, err := b.store.Builds(ctx, 1)
	if err != nil {
		out <- prometheus.NewInvalidMetric(buildsTotal, err)
		return
	}
	last := &meta.Build{}
	if len(builds) > 0 {
		last = builds[0]
	}
	out <- prometheus.MustNewConstMetric(buildsTotal, prometheus.CounterValue, float64(last.ID))
	for _, state := range []meta.State{meta.Running, meta.Published, meta.Held, meta.Failed} {
		gauge(buildState, oneIf(state == last.State), string(state))
	}
	if last.Finished != nil {
		gauge(buildSeconds, last.Finished.Sub(last.Started).Seconds())
	}
}

func cacheCollectors(cache *columns.Cache) []prometheus.Collector {
	return []prometheus.Collector{
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "assort_cache_bytes", Help: "Memory that the column cache holds."},
			func() float64 { return float64(cache.Stats().Bytes) }),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "assort_cache_warming", Help: "1 while it is filled from a new generation."},
			func() float64 { return oneIf(cache.Stats().Warming) }),
		prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "assort_cache_hits_total", Help: "Questions that it answered."},
			func() float64 { return float64(cache.Stats().Hits) }),
		prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "assort_cache_misses_total", Help: "Questions that it lacked a column for."},
			func() float64 { return float64(cache.Stats().Misses) }),
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
