package olap

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection/answers"
	"github.com/assort-dev/assort/tags"
)

// WithSharedAnswers keeps whole answers where other servers find them too. Shared may be nil.
func WithSharedAnswers(shared *answers.Shared) Option {
	return func(s *Service) { s.answers.Share(shared) }
}

// AnswerStats counts what became of the queries that could be answered whole.
func (s *Service) AnswerStats() answers.Stats { return s.answers.Stats() }

// normal returns the one spelling of all queries that have the same answer as this one.
func (q Query) normal() Query {
	q.Source, q.Cache = cmp.Or(tags.Key(q.Source), "products"), nil
	q.Rule, q.Where, q.Having = normalRule(q.Rule), normalRule(q.Where), normalRule(q.Having)
	q.Measures = slices.Clone(q.Measures)
	for i := range q.Measures {
		q.Measures[i].Where = normalRule(q.Measures[i].Where)
	}
	if q.Limit == nil {
		q.Limit = new(DefaultLimit)
	}
	return q
}

func normalRule(text string) string {
	if parsed, err := rule.Parse(text); text != "" && err == nil {
		return parsed.String()
	}
	return text
}

// The bounds of warming.
const (
	maxHabits     = 1000
	maxHabitBytes = 4 << 10
	warmed        = 50
	// rollupPatience is how long warming waits for a new generation's rollups, which make it cheap.
	rollupPatience = 5 * time.Minute
)

// habits counts how often each query is asked.
type habits struct {
	mu    sync.Mutex
	asked map[string]int // by the normal query, as JSON
}

func (h *habits) note(normal Query) {
	text, err := json.Marshal(normal)
	if err != nil || len(text) > maxHabitBytes {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.asked == nil {
		h.asked = map[string]int{}
	}
	for h.asked[string(text)]++; len(h.asked) > maxHabits; {
		h.fade()
	}
}

// fade halves every count, so that what is no longer asked is forgotten.
func (h *habits) fade() {
	for text, count := range h.asked {
		if h.asked[text] = count / 2; count < 2 {
			delete(h.asked, text)
		}
	}
}

// frequent returns the queries that were asked more than once, the commonest first.
func (h *habits) frequent() (queries []Query) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, text := range slices.SortedFunc(maps.Keys(h.asked), func(a, b string) int { return h.asked[b] - h.asked[a] }) {
		var query Query
		if len(queries) < warmed && h.asked[text] > 1 && json.Unmarshal([]byte(text), &query) == nil {
			queries = append(queries, query)
		}
	}
	h.fade()
	return queries
}

// KeepWarm answers the frequent queries, one at a time, whenever another
// generation is served, whichever server built it. It returns when ctx ends.
func (s *Service) KeepWarm(ctx context.Context) {
	var (
		served   int64
		switched time.Time
	)
	for tick := time.Tick(250 * time.Millisecond); ; {
		if gen, err := s.deps.Generations.Current(ctx); err == nil && gen.Names.Build != served {
			served, switched = gen.Names.Build, time.Now()
		}
		if !switched.IsZero() && (time.Since(switched) > rollupPatience || s.rollups == nil || s.rollups.Settled(served)) {
			switched = time.Time{}
			s.warm(ctx)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

func (s *Service) warm(ctx context.Context) {
	ctx, end := s.Headroom.Begin(ctx, headroom.Warming, nil)
	defer end()
	for _, query := range s.habits.frequent() {
		if headroom.Wait(ctx) != nil {
			return
		}
		if _, err := s.query(ctx, query, false); err != nil && ctx.Err() == nil {
			slog.DebugContext(ctx, "could not warm a query", "error", err)
		}
	}
}
