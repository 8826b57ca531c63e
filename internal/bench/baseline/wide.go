// Package baseline is the conventional stack that the benchmark measures assort
// against: one ClickHouse table of inferred Nullable columns, loaded by one
// join; one search index with a field per tag and _source; one plain query per
// question.
//
// It does what a competent team would, and nothing that takes a product of its
// own. Timing it is the job of package bench.
package baseline

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/sqltext"
)

// Name is the name of both the table and the index.
const Name = "baseline"

// Files is a catalogue's files, in a folder that ClickHouse can read.
type Files struct {
	*synthetic.Catalogue
	Dir string
}

// wideQuery joins the files into a row a product, for the products whose keys meet a condition.
func (f Files) wideQuery(keep string) string {
	read := func(file string) string {
		return fmt.Sprintf("file(%s, Parquet) WHERE %s", sqltext.String(synthetic.Path(f.Dir, file)), keep)
	}
	features := sqltext.Join(f.In(synthetic.OrdersFile), func(c synthetic.Column) string {
		fn := map[string]string{"count": "countIf(", "sum": "sumIf(%s, ", "count_distinct": "uniqExactIf(%s, "}[c.Feature.Fn]
		return fmt.Sprintf("%s%s >= toDateTime('%s', 'UTC') - INTERVAL %d DAY AND %[2]s < toDateTime('%[3]s', 'UTC')) AS %[5]s",
			strings.Replace(fn, "%s", c.Feature.Of, 1), synthetic.OrderTime, synthetic.Day, c.Feature.Days, c.Name)
	})
	columns := sqltext.Join(f.Columns, func(c synthetic.Column) string {
		if c.File == synthetic.OrdersFile {
			return fmt.Sprintf("ifNull(o.%s, 0) AS %[1]s", c.Name)
		}
		return c.Name
	})
	return fmt.Sprintf(`SELECT p.%s AS %[1]s, %s FROM (SELECT * FROM %s) AS p
		LEFT JOIN (SELECT * FROM %s) AS a ON a.%[1]s = p.%[1]s
		LEFT JOIN (SELECT * FROM %[5]s) AS m ON m.%[1]s = p.%[1]s
		LEFT JOIN (SELECT %[1]s, %[6]s FROM %[7]s GROUP BY %[1]s) AS o ON o.%[1]s = p.%[1]s`,
		synthetic.Key, columns, read(synthetic.ProductsFile), read(synthetic.AttributesFile), read(synthetic.MetricsFile),
		features, read(synthetic.OrdersFile))
}

// documentSQL renders a row as a JSON object, without its missing values.
func (f Files) documentSQL() string {
	names := sqltext.Join(f.Columns, func(c synthetic.Column) string { return c.Name })
	return "toJSONString(tuple(" + synthetic.Key + ", " + names + "))"
}

func withDocuments(ctx context.Context) context.Context {
	return clickhouse.WithSettings(ctx, clickhouse.Settings{
		"enable_named_columns_in_function_tuple":             1,
		"output_format_json_named_tuples_as_objects":         1,
		"output_format_json_skip_null_value_in_named_tuples": 1,
		"output_format_json_quote_64bit_integers":            0,
	})
}

// Sample returns about n products, straight from the files, the same each time.
func (f Files) Sample(ctx context.Context, db *clickhouse.DB, n int) ([]workload.Product, error) {
	keep := fmt.Sprintf("intHash64(%s) %% %d = 0", synthetic.Key, max(1, f.Products/n))
	query := fmt.Sprintf("SELECT %s FROM (%s) ORDER BY %s", f.documentSQL(), f.wideQuery(keep), synthetic.Key)
	var (
		sample   []workload.Product
		document string
	)
	err := db.Each(withDocuments(ctx), query, func() error {
		sample = append(sample, nil)
		return json.Unmarshal([]byte(document), &sample[len(sample)-1])
	}, &document)
	if err != nil {
		return nil, fmt.Errorf("sample the catalogue: %w", err)
	}
	return sample, nil
}

// Count counts a question's products straight from the files.
func (f Files) Count(ctx context.Context, db *clickhouse.DB, q workload.Question) (count uint64, err error) {
	err = db.Row(ctx, fmt.Sprintf("SELECT count() FROM (%s) WHERE %s", f.wideQuery("true"), where(q.Conditions)), &count)
	return count, err
}
