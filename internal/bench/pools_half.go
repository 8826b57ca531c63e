package bench

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/assort-dev/assort/internal/bench/baseline"
	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
)

// measureHalf publishes half the catalogue, and exports it from a fresh
// process, where memory that the publish has freed cannot hide any growth.
func (r *run) measureHalf(ctx context.Context) error {
	half, cost := workload.HalfOf(r.Products), &r.report.Pools
	var keys []string
	err := inTurn(ctx,
		func(ctx context.Context) error { return r.server.save(ctx, half) },
		timed(&cost.PublishSeconds, func(ctx context.Context) error { return r.server.publish(ctx, half) }),
		r.restart,
		func(ctx context.Context) error {
			err := r.server.awaitWarm(ctx)
			takePeakMemory(r.server.pid)
			cost.MemoryBefore = takePeakMemory(r.server.pid)
			return err
		},
		timed(&cost.ExportSeconds, func(ctx context.Context) (err error) {
			keys, cost.ExportBytes, err = r.server.export(ctx, half.Name)
			return err
		}))
	if err != nil {
		return err
	}
	if cost.MemoryPeak = takePeakMemory(r.server.pid); r.NoBaseline {
		return nil
	}
	want, err := baseline.Table{DB: r.db}.Members(ctx, half)
	if err != nil {
		return err
	}
	return r.sameKeys(half, want, keys)
}

// export reads a pool as CSV, with the tags of a product feed, and keeps the keys.
func (v *server) export(ctx context.Context, name string) (keys []string, bytes int64, err error) {
	columns := []string{synthetic.Title, synthetic.Brand, synthetic.Department, synthetic.Category, synthetic.Price}
	response, err := v.get(ctx, poolPath(name)+"/export?format=csv&columns="+strings.Join(columns, ","))
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		_, err := readAnswer(response)
		return nil, 0, errors.Join(fmt.Errorf("could not export %s", name), err)
	}
	rows := csv.NewReader(response.Body)
	rows.ReuseRecord = true
	for _, err = rows.Read(); err == nil; { // past the header
		var row []string
		if row, err = rows.Read(); err == nil {
			keys = append(keys, strings.Clone(row[0]))
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, 0, fmt.Errorf("read the export of %s: %w", name, err)
	}
	return keys, rows.InputOffset(), nil
}
