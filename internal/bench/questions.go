package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assort-dev/assort/internal/bench/baseline"
	"github.com/assort-dev/assort/internal/bench/workload"
)

// ErrMismatch reports that assort and the baseline gave different answers.
var ErrMismatch = errors.New("the answers differ")

// The names of the timings that are not those of a workload.Kind.
const unusedTag, afterRestart, duringBuild = "unused tag", "after restart", "during build"

type asker func(context.Context, workload.Question) (workload.Answer, error)

// transcript is one engine's answers, and the time that each took.
type transcript struct {
	answers []workload.Answer
	times   []time.Duration
}

func (t *transcript) put(ctx context.Context, ask asker, questions ...workload.Question) error {
	for _, q := range questions {
		began := time.Now()
		answer, err := ask(ctx, q)
		if err != nil {
			return fmt.Errorf("ask for the %s of %s: %w", q.Kind, q.Rule(), err)
		}
		t.times, t.answers = append(t.times, time.Since(began)), append(t.answers, answer)
	}
	return nil
}

// check puts the questions that assort has answered to each engine of the
// baseline in turn, and compares every answer.
func (r *run) check(ctx context.Context, name string, questions []workload.Question, assort transcript) (Timing, error) {
	timing := Timing{Name: name, Questions: len(questions), Assort: summarise(assort.times), Routes: r.server.routes}
	r.server.routes = map[string]int{}
	for _, answer := range assort.answers {
		timing.MeanSelected += float64(answer.Count) / float64(len(questions))
	}
	if r.NoBaseline {
		return timing, nil
	}
	for _, engine := range []struct {
		name    string
		ask     asker
		latency *Latency
	}{
		{"ClickHouse", baseline.Table{DB: r.db}.Ask, &timing.ClickHouse},
		{"search engine", baseline.Index{Client: r.search}.Ask, &timing.Search},
	} {
		var plain transcript
		if err := plain.put(ctx, engine.ask, questions...); err != nil {
			return timing, fmt.Errorf("the baseline's %s: %w", engine.name, err)
		}
		for i, q := range questions {
			if diff := q.Diff(plain.answers[i], assort.answers[i]); diff != "" {
				return timing, fmt.Errorf("%w for the %s of %s %v (- the baseline's %s, + assort):\n%s", ErrMismatch, q.Kind, q.Rule(), q.Columns, engine.name, diff)
			}
		}
		*engine.latency = summarise(plain.times)
	}
	r.report.Checked += len(questions)
	return timing, nil
}

// record checks assort's answers, and adds their timing to the report.
func (r *run) record(ctx context.Context, name string, questions []workload.Question, assort transcript) error {
	timing, err := r.check(ctx, name, questions, assort)
	r.report.Timings = append(r.report.Timings, timing)
	return err
}

// rehearse asks and checks without recording, and returns assort's answers.
func (r *run) rehearse(ctx context.Context, questions []workload.Question) ([]workload.Answer, error) {
	var assort transcript
	if err := assort.put(ctx, r.server.ask, questions...); err != nil {
		return nil, err
	}
	_, err := r.check(ctx, "", questions, assort)
	return assort.answers, err
}

// touchTags is also the start of every engine's warm-up.
func (r *run) touchTags(ctx context.Context) error {
	var questions []workload.Question
	for _, column := range r.files.Columns {
		questions = append(questions, r.questions.About(column))
	}
	var assort transcript
	if err := assort.put(ctx, r.server.ask, questions...); err != nil {
		return err
	}
	return r.record(ctx, unusedTag, questions, assort)
}

// warmUp lets each engine compile its code and fill its caches, on rules that are not asked again.
func (r *run) warmUp(ctx context.Context) error {
	for _, kind := range workload.Kinds {
		if _, err := r.rehearse(ctx, r.questions.Questions(kind, 1+r.Rules/3)); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) measureQueries(ctx context.Context) error {
	for _, kind := range workload.Kinds {
		questions := r.questions.Questions(kind, r.Rules)
		var assort transcript
		if err := assort.put(ctx, r.server.ask, questions...); err != nil {
			return err
		}
		if err := r.record(ctx, kind.String(), questions, assort); err != nil {
			return err
		}
	}
	return nil
}

// measureRestarts times the first count that a new server process answers. The engines stay up.
func (r *run) measureRestarts(ctx context.Context) (err error) {
	const restarts = 10
	questions, site, routes := r.questions.Questions(workload.Count, min(restarts, r.Rules)), r.server.site, map[string]int{}
	var assort transcript
	for _, q := range questions {
		r.noteMemory()
		r.stopServer()
		if r.server, err = site.serve(ctx); err != nil {
			return err
		}
		r.server.routes = routes
		if err := assort.put(ctx, r.server.ask, q); err != nil {
			return err
		}
	}
	// With the server gone, its warming cannot slow the baseline.
	r.server.stop()
	defer r.stopServer()
	return r.record(ctx, afterRestart, questions, assort)
}

// measureBusy asks as someone typing would, for as long as a second build runs.
// The baseline answers afterwards, on a quiet machine.
func (r *run) measureBusy(ctx context.Context) error {
	const keystroke = 100 * time.Millisecond
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	built := make(chan error, 1)
	go func(v *server) {
		_, err := v.build(ctx)
		built <- err
	}(r.server)

	var (
		questions []workload.Question
		assort    transcript
	)
	for {
		q := r.questions.Questions(workload.Count, 1)[0]
		questions = append(questions, q)
		if err := assort.put(ctx, r.server.ask, q); err != nil {
			return err
		}
		select {
		case <-time.After(keystroke):
		case err := <-built:
			if err = errors.Join(err, r.settle(ctx)); err != nil {
				return err
			}
			return r.record(ctx, duringBuild, questions, assort)
		}
	}
}

func (r *run) prepareQuestions(ctx context.Context) error {
	sample, err := r.files.Sample(ctx, r.db, sampleSize)
	if err != nil {
		return err
	}
	r.questions = workload.New(r.files.Catalogue, sample)
	return nil
}
