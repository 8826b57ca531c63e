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
	registry.MustRegister(requests, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	for _, read := range deps.allFigures() {
		registry.MustRegister(read)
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

// allFigures leaves out the parts that this process lacks.
func (d Deps) allFigures() []figures {
	all := []figures{d.newestBuildFigures, d.buildFigures, d.serverFigures, d.breakerFigures}
	add := func(has bool, more ...figures) {
		if has {
			all = append(all, more...)
		}
	}
	add(d.Lanes != nil, d.laneFigures, d.answerFigures)
	add(d.Cache != nil, d.cacheFigures)
	add(d.Live != nil, d.liveFigures)
	add(d.Upkeep != nil, d.upkeepFigures)
	add(d.Streams != nil, d.streamFigures)
	add(d.Headroom != nil, d.headroomFigures)
	add(d.Doctor != nil, d.engineFigures, d.clusterFigures)
	return all
}

// figures is a collector that reads what it reports at each scrape. Its labels are
// assort's own words, never the name of a source, stream or pool.
type figures func(ctx context.Context, out sink) error

type sink chan<- prometheus.Metric

// gauge takes the names of its labels, and then their values.
func (out sink) gauge(name, help string, value float64, label ...string) {
	half := len(label) / 2
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, label[:half], nil), prometheus.GaugeValue, value, label[half:]...)
}

func (out sink) counter(name, help string, value float64, label ...string) {
	half := len(label) / 2
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, label[:half], nil), prometheus.CounterValue, value, label[half:]...)
}

func (figures) Describe(chan<- *prometheus.Desc) {}

func (f figures) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), readyTimeout)
	defer cancel()
	if err := f(ctx, out); err != nil {
		out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
