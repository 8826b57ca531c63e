package baseline

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
	"github.com/assort-dev/assort/internal/clickhouse"
)

// Table is the ClickHouse half of the stack.
type Table struct{ DB *clickhouse.DB }

// Drop removes the table, if it is there.
func (t Table) Drop(ctx context.Context) error {
	return t.DB.Exec(ctx, "DROP TABLE IF EXISTS "+Name+" SYNC")
}

// Load creates the table from the files, sorted by the category tree, on every core.
func (t Table) Load(ctx context.Context, files Files) error {
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"max_insert_threads": runtime.NumCPU()})
	err := t.DB.Exec(ctx, fmt.Sprintf("CREATE TABLE %s ENGINE = MergeTree ORDER BY (%s, %s, %s) SETTINGS allow_nullable_key = 1 AS %s",
		Name, synthetic.Department, synthetic.Category, synthetic.Key, files.wideQuery("true")))
	if err != nil {
		return fmt.Errorf("load the baseline's table: %w", err)
	}
	return nil
}

// Ask answers a question with one query.
func (t Table) Ask(ctx context.Context, q workload.Question) (answer workload.Answer, err error) {
	from := " FROM " + Name + " WHERE " + where(q.Conditions)
	columns := strings.Join(q.Columns, ", ")
	var (
		count uint64
		row   string
	)
	addRow := func() error {
		answer.Rows = append(answer.Rows, nil)
		return json.Unmarshal([]byte(row), &answer.Rows[len(answer.Rows)-1])
	}
	switch q.Kind {
	case workload.Funnel:
		// The first condition binds every step, so it can prune.
		steps := []string{"count()"}
		for i := 2; i <= len(q.Conditions); i++ {
			steps = append(steps, "countIf("+where(q.Conditions[1:i])+")")
		}
		query := fmt.Sprintf("SELECT [%s] FROM %s WHERE %s", strings.Join(steps, ", "), Name, q.Conditions[0].SQL)
		if err = t.DB.Row(ctx, query, &answer.Funnel); err == nil {
			answer.Count = answer.Funnel[len(steps)-1]
		}
	case workload.Top:
		order := fmt.Sprintf(" ORDER BY %s DESC NULLS LAST, %s", q.Columns[0], synthetic.Key)
		query := fmt.Sprintf("SELECT assumeNotNull((SELECT count()%s)), toJSONString(tuple(toString(%s), %s)) FROM (SELECT %[2]s, %[3]s%[1]s%[4]s LIMIT %[5]d)%[4]s",
			from, synthetic.Key, columns, order, workload.TopRows)
		err = t.DB.Each(withRows(ctx), query, addRow, &answer.Count, &row)
	case workload.Breakdown:
		query := fmt.Sprintf("SELECT count(), toJSONString(tuple(%s, count(), sum(%s)))%s GROUP BY %[1]s", columns, synthetic.Price, from)
		err = t.DB.Each(withRows(ctx), query, func() error { answer.Count += count; return addRow() }, &count, &row)
	default:
		err = t.DB.Row(ctx, "SELECT count()"+from, &answer.Count)
	}
	return answer, err
}

func withRows(ctx context.Context) context.Context {
	return clickhouse.WithSettings(ctx, clickhouse.Settings{"enable_named_columns_in_function_tuple": 0, "output_format_json_quote_64bit_integers": 0})
}

func where(conditions []workload.Condition) string {
	tests := make([]string, len(conditions))
	for i, c := range conditions {
		tests[i] = c.SQL
	}
	return strings.Join(tests, " AND ")
}
