package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/assort-dev/assort/internal/bench/baseline"
	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
)

const smallProducts, smallSelects = 1000, 5

// measureSmall times the commands as a newcomer meets them. The config names no
// engine, so with no server running each command starts its own.
func (r *run) measureSmall(ctx context.Context) error {
	catalogue, err := synthetic.New(synthetic.Spec{Seed: r.Seed, Products: smallProducts, Tags: r.Tags})
	if err != nil {
		return err
	}
	files := baseline.Files{Catalogue: catalogue, Dir: filepath.Join(r.dir, "small-files")}
	if err := r.generate(ctx, files); err != nil {
		return err
	}
	sample, err := files.Sample(ctx, r.db, sampleSize)
	if err != nil {
		return err
	}
	site, err := newSite(r.Program, filepath.Join(r.dir, "small"), catalogue.Config("../small-files"))
	if err != nil {
		return err
	}
	generator := workload.New(catalogue, sample)
	commands := func() (times CommandTimes, err error) {
		_, took, err := site.time(ctx, "build", "--day", synthetic.Day.String())
		if err != nil {
			return times, err
		}
		times.BuildSeconds = took.Seconds()
		times.Select, err = r.timeSelects(ctx, site, files, generator.Questions(workload.Count, smallSelects))
		return times, err
	}
	if r.report.WithoutServer, err = commands(); err != nil {
		return err
	}
	server, err := site.serve(ctx)
	if err != nil {
		return err
	}
	defer server.stop()
	// A first build waits for the search engine to start, which a server that has been running is past.
	if _, err := server.build(ctx); err != nil {
		return err
	}
	r.report.WithServer, err = commands()
	return err
}

// timeSelects runs `assort select` for a count and its first rows, and checks the count against the files.
func (r *run) timeSelects(ctx context.Context, s site, files baseline.Files, questions []workload.Question) (Latency, error) {
	var times []time.Duration
	for _, q := range questions {
		output, took, err := s.time(ctx, "select", "--json", q.Rule())
		if err != nil {
			return Latency{}, err
		}
		var answer apiAnswer
		want, err := files.Count(ctx, r.db, q)
		if err = errors.Join(err, json.Unmarshal(output, &answer)); err != nil {
			return Latency{}, err
		}
		if answer.Count != want {
			return Latency{}, fmt.Errorf("%w for %s: the files hold %d products, and assort select says %d", ErrMismatch, q.Rule(), want, answer.Count)
		}
		times = append(times, took)
		r.report.Checked++
	}
	return summarise(times), nil
}

// time runs a command to its exit.
func (s site) time(ctx context.Context, args ...string) (output []byte, took time.Duration, err error) {
	began := time.Now()
	output, err = s.command(ctx, args...).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("assort %s: %w: %s", args[0], err, exit.Stderr)
	}
	return output, time.Since(began), err
}
