package selection

import (
	"context"

	"github.com/maypok86/otter/v2"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/breaker"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/selection/answers"
)

// The bytes kept of each kind of whole answer.
const (
	answerBytes = 48 << 20
	valuesBytes = 4 << 20
)

// pinnedBytes bounds the pool members that are kept for cursors.
const pinnedBytes = 16 << 20

// Generations finds published generations.
type Generations interface {
	// Current returns the generation being served, or a fault if there is none.
	Current(ctx context.Context) (*generation.Generation, error)
	// ByID returns an earlier or the current one, or a fault once it has expired.
	ByID(ctx context.Context, build int64) (*generation.Generation, error)
}

// Deps is what selections and breakdowns are answered from.
type Deps struct {
	Generations Generations
	DB          *clickhouse.DB
	// Search returns the search engine, and is nil if there is none. Unless told
	// to wait, it neither starts the engine nor waits for it, and returns nil or
	// an error if it is not up.
	Search func(ctx context.Context, wait bool) (Engine, error)
	Cache  Cache // nil for none
	Pools  Pools // nil for none
	Live   Live  // nil for none
	// LiveTable spares queries the live values that it holds, and may be nil.
	LiveTable *chpush.LiveTable
	// Reader is the process's own, over the same DB and Cache. If it is nil, a Service makes one.
	Reader *Reader
	// Recall, if set, returns what another server's Recollect has under a key, or nil.
	Recall func(ctx context.Context, key string) []byte
}

// Service answers selections and questions about tags.
type Service struct {
	deps  Deps
	table DayTable

	answers *answers.Store[*Answer]
	details *answers.Store[*TagDetail]
	values  *answers.Store[*ValueList]
	pinned  *otter.Cache[uint64, memberships] // by cursor.members

	searchBreaker *breaker.Breaker
}

// New returns a Service.
func New(deps Deps) *Service {
	if deps.Reader == nil {
		deps.Reader = NewReader(deps.DB, deps.Cache)
		deps.Reader.UseLiveTable(deps.LiveTable)
	}
	return &Service{
		deps:  deps,
		table: deps.DayTable(),

		searchBreaker: breaker.New(EngineSearch, searchFailures, searchRest),
		answers: answers.New(answerBytes, func(answer *Answer) int {
			size := len(answer.Next) + answers.Size(answer.Columns) + len(answer.Funnel)*answers.Size(nil)
			for _, item := range answer.Items {
				size += answers.Size(item.Key) + answers.Size(item.Tags) + 4*len(item.Shares)*answers.Size(nil)
			}
			return size
		}),
		details: answers.New(valuesBytes, func(detail *TagDetail) int {
			return valuesSize(detail.Top) + 4*len(detail.Histogram)*answers.Size(nil)
		}),
		values: answers.New(valuesBytes, func(list *ValueList) int { return valuesSize(list.Values) }),
		pinned: otter.Must(&otter.Options[uint64, memberships]{
			MaximumWeight: pinnedBytes,
			Weigher: func(_ uint64, pools memberships) (size uint32) {
				const setBytes = 512
				for _, set := range pools {
					size += setBytes + uint32(set.Bitmap().GetSizeInBytes())
				}
				return size
			},
		}),
	}
}

// Open returns what a request sees and the Reader to read it with, for the
// packages that build their answers on selections.
func (s *Service) Open(ctx context.Context, scope Scope) (*View, *Reader, error) {
	view, err := s.deps.Open(ctx, scope)
	return view, s.deps.Reader, err
}

// Check reports the first fault in a rule, against the tags and pools being served. It selects nothing.
func (s *Service) Check(ctx context.Context, text string) error {
	view, err := s.deps.Open(ctx, Scope{Rules: []string{text}})
	if err == nil {
		_, err = view.Compile(text)
	}
	return err
}

// AnswerStats counts what became of the selections that could be answered whole.
func (s *Service) AnswerStats() answers.Stats { return s.answers.Stats() }

func valuesSize(values []ValueCount) (size int) {
	for _, value := range values {
		size += 2 * answers.Size(value.Value)
	}
	return size
}
