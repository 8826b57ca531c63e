package bench

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strconv"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/internal/bench/baseline"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/embedded"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/internal/sqltext"
)

// assortName is assort's default database, and the default start of its indices' names.
const assortName = "assort"

// engines are the embedded engines, which assort and the baseline share.
type engines struct {
	clickhouse *embedded.ClickHouse
	node       *embedded.Search
	db         *clickhouse.DB // in the baseline's database
	search     *search.Client
}

func startEngines(ctx context.Context, dir string, log *slog.Logger) (_ *engines, err error) {
	e := &engines{}
	defer func() {
		if err != nil {
			err = errors.Join(err, e.stop())
		}
	}()
	if e.clickhouse, err = embedded.StartClickHouse(ctx, embedded.Options{Dir: filepath.Join(dir, "clickhouse"), Log: log}); err != nil {
		return nil, err
	}
	if e.node, err = embedded.StartSearch(ctx, embedded.Options{Dir: filepath.Join(dir, "search"), Log: log}); err != nil {
		return nil, err
	}
	config := clickhouse.Config{Addresses: []string{e.clickhouse.Address}, Database: baseline.Name, User: e.clickhouse.User, Password: e.clickhouse.Password}
	if e.db, err = clickhouse.Open(ctx, config); err != nil {
		return nil, err
	}
	if e.search, err = search.Open(search.Config{URLs: []string{e.node.URL}}); err != nil {
		return nil, err
	}
	return e, e.node.Ready(ctx)
}

func (e *engines) stop() (err error) {
	if e.search != nil {
		e.search.Close()
	}
	if e.db != nil {
		e.db.Close()
	}
	if e.node != nil {
		err = e.node.Stop()
	}
	if e.clickhouse != nil {
		err = errors.Join(err, e.clickhouse.Stop())
	}
	return err
}

// clear removes what assort keeps in the engines, so that a build starts from nothing.
func (e *engines) clear(ctx context.Context) error {
	if err := e.db.Exec(ctx, "DROP DATABASE IF EXISTS "+assortName+" SYNC"); err != nil {
		return err
	}
	return e.search.Do(ctx, esapi.IndicesDeleteRequest{Index: []string{assortName + "*"}}, nil)
}

// settle waits for the merges that a load leaves behind, which would swell the
// next size and slow the next timing.
func (e *engines) settle(ctx context.Context) error {
	const interval, quietChecks = 200 * time.Millisecond, 5
	for quiet := 0; quiet < quietChecks; quiet++ {
		var merges uint64
		var stats struct {
			All struct {
				Total struct{ Merges struct{ Current uint64 } }
			} `json:"_all"`
		}
		err := errors.Join(
			e.db.Row(ctx, "SELECT count() FROM system.merges", &merges),
			e.search.Do(ctx, esapi.IndicesStatsRequest{Metric: []string{"merge"}}, &stats),
			pause(ctx, interval),
		)
		if err != nil {
			return fmt.Errorf("wait for the engines' merges: %w", err)
		}
		if merges+stats.All.Total.Merges.Current > 0 {
			quiet = -1
		}
	}
	// Until a flush, the files of merged segments stay on disk.
	return e.search.Do(ctx, esapi.IndicesFlushRequest{}, nil)
}

// awaitCompaction waits until the server has merged each of its shards into one
// segment, and the engine has deleted the others. That takes a minute or more,
// which is too long to wait for a few megabytes.
func (e *engines) awaitCompaction(ctx context.Context, freshBytes uint64) error {
	const negligible, longest = 10 << 20, 15 * time.Minute
	for end := time.Now().Add(longest); freshBytes > negligible && time.Now().Before(end); {
		var stats struct {
			Shards struct{ Successful int } `json:"_shards"`
			All    struct {
				Primaries struct {
					Segments struct{ Count int }
					Store    struct {
						Bytes uint64 `json:"size_in_bytes"`
					}
				}
			} `json:"_all"`
		}
		request := esapi.IndicesStatsRequest{Index: []string{assortName + "*"}, Metric: []string{"segments", "store"}}
		if err := errors.Join(pause(ctx, time.Second), e.search.Do(ctx, request, &stats)); err != nil {
			return fmt.Errorf("wait for the indices to be compacted: %w", err)
		}
		if held := stats.All.Primaries; held.Segments.Count <= stats.Shards.Successful && held.Store.Bytes < freshBytes {
			break
		}
	}
	return nil
}

// holding is what a database, and the indices whose names start as its does, hold.
type holding struct{ tableBytes, indexBytes, documents uint64 }

func (e *engines) holding(ctx context.Context, name string) (h holding, err error) {
	var indices []struct {
		Bytes     string `json:"pri.store.size"`
		Documents string `json:"docs.count"`
	}
	err = errors.Join(
		e.db.Row(ctx, "SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = "+sqltext.String(name), &h.tableBytes),
		e.search.Do(ctx, esapi.CatIndicesRequest{Index: []string{name + "*"}, Format: "json", Bytes: "b"}, &indices),
	)
	for _, index := range indices {
		bytes, bytesErr := strconv.ParseUint(index.Bytes, 10, 64)
		documents, documentsErr := strconv.ParseUint(index.Documents, 10, 64)
		h.indexBytes, h.documents, err = h.indexBytes+bytes, h.documents+documents, errors.Join(err, bytesErr, documentsErr)
	}
	if err != nil {
		return h, fmt.Errorf("measure what %s keeps in the engines: %w", name, err)
	}
	return h, nil
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
