package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/bench/traffic"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/tags"
)

const (
	floorDashboards, goalDashboards = 50, 100 // queries a second
	// The plain table takes seconds over a question, so it is asked only this many of each kind.
	mostPlainQuestions = 12
	// shortHistory is as many days as the longest feature looks back.
	shortHistory = 7
	// A night's churn is one product in so many.
	movedOneIn, addedOneIn = 10_000, 1000
	queryPath              = "/api/v1/query"
)

// TrafficCosts is what the events cost to load and to ask about.
type TrafficCosts struct {
	Events      int    `json:"events"`
	Visitors    int    `json:"visitors"`
	PlainBytes  uint64 `json:"plain_bytes,omitzero"`
	RollupBytes uint64 `json:"rollup_bytes"`
	// Each is from the start of a build until its rollups are complete.
	EarlyDaySeconds float64 `json:"early_day_seconds"` // one day, after a week
	MidDaySeconds   float64 `json:"mid_day_seconds"`   // one day, half way
	HistorySeconds  float64 `json:"history_seconds"`   // the days between that and the last
	LateDaySeconds  float64 `json:"late_day_seconds"`  // the last day
	// ChurnSeconds is how long the rollups were behind once products had moved.
	ChurnSeconds float64  `json:"churn_seconds"`
	Timings      []Timing `json:"timings"`
	Rates        []Rate   `json:"rates"`
}

// trafficRun is the traffic part in progress.
type trafficRun struct {
	*run
	shop      traffic.Shop
	questions *traffic.Questions
	costs     *TrafficCosts
	loaded    int // days
}

func (r *run) measureTraffic(ctx context.Context) (err error) {
	r.noteMemory()
	r.stopServer()
	shop := traffic.Shop{Products: r.Products, Events: r.Events, Seed: r.Seed, DB: r.db}
	if shop.Events == 0 {
		shop.Events = max(traffic.EventsPerProduct*r.Products, fewestEvents)
	}
	shop.Dir = filepath.Join(r.dir, fmt.Sprint("traffic-", shop.Events))
	t := &trafficRun{run: r, shop: shop, questions: traffic.NewQuestions(r.Seed), costs: &r.report.Traffic}
	t.costs.Events, t.costs.Visitors = shop.Events, shop.Visitors()
	defer func() {
		r.stopServer()
		err = errors.Join(err, shop.DropPlain(context.WithoutCancel(ctx)))
	}()
	for _, step := range []struct {
		doing string
		do    func(context.Context) error
	}{
		{"generating the events", t.generate}, {"loading the events", t.load}, {"asking about visitors", t.compare},
		{"asking dashboard queries at fixed rates", t.holdRates}, {"moving products", t.churn},
	} {
		r.Log.Info(step.doing)
		if err := step.do(ctx); err != nil {
			return fmt.Errorf("%s: %w", step.doing, err)
		}
	}
	return nil
}

func (t *trafficRun) generate(ctx context.Context) (err error) {
	for day := 0; day < traffic.Days && err == nil; day++ {
		err = t.shop.WriteDay(ctx, day)
	}
	if err == nil && !t.NoBaseline {
		t.costs.PlainBytes, err = t.shop.LoadPlain(ctx)
	}
	return err
}

func (t *trafficRun) productsFile() string { return filepath.Join(t.server.dir, "products.parquet") }

func (t *trafficRun) load(ctx context.Context) error {
	if err := t.startOn(ctx, traffic.Config, "enabled: false"); err != nil {
		return err
	}
	err := errors.Join(os.Mkdir(filepath.Join(t.server.dir, traffic.Source), 0o750), t.shop.WriteProducts(ctx, t.productsFile(), 0, 0))
	for _, step := range []struct {
		days    int
		seconds *float64
	}{
		{shortHistory, new(float64)}, {shortHistory + 1, &t.costs.EarlyDaySeconds},
		{traffic.Days/2 - 1, new(float64)}, {traffic.Days / 2, &t.costs.MidDaySeconds},
		{traffic.Days - 1, &t.costs.HistorySeconds}, {traffic.Days, &t.costs.LateDaySeconds},
	} {
		for ; t.loaded < step.days && err == nil; t.loaded++ {
			file := t.shop.DayFile(t.loaded)
			err = os.Link(file, filepath.Join(t.server.dir, traffic.Source, filepath.Base(file)))
		}
		if err = errors.Join(err, t.settle(ctx)); err != nil {
			return err
		}
		var building, rolling time.Duration
		building, rolling, err = t.build(ctx)
		*step.seconds = (building + rolling).Seconds()
	}
	return errors.Join(err, t.settle(ctx))
}

// build serves the day after the last that is loaded, and waits for its rollups.
func (t *trafficRun) build(ctx context.Context) (building, rolling time.Duration, err error) {
	began := time.Now()
	if _, err := t.server.buildDay(ctx, traffic.FirstDay+tags.Date(t.loaded), true); err != nil {
		return 0, 0, err
	}
	building = time.Since(began)
	var status rollup.Status
	for err == nil && !status.Settled {
		if err = pause(ctx, 100*time.Millisecond); err == nil {
			err = t.server.call(ctx, http.MethodGet, "/api/v1/rollups", nil, &status)
		}
	}
	if len(status.Problems) > 0 {
		err = errors.New(strings.Join(status.Problems, "; "))
	}
	t.costs.RollupBytes = 0
	for _, r := range status.Rollups {
		t.costs.RollupBytes += r.Bytes
	}
	return building, time.Since(began) - building, err
}

func (t *trafficRun) churn(ctx context.Context) error {
	if err := t.shop.WriteProducts(ctx, t.productsFile(), t.Products/movedOneIn+1, t.Products/addedOneIn); err != nil {
		return err
	}
	_, rolling, err := t.build(ctx)
	t.costs.ChurnSeconds = rolling.Seconds()
	return err
}

// compare asks assort and the plain table the same questions, one at a time.
func (t *trafficRun) compare(ctx context.Context) error {
	for _, kind := range []traffic.Kind{traffic.ByDepartment, traffic.ByCategory, traffic.UnderRule, traffic.Dashboard} {
		// A server that has been asked about each day before, as it has by mid-morning.
		for range min(t.Rules, mostPlainQuestions) {
			if err := t.server.call(ctx, http.MethodPost, queryPath, t.questions.Next(kind).Query(), nil); err != nil {
				return err
			}
		}
		timing := Timing{Name: string(kind), Questions: min(t.Rules, mostPlainQuestions), Routes: map[string]int{}}
		var own, plain []time.Duration
		for range timing.Questions {
			var text json.RawMessage
			q, began := t.questions.Next(kind), time.Now()
			if err := t.server.call(ctx, http.MethodPost, queryPath, q.Query(), &text); err != nil {
				return err
			}
			own = append(own, time.Since(began))
			answer, took, err := t.check(ctx, q, text)
			if err != nil {
				return err
			}
			if plain = append(plain, took); answer.Rollup != "" {
				timing.Routes["rollup"]++
			} else {
				timing.Routes["raw rows"]++
			}
		}
		timing.Assort, timing.ClickHouse = summarise(own), summarise(plain)
		t.costs.Timings = append(t.costs.Timings, timing)
	}
	return nil
}

// check holds assort's answer to the plain table's, and says how long that took.
func (t *trafficRun) check(ctx context.Context, q traffic.Question, text json.RawMessage) (answer olap.Answer, took time.Duration, err error) {
	if err := client.Decode(text, &answer); err != nil || t.NoBaseline {
		return answer, 0, err
	}
	began := time.Now()
	want, err := t.shop.AskPlain(ctx, q)
	if took = time.Since(began); err != nil {
		return answer, 0, err
	}
	if diff := cmp.Diff(want, traffic.LinesOf(&answer)); diff != "" {
		return answer, 0, fmt.Errorf("%w on %+v (- plain table, + assort):\n%s", ErrMismatch, q, diff)
	}
	t.report.Checked++
	return answer, took, nil
}

// holdRates sends new questions at the floor's rate and then the goal's, and checks a few of their answers afterwards.
func (t *trafficRun) holdRates(ctx context.Context) error {
	const checked = 5
	for _, rate := range []int{floorDashboards, goalDashboards} {
		requests := make([]repeated, int(t.Duration.Seconds()*float64(rate)))
		questions := make([]traffic.Question, len(requests))
		for i := range requests {
			questions[i] = t.questions.Next(traffic.Dashboard)
			wire, err := t.server.wire(ctx, queryPath, questions[i].Query())
			if err != nil {
				return err
			}
			requests[i].request, requests[i].verify = wire, func([]byte) error { return nil }
		}
		arrivals, err := sendAtRate(ctx, t.server.address, requests, rate, t.Duration)
		if err != nil {
			return err
		}
		t.costs.Rates = append(t.costs.Rates, summariseRate(string(traffic.Dashboard), rate, arrivals))
		for i := 0; i < len(requests); i += len(requests)/checked + 1 {
			if text := requests[i].checked.Load(); text != nil {
				if _, _, err := t.check(ctx, questions[i], *text); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *Report) judgeTraffic() {
	costs := r.Traffic
	for _, t := range costs.Timings {
		f := Figure{Name: t.Name + ", mean", Unit: "ms", Assort: t.Assort.Mean, Baseline: t.ClickHouse.Mean, Scale: Speedup}
		switch traffic.Kind(t.Name) {
		case traffic.ByDepartment, traffic.ByCategory:
			f.Floor, f.Goal = 5, 20
		case traffic.UnderRule:
			f.Floor = 2
		}
		r.add(f)
	}
	for _, rate := range costs.Rates {
		f := Figure{Name: fmt.Sprintf("%s at %d/s, p99", rate.Name, rate.PerSecond), Unit: "ms", Assort: rate.FromDue.P99, Floor: 1000, AtMost: true}
		if rate.PerSecond == goalDashboards {
			f.Floor, f.Goal = 0, 1000
		}
		r.add(f)
	}
	r.add(Figure{Name: "disk, rollups", Unit: "MB", Assort: float64(costs.RollupBytes) / megabyte, Baseline: float64(costs.PlainBytes) / megabyte, Scale: Percent, Floor: 30, AtMost: true})
	r.add(Figure{Name: "a day's events, after 7 days", Unit: "s", Assort: costs.EarlyDaySeconds})
	r.add(Figure{Name: "a day's events, after 44 days", Unit: "s", Assort: costs.MidDaySeconds})
	r.add(Figure{Name: "a day's events, after 89 days", Unit: "s", Assort: costs.LateDaySeconds})
	r.add(Figure{Name: "44 days' events at once", Unit: "s", Assort: costs.HistorySeconds})
	r.add(Figure{Name: "rollups behind, after a night's moves", Unit: "s", Assort: costs.ChurnSeconds})
}

func (c TrafficCosts) footnote() string {
	return fmt.Sprintf("The traffic is %s events over %d days, drawn from %s visitors. Its baseline is uniqExact over a plain table of the events.",
		number(float64(c.Events)), traffic.Days, number(float64(c.Visitors)))
}
