package snapshot

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/olap"
)

func TestHistoryCountsWhoJoinedAndLeft(t *testing.T) {
	s := newShop(t, nil)
	for _, r := range []*Record{bare("shelf", 1, 1, 2), bare("shelf", 2, 9), bare("shelf", 2, 2, 3, 4), bare("shelf", 31, 4)} {
		s.take(r)
	}
	points := func(from, to string) (texts []string) {
		for _, p := range must(s.History(s.ctx, HistoryRequest{Pool: "shelf", From: from, To: to}, nil)).Days {
			texts = append(texts, fmt.Sprintf("%s %d +%d -%d", p.Day, p.Count, p.Joined, p.Left))
		}
		return texts
	}
	same(t, "the last 30 days", points("", ""), []string{"2026-03-02 3 +2 -1", "2026-03-31 1 +0 -2"})
	same(t, "a range", points("2026-02-01", "2026-03-01"), []string{"2026-03-01 2 +2 -0"})
	same(t, "days to come", points("2026-05-01", ""), nil)
	wantFault(t, errorOf(s.History(s.ctx, HistoryRequest{Pool: "shelf", From: "2025-01-01"}, nil)), fault.ErrInvalid, "366 or fewer")
	wantFault(t, errorOf(s.History(s.ctx, HistoryRequest{Pool: "shelf", From: "2026-03-02", To: "2026-03-01"}, nil)), fault.ErrInvalid, "after to")
}

func TestMeasureOfATagThatCameLaterSkipsTheDaysBefore(t *testing.T) {
	s := newShop(t, buildtest.Open(t))
	for i, csv := range []string{"sku,price\na,1\n", "sku,price,stock\na,1,7\n"} {
		s.build(i+1, csv)
		s.take(s.record(Record{}, "a"))
	}
	ask := func(tag string) (*History, error) {
		return s.History(s.ctx, HistoryRequest{Pool: "shelf", Measures: []olap.Measure{{Fn: "max", Of: tag}}}, olap.New(s.engines()))
	}
	days := must(ask("stock")).Days
	same(t, "the first day has a problem", strings.Contains(days[0].Problem, `unknown tag "stock"`), true)
	same(t, "the second day", fmt.Sprint(days[1].Measures), "map[max_stock:7]")
	wantFault(t, errorOf(ask("stok")), fault.ErrInvalid, `unknown tag "stok"`)
}

func TestOverlap(t *testing.T) {
	s := newShop(t, nil)
	s.take(bare("a", 1), bare("b", 1, 1, 2, 3), bare("c", 1, 4, 3, 2))
	same(t, "overlap", must(s.OverlapOn(s.ctx, nil, march(1))), &Overlap{
		Counts: map[string]int{"a": 0, "b": 3, "c": 3},
		Pairs:  []Pair{{A: "b", B: "c", Both: 2, Jaccard: 0.5}, {A: "a", B: "b"}, {A: "a", B: "c"}},
	})
	wantFault(t, errorOf(s.OverlapOn(s.ctx, []string{"a", "b"}, march(2))), fault.ErrNotFound, "it has 2026-03-01")
	wantFault(t, errorOf(s.OverlapOn(s.ctx, make([]string, MaxOverlapPools+1), march(1))), fault.ErrInvalid, "too many")
}
