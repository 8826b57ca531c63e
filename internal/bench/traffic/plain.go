package traffic

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/olap"
)

// The plain table has a row for each event, with the keys as the files give
// them, and its product's department and category so that it needs no join.
const (
	plainTable    = "traffic"
	plainProducts = "traffic_products"
)

// LoadPlain fills the plain table from the files, and returns its size in bytes.
func (s Shop) LoadPlain(ctx context.Context) (bytes uint64, err error) {
	const product = "(toUInt64(substring(sku, 2)) - 10000000)"
	statements := []string{
		fmt.Sprintf("CREATE OR REPLACE TABLE %s ENGINE = MergeTree ORDER BY sku AS %s", plainProducts, s.productsSQL(0, 0)),
		fmt.Sprintf(`CREATE OR REPLACE TABLE %s (day Date, time DateTime, sku String, visitor String, event LowCardinality(String), channel LowCardinality(String),
			amount Nullable(Decimal64(2)), department LowCardinality(String), category LowCardinality(String)) ENGINE = MergeTree PARTITION BY day ORDER BY time`, plainTable),
	}
	for day := range Days {
		statements = append(statements, fmt.Sprintf("INSERT INTO %s SELECT toDate(time, '%s'), time, sku, visitor, event, channel, amount, %s, %s FROM file(%s, Parquet)",
			plainTable, zoneName, departmentSQL(product), categorySQL(product), sqltext.String(s.DayFile(day))))
	}
	for _, statement := range statements {
		if err := s.DB.Exec(ctx, statement); err != nil {
			return 0, fmt.Errorf("load the plain table: %w", err)
		}
	}
	return bytes, s.DB.Row(ctx, "SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = currentDatabase() AND table = '"+plainTable+"'", &bytes)
}

// DropPlain removes the plain table.
func (s Shop) DropPlain(ctx context.Context) error {
	return s.DB.Exec(ctx, "DROP TABLE IF EXISTS "+plainTable+", "+plainProducts+" SYNC")
}

// Lines is an answer as text: its groups in byte order, and then its total.
type Lines []string

// LinesOf returns assort's answer, which must have been decoded with its numbers' exact digits.
func LinesOf(answer *olap.Answer) (lines Lines) {
	line := func(row map[string]any, columns []string) string {
		return sqltext.Join(columns, func(name string) string { return fmt.Sprint(row[name]) })
	}
	for _, row := range answer.Rows {
		lines = append(lines, line(row, answer.Columns))
	}
	slices.Sort(lines)
	return append(lines, line(answer.Total, answer.Columns[len(answer.Columns)-len(answer.Total):]))
}

var plainPeriods = map[string]string{"time:day": "day", "time:week": "toMonday(day)", "time:month": "toStartOfMonth(day)"}

// AskPlain answers a question from the plain table, with uniqExact.
func (s Shop) AskPlain(ctx context.Context, q Question) (lines Lines, err error) {
	keys := slices.Clone(q.Dimensions)
	for i, key := range keys {
		if period, ok := plainPeriods[key]; ok {
			keys[i] = period
		}
	}
	list := append(slices.Clone(keys), "uniqExact(visitor)", "count()", "ifNull(sum(amount), 0)")
	if q.Buyers {
		list = append(list, "uniqExactIf(visitor, event = 'buy')")
	}
	// The rules are written in what the rule language and SQL have in common.
	where := []string{fmt.Sprintf("day BETWEEN '%s' AND '%s'", q.First, q.Last), q.Place, q.Where}
	if q.Rule != "" {
		where = append(where, "sku IN (SELECT sku FROM "+plainProducts+" WHERE "+q.Rule+")")
	}
	query := fmt.Sprintf("SELECT %s FROM %s WHERE %s", sqltext.Join(list, func(expr string) string { return "CAST(" + expr + " AS String)" }),
		plainTable, strings.Join(slices.DeleteFunc(where, func(test string) bool { return test == "" }), " AND "))
	if len(keys) > 0 {
		query += " GROUP BY " + strings.Join(keys, ", ") + " WITH TOTALS"
	}
	var last []string
	err = s.DB.Read(ctx, query, func(block []vector.Vector) error {
		for row := range block[0].Rows() {
			last = make([]string, len(list))
			for i := range last {
				last[i] = string(block[i].Text(row))
			}
			lines = append(lines, strings.Join(last, ", "))
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("ask the plain table: %w", err)
	}
	if len(keys) > 0 {
		lines = lines[:len(lines)-1]
	}
	slices.Sort(lines)
	return append(lines, strings.Join(last[len(keys):], ", ")), nil
}
