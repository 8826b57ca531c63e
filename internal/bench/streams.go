package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"time"

	"github.com/assort-dev/assort/olap"
)

// streamBatch is how many rows go in one request.
const streamBatch = 10_000

const streamsConfig = `search: {enabled: false}
streams:
  - {name: views, key: sku, time: at, checks: {paid: "price >= 0"}}
  - {name: meters, key: meter, time: at, cumulative: [litres], checks: {sound: "litres >= 0"}}
`

// StreamRates is how many rows a second each kind of stream took, until they were on disk and could be queried.
type StreamRates struct {
	Events   float64 `json:"events"`
	Counters float64 `json:"counters"`
}

// measureStreams sends as many JSON rows as there are products, to each of two streams.
func (r *run) measureStreams(ctx context.Context) error {
	site, err := newSite(r.Program, filepath.Join(r.dir, "streams"), streamsConfig)
	if err != nil {
		return err
	}
	server, err := site.serve(ctx)
	if err != nil {
		return err
	}
	defer server.stop()
	random, start := rand.New(rand.NewPCG(r.Seed, 0)), time.Now().Add(-30*24*time.Hour)
	r.report.Streams.Events, err = r.timeStream(ctx, server, "views", "price", func(w io.Writer, row int) (adds int) {
		adds = random.IntN(500)
		_, _ = fmt.Fprintf(w, `{"sku":"p%d","at":%q,"visitor":"v%d","page":"page %d","price":%d}`+"\n", random.IntN(r.Products),
			start.Add(time.Duration(row)*time.Millisecond).Format(time.RFC3339Nano), random.IntN(2*r.Products), random.IntN(40), adds)
		return adds
	})
	if err != nil {
		return err
	}
	// Each meter reports a thousand times.
	levels := make([]int, max(1, r.Products/1000))
	r.report.Streams.Counters, err = r.timeStream(ctx, server, "meters", "litres", func(w io.Writer, row int) (adds int) {
		meter, round := row%len(levels), row/len(levels)
		if round > 0 {
			adds = random.IntN(50)
		}
		levels[meter] += adds
		_, _ = fmt.Fprintf(w, `{"meter":"m%d","at":%q,"litres":%d}`+"\n", meter, start.Add(time.Duration(round)*15*time.Minute).Format(time.RFC3339), 50_000+levels[meter])
		return adds
	})
	return err
}

// timeStream writes the requests beforehand, sends them one by one, and checks the sum of a column.
func (r *run) timeStream(ctx context.Context, server *server, stream, column string, write func(w io.Writer, row int) (adds int)) (perSecond float64, err error) {
	bodies, want := make([]bytes.Buffer, (r.Products+streamBatch-1)/streamBatch), 0
	for row := range r.Products {
		want += write(&bodies[row/streamBatch], row)
	}
	began := time.Now()
	for i := range bodies {
		if err := server.call(ctx, http.MethodPost, "/api/v1/streams/"+stream+"/rows", encoded(bodies[i].Bytes()), nil); err != nil {
			return 0, err
		}
	}
	var answer struct{ Total struct{ Count, Sum int } }
	query := olap.Query{Source: stream, Measures: []olap.Measure{{Name: "count", Fn: "count"}, {Name: "sum", Fn: "sum", Of: column}}}
	if err := server.call(ctx, http.MethodPost, "/api/v1/query", query, &answer); err != nil {
		return 0, err
	}
	if answer.Total.Count != r.Products || answer.Total.Sum != want {
		return 0, fmt.Errorf("%w for stream %s: sent %d rows that add up to %d, and it has %+v", ErrMismatch, stream, r.Products, want, answer.Total)
	}
	r.report.Checked++
	return float64(r.Products) / time.Since(began).Seconds(), nil
}

func (r *Report) judgeStreams() {
	r.add(Figure{Name: "stream of events", Unit: "rows/s", Assort: r.Streams.Events, Floor: 50_000})
	r.add(Figure{Name: "stream of counters", Unit: "rows/s", Assort: r.Streams.Counters, Floor: 50_000})
}
