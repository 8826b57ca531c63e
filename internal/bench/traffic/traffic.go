// Package traffic makes a shop's events for the benchmark, the dashboard
// questions to ask of them, and the plain table that answers those beside assort.
//
// Timing the questions is the job of package bench.
package traffic

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// The shape of the traffic.
const (
	Days             = 90
	EventsPerProduct = 50
	eventsPerVisitor = 25
	departments      = 20
	categories       = 400
	brands           = 2000
	// A visit has so many events, in runs that each stay within a category.
	visitEvents, runEvents = 6, 3
)

// Source is the name of the events in the config.
const Source = "traffic"

const zoneName = "America/New_York"

// FirstDay is 2026-01-01, so that the days hold a change of the clocks.
const FirstDay tags.Date = 20454

// Config is an assort.yaml for products.parquet and traffic/ beside it, with no setting tuned.
const Config = "timezone: " + zoneName + `
products: {path: products.parquet, key: sku, category: [department, category]}
sources:
  - name: ` + Source + `
    path: traffic/
    key: sku
    time: time
    features:
      visitors_7d: {fn: count_distinct, of: visitor, window: 7d}
      revenue_7d: {fn: sum, of: amount, window: 7d}
`

// Shop is one size of traffic, in a folder that ClickHouse can write to.
type Shop struct {
	Products, Events int
	Seed             uint64
	Dir              string
	DB               *clickhouse.DB
}

// Visitors is how many visitors the events are drawn from.
func (s Shop) Visitors() int { return max(s.Events/eventsPerVisitor, 1) }

// DayFile returns the path of a day's events, from 0.
func (s Shop) DayFile(day int) string {
	return filepath.Join(s.Dir, (FirstDay+tags.Date(day)).String()+".parquet")
}

// share is a number from 0 up to 1 that follows from another and a salt.
func (s Shop) share(of string, salt int) string {
	return fmt.Sprintf("(intHash64(%s + %d) / 18446744073709555000)", of, (s.Seed*100+uint64(salt))<<40)
}

// skewed is a whole number below n, with the low ones more common.
func (s Shop) skewed(of string, salt, n int) string {
	return fmt.Sprintf("toUInt64(%s * %[1]s * %d)", s.share(of, salt), n)
}

func skuSQL(product string) string { return "concat('P', toString(10000000 + " + product + "))" }

// A product's place follows from its number.
func categorySQL(product string) string {
	return fmt.Sprintf("concat('category ', toString(%s %% %d))", product, categories)
}

func departmentSQL(product string) string {
	return fmt.Sprintf("concat('department ', toString(%s %% %d))", product, departments)
}

// productsSQL lists the products, with some moved to the next category and some new ones.
func (s Shop) productsSQL(moved, added int) string {
	place := "number"
	if moved > 0 {
		place = fmt.Sprintf("(number + (%s < %g))", s.share("number", 1), float64(moved)/float64(s.Products))
	}
	return fmt.Sprintf(`SELECT %s AS sku, %s AS department, %s AS category, concat('brand ', toString(%s)) AS brand,
		toInt32(1 + %s) AS price, toInt32(%s * 100) AS stock FROM numbers(%d)`,
		skuSQL("number"), departmentSQL(place), categorySQL(place), s.skewed("number", 2, brands), s.skewed("number", 3, 200), s.share("number", 4), s.Products+added)
}

func (s Shop) eventsSQL(day int, zone *time.Location) string {
	first, end := s.Events*day/Days, s.Events*(day+1)/Days
	start := (FirstDay + tags.Date(day)).Start(zone).Unix()
	seconds := (FirstDay + tags.Date(day+1)).Start(zone).Unix() - start
	visit, run := fmt.Sprintf("intDiv(number, %d)", visitEvents), fmt.Sprintf("intDiv(number, %d)", runEvents)
	return fmt.Sprintf(`WITH (%s + %d * %s) %% %d AS product, %s AS person, %s AS luck
		SELECT toDateTime64(%d + intDiv((number - %d) * %d, %d), 3, 'UTC') AS time, %s AS sku, hex(intHash64(person + 1)) AS visitor,
			['view', 'cart', 'buy'][1 + (luck > 0.85) + (luck > 0.95)] AS event, ['web', 'app', 'ad'][1 + %s] AS channel,
			if(luck > 0.95, toDecimal64(100 + product * 7919 %% 9900, 2) / 100, NULL) AS amount
		FROM numbers(%[8]d, %[10]d)`,
		s.skewed(run, 5, categories), categories, s.skewed("number", 6, max(s.Products/categories, 1)), s.Products, s.skewed(visit, 7, s.Visitors()), s.share("number", 8),
		start, first, seconds, end-first, skuSQL("product"), s.skewed(visit, 9, 3))
}

func (s Shop) write(ctx context.Context, path, query string) error {
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{
		"engine_file_truncate_on_insert": 1, "output_format_parquet_compression_method": "lz4", "output_format_parquet_write_bloom_filter": 0,
	})
	if err := s.DB.Exec(ctx, "INSERT INTO FUNCTION file("+sqltext.String(path)+", Parquet) "+query); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// WriteProducts writes the catalogue, with about so many products moved to another category, and so many added.
func (s Shop) WriteProducts(ctx context.Context, path string, moved, added int) error {
	return s.write(ctx, path, s.productsSQL(moved, added))
}

// WriteDay writes a day's events, unless an earlier run has.
func (s Shop) WriteDay(ctx context.Context, day int) error {
	if _, err := os.Stat(s.DayFile(day)); err == nil {
		return nil
	}
	zone, err := time.LoadLocation(zoneName)
	if err == nil {
		err = os.MkdirAll(s.Dir, 0o750)
	}
	draft := s.DayFile(day) + ".part"
	if err == nil {
		err = s.write(ctx, draft, s.eventsSQL(day, zone))
	}
	if err != nil {
		return err
	}
	return os.Rename(draft, s.DayFile(day))
}
