// Package synthetic makes the benchmark's catalogue: Parquet files as a
// warehouse exports them, and the assort.yaml that reads them.
//
// A Spec fixes every value, so the same Spec gives the same rows anywhere.
// ClickHouse computes and writes them. Measuring is the job of package bench.
package synthetic

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// Day is the day to build the catalogue for, 2026-03-01.
const Day tags.Date = 20513

// The limits of a Spec, and its usual size.
const (
	MinProducts = 100
	MaxProducts = 1_000_000_000
	MinTags     = 20
	MaxTags     = 2000
	UsualTags   = 490
)

// The files, without their extension. The first three have a row a product.
const (
	ProductsFile   = "products"
	AttributesFile = "attributes"
	MetricsFile    = "metrics"
	OrdersFile     = "orders"
)

// The columns with a special part.
const (
	Key        = "product_id" // always ten digits, so it sorts the same as a number and as text
	Department = "department"
	Category   = "category"
	Brand      = "brand"
	Title      = "title"
	Price      = "price"
	OrderTime  = "ordered_at"
)

// Spec names one catalogue.
type Spec struct {
	Seed     uint64 `json:"seed"`
	Products int    `json:"products"`
	Tags     int    `json:"tags"` // besides the key
}

// Catalogue describes the files of a Spec.
type Catalogue struct {
	Spec
	Columns []Column // every tag but the key

	random *rand.Rand
	orders string // the query for the event source
}

// New lays out a catalogue.
func New(spec Spec) (*Catalogue, error) {
	if spec.Products < MinProducts || spec.Products > MaxProducts {
		return nil, fault.Invalid("a catalogue cannot have %d products; use %d to %d", spec.Products, MinProducts, MaxProducts)
	}
	if spec.Tags < MinTags || spec.Tags > MaxTags {
		return nil, fault.Invalid("a catalogue cannot have %d tags; use %d to %d", spec.Tags, MinTags, MaxTags)
	}
	c := &Catalogue{Spec: spec, random: rand.New(rand.NewPCG(spec.Seed, 0))}
	c.layOut()
	c.orders = c.ordersQuery()
	return c, nil
}

// Path returns where a file is, in the folder that was given to Write.
func Path(dir, file string) string { return filepath.Join(dir, file+".parquet") }

// Write puts the files and assort.yaml into dir, an absolute path that the
// server can write to. The config comes last, so it marks a complete folder.
func (c *Catalogue) Write(ctx context.Context, db *clickhouse.DB, dir string) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{
		"engine_file_truncate_on_insert":           1,
		"output_format_parquet_row_group_size":     100_000,
		"output_format_parquet_compression_method": "zstd",
		"output_format_parquet_write_bloom_filter": 0,
		"max_block_size":                           20_000,
	})
	for _, file := range []string{ProductsFile, AttributesFile, MetricsFile, OrdersFile} {
		insert := "INSERT INTO FUNCTION file(" + sqltext.String(Path(dir, file)) + ", Parquet) "
		if err := db.Exec(ctx, insert+c.query(file)); err != nil {
			return fmt.Errorf("write %s: %w", Path(dir, file), err)
		}
	}
	return os.WriteFile(filepath.Join(dir, "assort.yaml"), []byte(c.Config(".")), 0o600)
}

// Config returns an assort.yaml for files in dir, with no setting tuned.
func (c *Catalogue) Config(dir string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "products:\n  path: %q\n  key: %s\n  category: [%s, %s]\n  title: %s\nsources:\n",
		Path(dir, ProductsFile), Key, Department, Category, Title)
	for _, file := range []string{AttributesFile, MetricsFile, OrdersFile} {
		fmt.Fprintf(&b, "  - name: %s\n    path: %q\n    key: %s\n", file, Path(dir, file), Key)
	}
	fmt.Fprintf(&b, "    time: %s\n    features:\n", OrderTime)
	for _, column := range c.In(OrdersFile) {
		of := ""
		if column.Feature.Of != "" {
			of = " of: " + column.Feature.Of + ","
		}
		fmt.Fprintf(&b, "      %s: {fn: %s,%s window: %dd}\n", column.Name, column.Feature.Fn, of, column.Feature.Days)
	}
	return b.String()
}

// In returns the tags that come from one file.
func (c *Catalogue) In(file string) []Column {
	var columns []Column
	for _, column := range c.Columns {
		if column.File == file {
			columns = append(columns, column)
		}
	}
	return columns
}

// Large primes, which step through the products in a different order each.
const attributesStride, metricsStride, ordersStride = 2_654_435_761, 2_246_822_519, 3_266_489_917

// keySQL gives product n its key; keys have gaps, as real ones do.
const keySQL = "toNullable(toInt64(1000000000 + n * 8 + intHash64(n) % 8)) AS " + Key

func (c *Catalogue) query(file string) string {
	stride, absent := 1, 0
	switch file {
	case OrdersFile:
		return c.orders
	case AttributesFile:
		stride, absent = attributesStride, c.Products/200
	case MetricsFile:
		stride, absent = metricsStride, c.Products/50
	}
	values := sqltext.Join(c.In(file), func(column Column) string { return column.value + " AS " + column.Name })
	return fmt.Sprintf("SELECT %s, %s FROM (SELECT number * %d %% %d AS n, %s AS leaf FROM numbers(%d))",
		keySQL, values, stride, c.Products, zipf(uniform("n", c.Seed^0x9e3779b97f4a7c15), leaves), c.Products-absent)
}

// ordersQuery gives two orders a product over 90 days, most for a few products.
func (c *Catalogue) ordersQuery() string {
	const days, secondsPerDay = 90, 86_400
	draw := func() string { return uniform("number", c.random.Uint64()) }
	rows := 2 * c.Products
	return fmt.Sprintf(`SELECT toNullable(toInt64(number + 1)) AS order_id, %s,
		toNullable(toInt64(%d * pow(%s, 2))) AS customer_id, toNullable(toInt64(1 + 5 * pow(%s, 6))) AS quantity,
		toNullable(toDecimal64(toInt64(quantity * exp(5 + 5 * %s)), 2) / 100) AS amount,
		toNullable(toDateTime64(%d + intDiv(number * %d, %d), 3, 'UTC')) AS %s
		FROM (SELECT number, toUInt64(%d * pow(%s, 3)) * %d %% %[10]d AS n FROM numbers(%[8]d))`,
		keySQL, c.Products/2, draw(), draw(), draw(),
		int64(Day-days)*secondsPerDay, days*secondsPerDay, rows, OrderTime, c.Products, draw(), ordersStride)
}
