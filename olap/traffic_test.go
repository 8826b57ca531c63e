package olap_test

import (
	"encoding/csv"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection/selectiontest"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

const trafficConfig = `
products: {path: products.csv, key: sku, category: [department, category]}
sources:
  - name: traffic
    path: traffic/*.csv
    key: sku
    time: at
    lookup: [{path: stores.csv, key: store}]
    columns: {load: {type: float}, flags: {type: list, separator: "|"}}
    features:
      people: {fn: count_distinct, of: visitor}
tags:
  colours: {type: list, separator: "|"}
`

// The traffic's days cross two ends of months, the end of a quarter, and the night when clocks go forward.
var (
	newYork, _  = time.LoadLocation("America/New_York")
	firstDay, _ = tags.ParseDate("2026-02-24")
)

const trafficDays = 38

// traffic is a shop with events, as plain values and as built.
type traffic struct {
	random   *rand.Rand
	products map[string]ruletest.Row
	regions  map[string]string // by store
	days     map[tags.Date][]ruletest.Row

	dir     string
	written map[string]string
	db      *clickhouse.DB
	served  selectiontest.Served
}

func oneOf[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

func newTraffic(t *testing.T) *traffic {
	s := &traffic{
		random: rand.New(rand.NewPCG(1, 2)), products: map[string]ruletest.Row{}, days: map[tags.Date][]ruletest.Row{},
		regions: map[string]string{"s0": "east", "s1": "east", "s2": "west"}, dir: t.TempDir(), written: map[string]string{}, db: buildtest.Open(t),
	}
	for i := range 36 { // events also name four that are not here
		s.stock(fmt.Sprint("p", i))
	}
	for day := range tags.Date(trafficDays) {
		if day%9 != 4 {
			s.trade(firstDay + day)
		}
	}
	return s
}

// stock makes a product, or moves it.
func (s *traffic) stock(sku string) {
	r := s.random
	s.products[sku] = ruletest.Row{
		"sku": sku, "department": oneOf[any](r, "Food", "Food", "Toys", nil), "category": oneOf[any](r, "a", "b", nil), "brand": oneOf[any](r, "Acme", "Borg", "Cato", nil),
		"price": oneOf[any](r, decimal.New(r.Int64N(900), -2), decimal.New(250, -2), nil), "colours": oneOf[any](r, []string{"red"}, []string{"blue", "red"}, []string{"green"}, nil),
	}
}

// trade makes a day's events, or makes them anew.
func (s *traffic) trade(day tags.Date) {
	r, start := s.random, day.Start(newYork)
	s.days[day] = nil
	for range 150 {
		s.days[day] = append(s.days[day], ruletest.Row{
			"sku": fmt.Sprint("p", r.IntN(40)), "at": start.Add(time.Duration(r.Int64N(int64((day+1).Start(newYork).Sub(start)/time.Second))) * time.Second).UTC(),
			"visitor": oneOf[any](r, fmt.Sprint("v", r.IntN(20)), fmt.Sprint("v", r.IntN(900)), fmt.Sprint("v", r.IntN(900)), nil),
			"event":   oneOf[any](r, "view", "view", "buy", nil), "store": oneOf[any](r, "s0", "s1", "s2", "s3"), "units": oneOf[any](r, r.Int64N(5)-1, nil),
			"amount": oneOf[any](r, decimal.New(r.Int64N(9000)-500, -2), nil), "load": oneOf[any](r, r.NormFloat64(), 1e17, -1e17, nil),
			"flags": oneOf[any](r, []string{"ad"}, []string{"ad", "new"}, nil),
		})
	}
}

func asCSV(rows []ruletest.Row) string {
	var text strings.Builder
	out, names := csv.NewWriter(&text), slices.Sorted(maps.Keys(rows[0]))
	_ = out.Write(names)
	for _, row := range rows {
		cells := make([]string, len(names))
		for i, name := range names {
			if list, ok := row[name].([]string); ok {
				cells[i] = strings.Join(list, "|")
			} else if row[name] != nil {
				cells[i] = fmt.Sprint(tags.JSON(row[name], newYork))
			}
		}
		_ = out.Write(cells)
	}
	out.Flush()
	return text.String()
}

// build writes the files that have changed, and serves what they make.
func (s *traffic) build(t *testing.T) *generation.Generation {
	t.Helper()
	var products, stores []ruletest.Row
	for _, sku := range slices.Sorted(maps.Keys(s.products)) {
		products = append(products, s.products[sku])
	}
	for _, store := range slices.Sorted(maps.Keys(s.regions)) {
		stores = append(stores, ruletest.Row{"store": store, "region": s.regions[store]})
	}
	files := map[string]string{"products.csv": asCSV(products), "stores.csv": asCSV(stores)}
	for day, events := range s.days {
		files["traffic/"+day.String()+".csv"] = asCSV(events)
	}
	maps.DeleteFunc(files, func(name, text string) bool { return s.written[name] == text })
	maps.Copy(s.written, files)
	shop := buildtest.Shop{Files: files, Dir: s.dir, Day: firstDay + trafficDays + 1, Zone: newYork, Config: widetable.Config{}}
	must(t, yaml.Unmarshal([]byte(trafficConfig), &shop.Config))
	if len(s.served) > 0 {
		shop.Previous = s.served[len(s.served)-1]
	}
	s.served = append(s.served, buildtest.Build(t, s.db, shop))
	return s.served[len(s.served)-1]
}

// rows returns every event with its lookup's columns and its product's tags.
func (s *traffic) rows() (rows []ruletest.Row) {
	for day, events := range s.days {
		for _, event := range events {
			row := maps.Clone(event)
			maps.Copy(row, s.products[row["sku"].(string)])
			if region := s.regions[row["store"].(string)]; region != "" {
				row["region"] = region
			}
			row["day"], row["known"] = day, s.products[row["sku"].(string)] != nil
			rows = append(rows, row)
		}
	}
	return rows
}

// The rollups that the traffic has.
const (
	byDepartment = "traffic by department, event, day"
	byCategory   = "traffic by department, category, day"
	byRegion     = "traffic by brand, region, day"
	byDay        = "traffic by day"
)

func (s *traffic) rollups(t *testing.T, memory bool) *rollup.Store {
	config := rollup.DefaultConfig()
	config.MinRows, config.Sources = 1, map[string][][]string{"traffic": {{"department", "event"}, {"department", "category"}, {"brand", "region"}, {}}}
	if !memory {
		config.Memory = 0
	}
	return rollup.New(config, s.db, &s.served, slog.New(slog.NewTextHandler(t.Output(), nil)))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
