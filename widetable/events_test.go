package widetable_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
	"github.com/assort-dev/assort/widetable/daystore"
)

type files = map[string]string

// nights is a shop with one source, named sales, that is built again and again.
type nights struct {
	*testing.T
	db   *clickhouse.DB
	shop buildtest.Shop
	last *widetable.Merge
}

func newNights(t *testing.T, source string) *nights {
	day, _ := tags.ParseDate("2026-03-10")
	n := &nights{T: t, db: buildtest.Open(t), shop: buildtest.Shop{Dir: t.TempDir(), Day: day}}
	n.shop.Files = files{"products.csv": "sku\na\nb\n"}
	n.configure(source)
	return n
}

func (n *nights) configure(source string) {
	n.shop.Config = widetable.Config{}
	if err := yaml.Unmarshal([]byte("{products: {path: products.csv, key: sku}, sources: [{name: sales, key: sku, "+source+"}]}"), &n.shop.Config); err != nil {
		n.Fatal(err)
	}
}

// try writes files, removes those given as "-", and reads the shop without publishing it.
func (n *nights) try(changes files) (*widetable.Merge, error) {
	for name, text := range changes {
		if text != "-" {
			n.shop.Files[name] = text
		} else if err := os.Remove(filepath.Join(n.shop.Dir, name)); err != nil {
			n.Fatal(err)
		}
	}
	defer clear(n.shop.Files)
	return buildtest.Prepare(n, n.db, n.shop)
}

// build publishes the shop's day, and moves on to the next.
func (n *nights) build(changes files) {
	n.Helper()
	merge, err := n.try(changes)
	if err != nil {
		n.Fatal(err)
	}
	n.last, n.shop.Previous, n.shop.Day = merge, &generation.Generation{}, n.shop.Day+1
	stored, err := json.Marshal(merge.Generation)
	if err == nil {
		err = json.Unmarshal(stored, n.shop.Previous)
	}
	if err != nil {
		n.Fatal(err)
	}
}

func (n *nights) sales() *generation.Events { return n.last.Generation.Source("sales") }

func (n *nights) same(what string, want, got any) {
	n.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		n.Errorf("%s, %s (-want +got):\n%s", n.last.Generation.Day, what, diff)
	}
}

// values returns a column of a source's rows, sorted as text, with - for a missing value.
func (n *nights) values(source *generation.Events, column string) (text string) {
	n.Helper()
	if tag := source.Columns.Lookup(column); tag != nil && tag.Type.Numeric() {
		column = tag.FloatSQL()
	} else if tag != nil {
		column = "nullIf(" + tag.OpenSQL() + ", '')"
	}
	if err := n.db.Row(n.Context(), fmt.Sprintf("SELECT arrayStringConcat(arraySort(groupArray(ifNull(toString(%s), '-'))), ' ') FROM %s", column, source.From), &text); err != nil {
		n.Fatal(err)
	}
	return text
}

func (n *nights) holds(column, want string) {
	n.Helper()
	n.same("values of "+column, want, n.values(n.sales(), column))
}

// counts checks rows, loaded, rejected, unmatched, and the files that were read.
func (n *nights) counts(want ...uint64) {
	n.Helper()
	r := n.last.Sources[1]
	n.same("counts", want, []uint64{r.Rows, r.Loaded, r.Rejected, r.Unmatched, uint64(r.FilesRead)})
}

func (n *nights) features() map[string]map[string]string {
	buildtest.Load(n, n.db, n.last)
	return buildtest.Rows(n, n.db, n.last.Generation)
}

const (
	header = "sku,at,n\n"
	total  = "time: at, features: {total: {fn: sum, of: n}}"
)

func TestAFolderIsMirroredByReadingOnlyWhatChanged(t *testing.T) {
	n := newNights(t, "path: sales, "+total)
	n.build(files{"sales/1.csv": header + "a,2026-03-07,1\na,2026-03-08,2\nz,2026-03-08,3\na,,4\n", "sales/2.csv": header + "b,2026-03-09,5\n"})
	n.counts(5, 4, 1, 1, 2)
	first := n.sales()

	n.build(files{"sales/0.csv": header + "b,2026-03-08,6\n,2026-03-08,7\n", "products.csv": "sku\na\nb\nz\n"})
	n.counts(7, 5, 2, 0, 1)
	n.same("features", map[string]files{"a": {"total": "3"}, "b": {"total": "11"}, "z": {"total": "3"}}, n.features())
	n.same("days that stayed", []bool{true, false, true}, []bool{first.Days[0] == n.sales().Days[0], first.Days[1] == n.sales().Days[1], first.Days[2] == n.sales().Days[2]})
	var rejects []string
	err := widetable.Rejects(t.Context(), n.db, n.last.Generation.Names, "sales", func(r widetable.Reject) error {
		rejects = append(rejects, fmt.Sprint(r.File, ":", r.Line))
		return nil
	})
	n.same("rejects", []any{[]string{"sales/0.csv:3", "sales/1.csv:5"}, nil}, []any{rejects, err})

	second := n.sales()
	n.build(nil)
	n.counts(7, 5, 2, 0, 0)
	n.same("version", second.Version, n.sales().Version)

	n.build(files{"sales/1.csv": "-", "sales/2.csv": header + "b,2026-03-09,5\nb,2026-03-10,8\n"})
	n.counts(4, 3, 1, 0, 1)
	n.holds("n", "5 6 8")
	n.same("a day of a file that only grew", second.Days[2], n.sales().Days[1])
	n.same("the first generation's rows", "1 2 3 5", n.values(first, "n"))

	if err := daystore.Sweep(t.Context(), n.db, "test", []*generation.Generation{n.last.Generation}, n.last.Generation.Names.Build); err != nil {
		t.Fatal(err)
	}
	n.holds("n", "5 6 8")
	n.holds("(SELECT count() FROM "+n.sales().Loaded.Table+")", "3 3 3")
}

func TestDailyExportsAddUpAndNoneIsLostToAnUnpublishedBuild(t *testing.T) {
	n := newNights(t, "path: 'sales/{day-1}.csv', "+total)
	n.build(files{"sales/2026-03-09.csv": header + "a,2026-03-09,1\n"})
	if _, err := n.try(files{"sales/2026-03-09.csv": "-", "sales/2026-03-10.csv": header + "a,2026-03-10,2\n"}); err != nil {
		t.Fatal(err)
	}
	n.holds("n", "1")
	n.shop.Day++
	n.build(files{"sales/2026-03-11.csv": header + "a,2026-03-11,4\na,2026-03-09,8\n"})
	n.holds("n", "1 2 4 8")
	n.same("the latest rows", &generation.Export{Rows: 3}, n.last.Sources[1].Latest)

	n.shop.Day--
	n.build(files{"sales/2026-03-10.csv": header + "a,2026-03-10,16\n"})
	n.counts(4, 4, 0, 0, 1)
	n.same("features", files{"total": "29"}, n.features()["a"])

	n.shop.Day--
	n.configure("path: 'sales/{day-1}.csv', columns: {n: {type: bool}}, time: at, features: {lines: {fn: count}}")
	if _, err := n.try(nil); err == nil || !strings.Contains(err.Error(), "stored as int for files that are gone") {
		t.Errorf("a type that history cannot take gave %v", err)
	}
}

func TestAnExportThatRepeatsEarlierOnesTakesTheirPlace(t *testing.T) {
	n := newNights(t, "path: 'sales/{day}.csv', "+total)
	const kept = "a,2026-03-08 12:00,2\na,2026-03-09 09:00,3\na,2026-03-09 09:00,3\n"
	n.build(files{"sales/2026-03-10.csv": header + "a,2026-03-08 06:00,1\n" + kept + "a,2026-03-09 10:00,4\n"})
	n.build(files{"sales/2026-03-11.csv": header + kept + "a,2026-03-09 10:00,5\na,2026-03-10 10:00,6\n"})
	n.holds("n", "1 2 3 3 5 6")

	n.shop.Day--
	n.configure("path: 'sales/{day}.csv', where: n != 2, " + total)
	n.build(nil)
	n.holds("n", "1 3 3 5 6")

	n.configure("path: 'sales/{day}.csv', history: replace, " + total)
	n.build(files{"sales/2026-03-12.csv": header + "a,2026-03-10 11:00,7\n"})
	n.holds("n", "2 3 3 5 7")
}

func TestAnExportWithLateRowsThatIsSentAgainNeitherDoublesNorDropsAny(t *testing.T) {
	const late = "a,2026-03-09 06:00,3\na,2026-03-10 09:00,4\n"
	for want, again := range map[string]string{"1 2 3 4": late, "1 2 3 4 5": late + "a,2026-03-10 10:00,5\n"} {
		n := newNights(t, "path: 'sales/{day}.csv', "+total)
		n.build(files{"sales/2026-03-10.csv": header + "a,2026-03-09 09:00,1\na,2026-03-09 10:00,2\n"})
		n.build(files{"sales/2026-03-11.csv": header + again})
		n.build(files{"sales/2026-03-12.csv": header + again})
		n.holds("n", want)
	}
}

func TestColumnsComeAndWidenWithoutReadingOldFiles(t *testing.T) {
	n := newNights(t, "path: sales, time: at, visitors: [who], order_by: [note], skip_index: [n], features: {total: {fn: sum, of: n}}")
	n.build(files{"sales/1.csv": "sku,at,n,who,note\na,2026-03-08,1,zoe,\n"})
	n.build(files{"sales/2.csv": "sku,at,who,n,note,shop\na,2026-03-09,al,3000000000.25,hi,7\n"})
	n.build(files{"sales/3.csv": "sku,at,who\nb,2026-03-10,zoe\n"})
	n.counts(3, 3, 0, 0, 1)
	n.holds("n", "- 1 3000000000.25")
	n.holds("note", "- - hi")
	n.holds("shop", "- - 7")
	n.holds("concat("+n.sales().Columns.Lookup("who").OpenSQL()+", "+n.sales().Visitors["who"]+")", "al2 zoe1 zoe1")
	n.same("features", files{"total": "3000000001.25"}, n.features()["a"])
}

func TestAllHistoryReadsUnderANewLookup(t *testing.T) {
	n := newNights(t, `path: sales.csv, time: at, lookup: [{path: shops.csv, key: shop}], features: {north: {fn: count, where: "region = 'north'"}}`)
	n.build(files{"sales.csv": "sku,at,shop\na,2026-03-08,1\na,2026-03-09,2\na,2026-03-09,3\n", "shops.csv": "shop,region\n1,north\n2,south\n"})
	first := n.sales()
	n.build(files{"shops.csv": "shop,region\n1,north\n2,north\n"})
	n.counts(3, 3, 0, 0, 0)
	n.holds("region", "- north north")
	n.same("features", files{"north": "2"}, n.features()["a"])
	n.same("days", first.Days, n.sales().Days)
	n.same("whether the version stayed", false, first.Version == n.sales().Version)
}

func TestOldDaysExpire(t *testing.T) {
	const source = "path: sales.csv, time: at, features: {total: {fn: sum, of: n, window: 2d}}, keep: "
	n := newNights(t, source+"2d")
	n.build(files{"sales.csv": header + "a,2026-03-07,1\na,2026-03-08,2\na,2026-03-09,4\n"})
	n.holds("n", "2 4")
	n.build(nil)
	n.counts(1, 1, 0, 0, 0)
	n.configure(source + "30d")
	n.build(nil)
	n.holds("n", "1 2 4")

	n.configure("path: sales.csv, keep: 30d, " + total)
	if _, err := n.try(nil); err == nil || !strings.Contains(err.Error(), "feature total counts rows that would expire") {
		t.Errorf("keep beside a feature with no window gave %v", err)
	}
}

func TestRowsThatClickHouseLostAreReadAgain(t *testing.T) {
	n := newNights(t, "path: sales.csv, "+total)
	n.build(files{"sales.csv": header + "a,2026-03-07,1\n"})
	if err := n.db.Exec(t.Context(), "TRUNCATE TABLE "+n.sales().Loaded.Table); err != nil {
		t.Fatal(err)
	}
	n.build(nil)
	n.holds("n", "1")
	holdsEach(t, "warnings", n.last.Warnings, []string{"has lost rows"})
}

func TestASourceOfOneRowPerProductCanBeQueried(t *testing.T) {
	n := newNights(t, "path: stock.csv, time: at")
	n.build(files{"stock.csv": header + "a,2026-03-07,1\na,2026-03-08,2\nz,2026-03-09,300\n"})
	n.features()
	n.holds("sku", "a z")
	n.holds("n", "2 300")
	n.holds("toDate32(day)", "2026-03-08 2026-03-09")
}
