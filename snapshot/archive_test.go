package snapshot

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// archivable builds four days, of which the first two are due to be archived.
func archivable(t *testing.T, db *clickhouse.DB) *shop {
	s := newShop(t, db)
	for i, day := range []struct{ csv, members string }{
		{"a,A,1.10\nleaver,B,2.00\njoiner,C,30.00\nnever,D,40.00\nspare,A,9.00", "a leaver"},
		{"a,A,1.20\nleaver,B,20.00\njoiner,C,31.00\nnever,D,41.00\nspare,A,9.00\nb,E,2.05", "a b"},
		{"a,A,1.30\nleaver,B,21.00\njoiner,C,3.00\nnever,D,42.00\nspare,A,9.00\nlate,F,50.00", "a joiner"},
		{"a,A,1.40\nspare,A,9.00", "a"},
	} {
		s.build(i+1, "sku,brand,price\n"+day.csv+"\n")
		definition := Definition{Rule: "price < 10", Caps: []Cap{{Per: "brand", Max: 1}}}
		s.take(s.record(Record{Definition: definition, Cut: Cut{Capped: []*roaring.Bitmap{s.bitmap("spare")}}}, day.members))
	}
	same(t, "due", s.prune(), []int64{1, 2})
	return s
}

func (s *shop) hasTable(name string) bool {
	var found uint8
	check(s.t, s.deps.DB.Row(s.ctx, "EXISTS TABLE "+name, &found))
	return found == 1
}

func (s *shop) exported(record *Record, format export.Format, columns ...string) string {
	s.t.Helper()
	var out strings.Builder
	check(s.t, s.Export(s.ctx, &out, record, format, columns))
	return out.String()
}

func TestDayOutlivesItsTable(t *testing.T) {
	t.Run("one server", func(t *testing.T) { dayOutlivesItsTable(t, buildtest.Open(t)) })
	t.Run("two shards", func(t *testing.T) { dayOutlivesItsTable(t, buildtest.Connect(t, enginetest.Shards(t, 2))) })
}

func dayOutlivesItsTable(t *testing.T, db *clickhouse.DB) {
	s := archivable(t, db)
	before := must(s.Generation(s.ctx, 2))
	for _, build := range []int64{1, 2, 1, 2} {
		check(t, s.Archive(s.ctx, build, time.Hour))
	}
	same(t, "due within the grace", s.prune(), []int64{1, 2})
	same(t, "a request in flight has its table", s.hasTable(before.Table()), true)
	archive := must(s.Generation(s.ctx, 2))
	same(t, "a new request reads the archive", archive.Archived, true)

	// Harm that is done before the day table goes is still mended.
	check(t, db.EachNode(s.ctx, func(node clickhouse.Node) error {
		table := archive.Table()
		if db.Cluster() != "" {
			table += "_shard"
		}
		return node.Exec(s.ctx, "TRUNCATE TABLE "+table)
	}))
	check(t, s.Archive(s.ctx, 1, 0))
	check(t, s.Archive(s.ctx, 2, 0))
	same(t, "due", s.prune(), nil)
	same(t, "the day table is there", s.hasTable(before.Table()), false)
	s.restart()

	selected := must(selection.New(s.engines()).Select(s.ctx, selection.Request{Pool: "shelf", Day: "2026-03-02", Rule: "price > 2", Columns: []string{"price"}}))
	same(t, "selection", selected.Items, []selection.Item{{Key: "b", Tags: map[string]any{"price": json.Number("2.05")}}})
	history := must(s.History(s.ctx, HistoryRequest{Pool: "shelf", Measures: []olap.Measure{{Name: "sum", Fn: "sum", Of: "price"}}}, olap.New(s.engines())))
	var sums []any
	for _, point := range history.Days {
		sums = append(sums, point.Measures["sum"])
	}
	same(t, "sums", string(must(json.Marshal(sums))), "[3.1,3.25,4.3,1.4]")
	same(t, "export", s.exported(s.on(2), export.CSV, "price"), "sku,price\na,1.2\nb,2.05\n")
	same(t, "diff", reasons(must(s.Diff(s.ctx, DiffRequest{Pool: "shelf", From: "2026-03-01", To: "2026-03-03"}))), map[string]string{
		"joiner": "rule: it now meets price < 10 (from 30 to 3)", "leaver": "rule: it no longer meets price < 10 (from 2 to 21)",
	})
	for key, want := range map[string][]any{
		"leaver": {"it fails the rule: price < 10 (it has 20)", 1, false},
		"joiner": {"it fails the rule: price < 10 (it has 31)", 1, false},
		"never":  {"it fails the rule; its values of 2026-03-02 were not kept", 0, true},
		"spare":  {"the cap per brand is full; its values of 2026-03-02 were not kept", 0, true},
		"late":   {"it is not in the catalogue of 2026-03-02", 0, false},
	} {
		got := must(s.Explain(s.ctx, s.on(2), key))
		same(t, key, []any{got.Reason, len(got.Conditions), got.NotKept}, want)
	}

	check(t, s.Expire(s.ctx, time.Now().Add(time.Hour)))
	s.prune()
	same(t, "after expiry", []any{s.hasTable(archive.Table()), s.count("archives"), s.count("snapshot_blobs")}, []any{false, int64(0), int64(4)})
	wantFault(t, errorOf(s.Generation(s.ctx, 2)), fault.ErrGone, "no longer kept")
}

func TestFailedCopyKeepsTheDayTable(t *testing.T) {
	s := archivable(t, buildtest.Open(t))
	gen := must(s.Generation(s.ctx, 1))
	check(t, s.deps.DB.Exec(s.ctx, "ALTER TABLE "+gen.Table()+" UPDATE leaf = 7 WHERE key = 'a' SETTINGS mutations_sync = 2"))
	if err := s.Archive(s.ctx, 1, 0); err == nil || !strings.Contains(err.Error(), "1 no longer match their stamps") {
		t.Errorf("got %v, want the altered row found", err)
	}
	same(t, "due", s.prune(), []int64{1, 2})
	same(t, "export", s.exported(s.on(1), export.CSV), "sku\na\nleaver\n")
}

func TestBuildThatIsServedAgainIsArchivedAgain(t *testing.T) {
	s := archivable(t, buildtest.Open(t))
	check(t, s.Archive(s.ctx, 2, 0))
	for range 2 {
		must(s.deps.Meta.Rollback(s.ctx, -time.Second))
	}
	s.gen = must(s.deps.Meta.Current(s.ctx))
	s.take(s.record(Record{Definition: Definition{Rule: "price = 41"}}, "never"))
	s.build(5, "sku,brand,price\na,A,1\n")
	s.build(6, "sku,brand,price\na,A,1\n")
	check(t, s.Archive(s.ctx, 2, 0))
	check(t, s.Archive(s.ctx, 2, 0))
	s.prune()
	same(t, "archived", must(s.Generation(s.ctx, 2)).Archived, true)
	same(t, "export", s.exported(s.on(2), export.CSV, "price"), "sku,price\nnever,41\n")
}

func TestArchiveLooksAWeekEachWayOrToTheNextSnapshot(t *testing.T) {
	first, last := around([]tags.Date{march(1), march(2), march(20), march(21)}, march(20))
	same(t, "days", []tags.Date{first, last}, []tags.Date{march(2), march(27)})
	first, last = around([]tags.Date{march(9), march(30)}, march(9))
	same(t, "days", []tags.Date{first, last}, []tags.Date{march(2), march(30)})
}
