// Package selection answers a rule over one generation: how many products
// match, how many each condition leaves, and which they are, page by page.
//
// It picks the engine for each question and keeps whole answers. Breakdowns
// are the job of package olap.
package selection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// The names of the engines, in requests and answers.
const (
	EngineCache      = "cache"
	EngineClickHouse = "clickhouse"
	EngineSearch     = "search"
)

// Engine evaluates conditions over a generation. Every condition has been
// through rule.Lower, and may be a rule.Const.
type Engine interface {
	// Counts returns, for each of one or more steps, how many products pass it
	// and all the steps before it.
	Counts(ctx context.Context, gen *generation.Generation, steps []rule.Cond) ([]uint64, error)
	// Page counts the matches and returns a run of them.
	Page(ctx context.Context, gen *generation.Generation, query PageQuery) (Page, error)
}

// Fetcher reads the tags of a page of hits.
type Fetcher interface {
	// Fetch returns values[tag][hit]. It leaves values[tag] nil for a tag that
	// it does not have at hand, which ClickHouse is then asked for.
	Fetch(ctx context.Context, gen *generation.Generation, hits []Hit, wanted []*tags.Tag) (values [][]tags.Value, err error)
}

// Cache is the column cache: an engine that may decline any question.
type Cache interface {
	Engine
	Fetcher
	Grouper
	Gatherer
}

// ErrUnsupported marks a question that an engine cannot answer. The next
// engine is asked, unless the caller forced this one.
var ErrUnsupported = errors.New("the chosen engine cannot answer this")

// Unsupported returns an ErrUnsupported with a reason that a user can act on.
// It is also a fault.ErrInvalid, for when it reaches them.
func Unsupported(format string, args ...any) error {
	return fault.Invalid("%w: %s", ErrUnsupported, fmt.Sprintf(format, args...))
}

// Stored is a value or list item as a day table holds it: Code if the tag's
// storage is coded, else Text. The zero value is missing.
type Stored struct {
	Code uint64
	Text string
}

// StoredAt returns the i-th value of a column of a tag's values or list items.
func StoredAt(tag *tags.Tag, column *vector.Vector, i int) Stored {
	if tag.Storage.Coded() {
		return Stored{Code: column.Uint(i)}
	}
	return Stored{Text: string(column.Text(i))}
}

// Missing reports whether there is no value.
func (s Stored) Missing() bool { return s == Stored{} }

// Compare orders two stored values of one tag as the values themselves are.
func (s Stored) Compare(other Stored) int {
	return cmp.Or(cmp.Compare(s.Code, other.Code), strings.Compare(s.Text, other.Text))
}

// Decode returns the value, or list item, of the tag.
func (s Stored) Decode(tag *tags.Tag) tags.Value {
	if tag.Storage.Coded() {
		return tag.Decode(s.Code)
	}
	return tag.DecodeText(s.Text)
}

// Order is one level of a sort. Missing values come last in both directions.
type Order struct {
	Tag        *tags.Tag // never a list; may be the key tag
	Descending bool
	// Scorer is set where Tag is that of a score. An Engine is never given such a level.
	Scorer *Scorer
}

// Position is a place in an order. Ties in Sort break by Key, in ascending
// byte order.
type Position struct {
	Sort []Stored // one for each Order
	Key  string
}

// Hit is a product that matched.
type Hit struct {
	Number uint32
	Position
}

// PageQuery asks for the first matches that come after a position.
type PageQuery struct {
	Cond  rule.Cond
	Order []Order   // no tag twice; none sorts by key alone
	After *Position // nil for the first page; need not be a product's
	Limit int       // from 1 to MaxLimit+1: one more than is shown tells whether a page follows
}

// Page answers a PageQuery.
type Page struct {
	Count uint64 // of all matches, those up to After included
	Hits  []Hit
}

func numbersOf(hits []Hit) []uint32 {
	numbers := make([]uint32, len(hits))
	for i, hit := range hits {
		numbers[i] = hit.Number
	}
	return numbers
}

// ListMatches returns the numbers of all the products that an engine selects.
func ListMatches(ctx context.Context, engine Engine, gen *generation.Generation, cond rule.Cond) (*roaring.Bitmap, error) {
	numbers := roaring.New()
	query := PageQuery{Cond: cond, Limit: MaxLimit}
	for more := cond != rule.Const(false); more; {
		page, err := engine.Page(ctx, gen, query)
		if err != nil {
			return nil, err
		}
		for _, hit := range page.Hits {
			numbers.Add(hit.Number)
		}
		if more = len(page.Hits) == query.Limit; more {
			query.After = &page.Hits[query.Limit-1].Position
		}
	}
	return numbers, nil
}
