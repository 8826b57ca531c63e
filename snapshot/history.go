package snapshot

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// History returns a pool's size and measures by day. The measures are asked of
// breakdowns, which must find their snapshots in this store.
func (s *Store) History(ctx context.Context, request HistoryRequest, breakdowns *olap.Service) (*History, error) {
	days, err := s.days(ctx, request.Pool)
	if err != nil {
		return nil, err
	}
	first, end, err := request.span(days)
	if err != nil {
		return nil, err
	}
	ctx, cancel := selection.WithTimeLimit(ctx)
	defer cancel()
	history, before := &History{Days: []Point{}}, members.NewList(nil)
	var refusals []error
	for i := max(first-1, 0); i < end; i++ {
		record, err := s.OnDay(ctx, request.Pool, days[i], 0)
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		point := Point{Info: record.Info()}
		point.Joined, point.Left = turnover(before, record.Members)
		if before = record.Members; i < first {
			continue
		}
		if len(request.Measures) > 0 {
			switch answer, err := breakdowns.Query(ctx, olap.Query{Pool: request.Pool, Day: point.Day, Measures: request.Measures}); {
			case errors.Is(err, fault.ErrInvalid):
				point.Problem, refusals = err.Error(), append(refusals, err)
			case err != nil:
				return nil, err
			default:
				point.Measures = answer.Total
			}
		}
		history.Days = append(history.Days, point)
	}
	// Measures that fit no day are the caller's mistake.
	if len(refusals) > 0 && len(refusals) == len(history.Days) {
		return nil, refusals[len(refusals)-1]
	}
	return history, nil
}

// span returns the positions, from first up to end, of the days that are asked for.
func (r HistoryRequest) span(days []tags.Date) (first, end int, err error) {
	var latest tags.Date
	if len(days) > 0 {
		latest = days[len(days)-1]
	}
	from, err := parseDay("from", r.From, latest)
	if err != nil {
		return 0, 0, err
	}
	to, err := parseDay("to", r.To, max(from, latest))
	if err != nil {
		return 0, 0, err
	}
	if r.From == "" {
		from = to - DefaultHistoryDays + 1
	}
	if from > to {
		return 0, 0, fault.Invalid("from is %s, which is after to, %s", from, to)
	}
	if to-from >= MaxHistoryDays {
		return 0, 0, fault.Invalid("%s to %s is %d days; ask for %d or fewer", from, to, to-from+1, MaxHistoryDays)
	}
	first, _ = slices.BinarySearch(days, from)
	end, _ = slices.BinarySearch(days, to+1)
	return first, end, nil
}

// OverlapOn is OverlapOf for the pools' snapshots of a day; for no pools, of all that have one.
func (s *Store) OverlapOn(ctx context.Context, pools []string, day tags.Date) (*Overlap, error) {
	if len(pools) == 0 {
		if err := s.deps.Meta.DB(ctx).Model(&snapshotRow{}).Where("day = ?", day.String()).Distinct().Pluck("pool", &pools).Error; err != nil {
			return nil, err
		}
		if len(pools) == 0 {
			return nil, fault.NotFound("no pool has a snapshot of %s", day)
		}
	}
	if err := checkOverlap(len(pools)); err != nil {
		return nil, err
	}
	lists := map[string]*members.List{}
	for _, pool := range pools {
		record, err := s.OnDay(ctx, pool, day, 0)
		if err != nil {
			return nil, err
		}
		lists[pool] = record.Members
	}
	return OverlapOf(lists)
}

func checkOverlap(pools int) error {
	if pools > MaxOverlapPools {
		return fault.Invalid("%d pools are too many to compare; name %d or fewer", pools, MaxOverlapPools)
	}
	return nil
}

// OverlapOf compares every two of some pools, given by name.
func OverlapOf(pools map[string]*members.List) (*Overlap, error) {
	if err := checkOverlap(len(pools)); err != nil {
		return nil, err
	}
	overlap, names := &Overlap{Counts: map[string]int{}, Pairs: []Pair{}}, slices.Sorted(maps.Keys(pools))
	for i, a := range names {
		overlap.Counts[a] = pools[a].Len()
		for _, b := range names[i+1:] {
			both := int(pools[a].Set().Bitmap().AndCardinality(pools[b].Set().Bitmap()))
			either := pools[a].Len() + pools[b].Len() - both
			overlap.Pairs = append(overlap.Pairs, Pair{A: a, B: b, Both: both, Jaccard: float64(both) / float64(max(either, 1))})
		}
	}
	slices.SortStableFunc(overlap.Pairs, func(p, q Pair) int { return cmp.Compare(q.Jaccard, p.Jaccard) })
	return overlap, nil
}
