package widetable_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

var eventSeed = flag.Uint64("seed", 1, "the seed of the random test")

func TestFeaturesFromTheRollupAreThoseOfTheRows(t *testing.T) {
	n := newNights(t, `path: sales, time: at, lookup: [{path: sizes.csv, key: size}], features: {all: {fn: sum, of: n}, week: {fn: sum, of: n, window: 7d},
		most: {fn: max, of: n}, kinds: {fn: count_distinct, of: n, window: 9d}, odd: {fn: count, where: "n in (1, 3)"},
		ever: {fn: count_distinct, of: n, where: "n > 1"}, fits: {fn: count_distinct, of: fit}, snug: {fn: count, where: "fit = 0"}}`)
	n.shop.Zone, _ = time.LoadLocation("America/New_York")
	random := rand.New(rand.NewPCG(*eventSeed, 0))
	type row struct {
		at time.Time
		n  int
	}
	rows := map[string][]row{}
	// Each night writes a file of the last so many days: rows are late, files are replaced, days leave the windows, and the lookup changes.
	for _, night := range []struct {
		file             string
		back, skip, fits int
	}{{"1", 60, 0, 5}, {"2", 3, 9, 5}, {"3", 80, 60, 5}, {"4", 2, 0, 5}, {"2", 90, 0, 5}, {"5", 50, 0, 3}} {
		name, text, sizes := "sales/"+night.file+".csv", "sku,at,n,size\n", "size,fit\n"
		rows[name] = nil
		for range 8 {
			r := row{(n.shop.Day + 1).Start(n.shop.Zone).Add(-time.Duration(random.IntN(night.back*24)) * time.Hour), random.IntN(20)}
			rows[name], text = append(rows[name], r), text+fmt.Sprintf("a,%s,%d,%[2]d\n", r.at.Format(time.RFC3339), r.n)
		}
		for size := range 20 {
			sizes += fmt.Sprintf("%d,%d\n", size, size%night.fits)
		}
		today := n.shop.Day
		n.build(files{name: text, "sizes.csv": sizes})
		n.shop.Day += tags.Date(night.skip)
		figures, sets := map[string]int{"all": 0, "week": 0, "most": 0, "odd": 0, "snug": 0}, map[string]map[int]bool{"kinds": {}, "ever": {}, "fits": {}}
		for _, file := range rows {
			for _, r := range file {
				age := today - tags.DateOf(r.at)
				if age < 1 {
					continue
				}
				figures["all"], figures["most"], sets["fits"][r.n%night.fits] = figures["all"]+r.n, max(figures["most"], r.n), true
				if age <= 7 {
					figures["week"] += r.n
				}
				if age <= 9 {
					sets["kinds"][r.n] = true
				}
				if r.n > 1 {
					sets["ever"][r.n] = true
				}
				if r.n == 1 || r.n == 3 {
					figures["odd"]++
				}
				if r.n%night.fits == 0 {
					figures["snug"]++
				}
			}
		}
		want := files{}
		for name, set := range sets {
			figures[name] = len(set)
		}
		for name, figure := range figures {
			want[name] = fmt.Sprint(figure)
		}
		n.same(fmt.Sprint("features of ", rows), want, n.features()["a"])
	}
}

// Context has ClickHouse log the nights' statements.
func (n *nights) Context() context.Context {
	return clickhouse.WithSettings(n.T.Context(), clickhouse.Settings{"log_queries": 1})
}

// rowsRead counts the rows that ClickHouse has read so far for statements over the source's tables.
func (n *nights) rowsRead() (rows uint64) {
	n.Helper()
	err := n.db.Exec(n.Context(), "SYSTEM FLUSH LOGS query_log")
	if err == nil {
		err = n.db.Row(n.Context(), fmt.Sprintf(`SELECT sum(read_rows) FROM system.query_log WHERE type = 'QueryFinish' AND current_database = currentDatabase()
			AND arrayExists(table -> startsWith(table, %s), tables)`, sqltext.String(n.db.Database()+".rows_")), &rows)
	}
	if err != nil {
		n.Fatal(err)
	}
	return rows
}

func TestANewDayReadsTheSameRowsWhateverTheHistory(t *testing.T) {
	server := enginetest.StartCluster(t, 1, 1) // whose log is this test's alone
	const windows = "week: {fn: sum, of: n, window: 7d}, buyers: {fn: count_distinct, of: who, window: 7d}"
	for name, source := range map[string]func(history int) string{
		"with features of all time": func(int) string {
			return "features: {" + windows + `, ever: {fn: count_distinct, of: who}, north: {fn: sum, of: n, where: "region = 'north'"}, regions: {fn: count_distinct, of: region}}`
		},
		"while old days expire": func(history int) string { return fmt.Sprintf("keep: %dd, features: {%s}", history, windows) },
	} {
		t.Run(name, func(t *testing.T) {
			var read []uint64
			for _, history := range []int{12, 60} {
				n := newNights(t, "path: sales, time: at, lookup: [{path: shops.csv, key: shop}], "+source(history))
				alone := server.Config()
				alone.Cluster = ""
				n.db = buildtest.Connect(t, alone)
				export := func(ages ...int) string {
					var text strings.Builder
					for _, age := range ages {
						for i := range 50 {
							fmt.Fprintf(&text, "%c,%s,1,v%d,%d\n", "abz"[i%3], n.shop.Day-tags.Date(age), (age*50+i)%400, i%2)
						}
					}
					return "sku,at,n,who,shop\n" + text.String()
				}
				var ages []int
				for age := range history {
					ages = append(ages, age+1)
				}
				const shops = "shop,region\n0,north\n1,south\n"
				n.build(files{"sales/old.csv": export(ages...), "shops.csv": shops})
				before := n.rowsRead()
				// The night's export has late rows of a day long past, and the lookup is exported again.
				n.build(files{"sales/new.csv": export(1, 10), "shops.csv": shops + "\n"})
				read = append(read, n.rowsRead()-before)
				n.same("rows of unknown products", n.sales().Rows/50*16, n.last.Sources[1].Unmatched)
			}
			if read[0] == 0 || read[1] != read[0] {
				t.Errorf("a night read %d rows after 12 days, and %d after 60", read[0], read[1])
			}
		})
	}
}

func TestAFeatureOfABlankColumnIsPointedOut(t *testing.T) {
	n := newNights(t, "path: sales, columns: {n: {type: int}}, "+total)
	n.build(files{"sales/1.csv": header + "a,2026-03-07,\n"})
	holdsEach(t, "warnings", n.last.Warnings, []string{"column n has no value in any row, so feature total"})
	n.build(files{"sales/2.csv": header + "a,2026-03-08,0\n"})
	n.same("warnings", 0, len(n.last.Warnings))
}
