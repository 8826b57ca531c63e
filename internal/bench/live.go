package bench

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

const (
	liveTags  = 50
	pacedRate = 20_000
	// Two more live tags, which only the probes change.
	stampTag, withdrawnTag = "probe_stamp", "probe_withdrawn"
	// probePause is between the questions of one who is timing, and between looks at the pools.
	probePause = 5 * time.Millisecond
)

// LiveCosts is what the live part measured. But for the peak, it is all under updates at a fixed rate.
type LiveCosts struct {
	Tags       int     `json:"tags"`
	PeakRate   float64 `json:"peak_per_second"`
	PacedRate  float64 `json:"paced_per_second"` // as achieved
	NextAnswer Latency `json:"next_answer"`      // from sending an update to an answer that has it
	Probes     int     `json:"probes"`           // of the pools
	Pools      Latency `json:"pools"`            // until membership has it for every pool
	Feeds      Latency `json:"feeds"`            // until every pool's feed has been read up to it as well

	QuietCount Latency            `json:"quiet_count"`
	BusyCount  Latency            `json:"busy_count"`
	LagSeconds map[string]float64 `json:"lag_seconds"` // the most that each engine was seen behind
}

// measureLive has a build of its own, so that no other part meets a live tag.
func (r *run) measureLive(ctx context.Context) error {
	r.noteMemory()
	r.stopServer()
	defer r.stopServer()
	columns, costs := liveColumns(r.files.Columns), &r.report.Live
	config := fmt.Sprintf("require: not %s\ntags:\n  %[1]s: {type: bool, live: true}\n  %s: {type: int, live: true}\n", withdrawnTag, stampTag)
	for _, c := range columns {
		config += fmt.Sprintf("  %s: {live: true}\n", c.Name)
	}
	if err := r.startFresh(ctx, fmt.Sprintf("urls: [%q]", r.node.URL), config); err != nil {
		return err
	}
	if _, err := r.server.build(ctx); err != nil {
		return err
	}
	sample, err := r.files.Sample(ctx, r.db, sampleSize)
	if err != nil {
		return err
	}
	keys, err := r.files.Keys(ctx, r.db, r.Products)
	if err != nil {
		return err
	}
	costs.Tags, costs.LagSeconds = len(columns), map[string]float64{}
	p := &liveProbe{run: r, key: keys[0], questions: workload.New(r.files.Catalogue, sample), cursors: map[string]string{}}
	flow := newUpdateFlow(r.server, keys, columns, sample)
	return inTurn(ctx, r.server.awaitWarm, p.publishPools, r.settle, p.counts(new(Latency), r.Duration/2), p.counts(&costs.QuietCount, r.Duration/2),
		func(ctx context.Context) error {
			return flow.paced(ctx, costs, p.counts(&costs.BusyCount, r.Duration), p.nextAnswers, p.pools)
		},
		func(ctx context.Context) (err error) {
			costs.PeakRate, err = flow.flatOut(ctx, r.Duration)
			return err
		})
}

// liveColumns takes the price, and flags and numbers from across the catalogue.
func liveColumns(all []synthetic.Column) (chosen []synthetic.Column) {
	all = slices.DeleteFunc(slices.Clone(all), func(c synthetic.Column) bool {
		return c.File == synthetic.OrdersFile || !c.Type.Numeric() && c.Type != tags.Bool
	})
	for i, n := 0, min(liveTags, len(all)); i < n; i++ {
		chosen = append(chosen, all[i*len(all)/n])
	}
	return chosen
}

// liveProbe changes one product, which every pool has pinned, and times the effects.
type liveProbe struct {
	*run
	key       string
	questions *workload.Generator
	cursors   map[string]string // in each pool's feed
}

func (p *liveProbe) publishPools(ctx context.Context) error {
	pools, err := p.questions.Pools(poolCount, p.Products, func(q workload.Question) ([]uint64, error) {
		answer, err := p.server.ask(ctx, q)
		return answer.Funnel, err
	})
	for i := 0; i < len(pools) && err == nil; i++ {
		pools[i].Pinned = []string{p.key}
		if err = p.server.save(ctx, pools[i]); err == nil {
			err = p.server.publish(ctx, pools[i])
		}
		p.cursors[pools[i].Name] = ""
	}
	return err
}

// timeFor repeats a step, at least once, and sums up how long it took.
func timeFor(ctx context.Context, span time.Duration, step func() error) (Latency, error) {
	var times []time.Duration
	for end := time.Now().Add(span); len(times) == 0 || time.Now().Before(end); {
		began := time.Now()
		if err := step(); err != nil {
			return Latency{}, err
		}
		times = append(times, time.Since(began))
		if err := pause(ctx, probePause); err != nil {
			return Latency{}, err
		}
	}
	return summarise(times), nil
}

func (p *liveProbe) counts(into *Latency, span time.Duration) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		*into, err = timeFor(ctx, span, func() error {
			_, err := p.server.ask(ctx, p.questions.Questions(workload.Count, 1)[0])
			return err
		})
		return err
	}
}

func (p *liveProbe) set(ctx context.Context, tag string, value any) error {
	return p.server.update(ctx, live.Request{Updates: []live.Update{{Key: p.key, Tags: map[string]any{tag: value}}}}, 1)
}

func (p *liveProbe) nextAnswers(ctx context.Context) (err error) {
	stamp := 0
	p.report.Live.NextAnswer, err = timeFor(ctx, p.Duration/2, func() error {
		stamp++
		var answer selection.Answer
		err := p.set(ctx, stampTag, stamp)
		if err == nil {
			err = p.server.call(ctx, http.MethodPost, "/api/v1/select", selection.Request{Rule: fmt.Sprint(stampTag, " = ", stamp), Limit: new(0)}, &answer)
		}
		if err == nil && answer.Count != 1 {
			err = fmt.Errorf("%w: update %d was acknowledged, and is not in the next answer", ErrMismatch, stamp)
		}
		return err
	})
	return err
}

// pools withdraws the product from every pool and puts it back, by turns.
func (p *liveProbe) pools(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*p.Duration+5*time.Minute, fmt.Errorf("%w: the pools do not follow an update", ErrMismatch))
	defer cancel()
	for name := range p.cursors {
		var page pool.Members
		if err := p.server.call(ctx, http.MethodGet, poolPath(name)+"/members?limit=0", nil, &page); err != nil {
			return err
		}
		p.cursors[name] = page.ChangesAfter
	}
	var times []time.Duration
	costs, member := &p.report.Live, true
	costs.Feeds, err = timeFor(ctx, 2*p.Duration, func() error {
		began := time.Now()
		member = !member
		err := p.set(ctx, withdrawnTag, !member)
		if err == nil {
			err = p.awaitMembership(ctx, member)
		}
		times = append(times, time.Since(began))
		for name := range p.cursors {
			if err == nil {
				err = p.awaitFeed(ctx, name, member)
			}
		}
		return err
	})
	costs.Pools, costs.Probes = summarise(times), len(times)
	return err
}

func (p *liveProbe) awaitMembership(ctx context.Context, member bool) error {
	for {
		var answer pool.Membership
		if err := p.server.call(ctx, http.MethodPost, "/api/v1/membership", pool.MembershipRequest{Keys: []string{p.key}}, &answer); err != nil {
			return err
		}
		if in := len(answer.Members[p.key]); member && in == len(p.cursors) || !member && in == 0 {
			return nil
		}
		if err := pause(ctx, probePause); err != nil {
			return err
		}
	}
}

func (p *liveProbe) awaitFeed(ctx context.Context, name string, member bool) error {
	for {
		var page pool.Changes
		query := url.Values{"after": {p.cursors[name]}, "limit": {fmt.Sprint(pool.MaxPage)}}
		if err := p.server.call(ctx, http.MethodGet, poolPath(name)+"/changes?"+query.Encode(), nil, &page); err != nil {
			return err
		}
		if p.cursors[name] = page.Next; slices.Contains(page.Changes, pool.Change{Key: p.key, Member: member}) {
			return nil
		}
	}
}

// judgeLive holds live tags to their targets.
func (r *Report) judgeLive() {
	l := r.Live
	r.add(Figure{Name: "live updates accepted", Unit: "/s", Assort: l.PeakRate, Floor: pacedRate, Goal: 100_000})
	name := fmt.Sprintf("at %s/s, ", number(pacedRate))
	r.add(Figure{Name: name + "next answer, p99", Unit: "ms", Assort: l.NextAnswer.P99})
	r.add(Figure{Name: fmt.Sprintf("%sin %d pools, p99", name, poolCount), Unit: "ms", Assort: l.Pools.P99, Floor: 1000, AtMost: true})
	r.add(Figure{Name: name + "and feeds read, p99", Unit: "ms", Assort: l.Feeds.P99, Floor: 1000, AtMost: true})
	r.add(Figure{Name: name + "count against idle, mean", Unit: "ms", Assort: l.BusyCount.Mean, Baseline: l.QuietCount.Mean, Scale: Percent, Floor: 200, AtMost: true})
}

func (l LiveCosts) footnote() string {
	var lags []string
	for engine, seconds := range l.LagSeconds {
		lags = append(lags, fmt.Sprintf("%s %.1f s", engine, seconds))
	}
	slices.Sort(lags)
	return fmt.Sprintf("Updates to %d live tags came at %s a second while the pools were probed %d times.\nThe engines' greatest lag: %s.",
		l.Tags, number(l.PacedRate), l.Probes, strings.Join(lags, ", "))
}
