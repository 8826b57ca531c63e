package chschema

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/sqltext"
)

type column struct{ name, kind string }

// actual is a table as the server has it. It has no columns if it is missing.
type actual struct {
	name, engine, comment string
	filled                bool
	columns               []column
}

func read(ctx context.Context, db *clickhouse.DB, table string) (actual, error) {
	var (
		a = actual{name: table}
		c column
	)
	query := fmt.Sprintf(`SELECT engine_full, tables.comment, toBool(ifNull(total_rows > 0, true)), columns.name, type
		FROM (SELECT * FROM system.columns WHERE database = currentDatabase() AND table = %s) AS columns,
		(SELECT engine_full, comment, total_rows FROM system.tables WHERE database = currentDatabase() AND name = %[1]s) AS tables ORDER BY position`, sqltext.String(table))
	err := db.Each(ctx, query, func() error {
		a.columns = append(a.columns, c)
		return nil
	}, &a.engine, &a.comment, &a.filled, &c.name, &c.kind)
	return a, err
}

// wanted has the server spell the columns' types, as it does those of its tables.
func (t Table) wanted(ctx context.Context, db *clickhouse.DB) (columns []column, err error) {
	var (
		c     column
		other string
	)
	err = db.Each(ctx, "DESCRIBE null("+sqltext.String(strings.Join(t.Columns, ", "))+") SETTINGS print_pretty_type_names = 0", func() error {
		columns = append(columns, c)
		return nil
	}, &c.name, &c.kind, &other, &other, &other, &other, &other)
	if err == nil && len(columns) != len(t.Columns) {
		err = fmt.Errorf("%d definitions make %d columns", len(t.Columns), len(columns))
	}
	return columns, err
}

func (t Table) compare(ctx context.Context, db *clickhouse.DB) (found []Difference, err error) {
	var local, front actual
	if local.name = t.Name; t.Sharded && db.Cluster() != "" {
		local.name = db.Local(t.Name)
		front, err = read(ctx, db, t.Name)
	}
	if err == nil {
		local, err = read(ctx, db, local.name)
	}
	if err != nil || local.columns == nil && front.columns == nil {
		return nil, err
	}
	wanted, err := t.wanted(ctx, db)
	if err == nil && local.columns != nil {
		found, err = t.compareColumns(ctx, db, local, wanted)
	}
	// Only a Distributed table has no rows of its own to lose.
	if err == nil && strings.HasPrefix(front.engine, "Distributed(") && !slices.Equal(front.columns, wanted) {
		found = append(found, Difference{Table: t.Name, Problem: "has other columns than its shards should", statements: []string{
			fmt.Sprintf("CREATE OR REPLACE TABLE %s (%s) ENGINE = %s COMMENT %s", t.Name, strings.Join(t.Columns, ", "), front.engine, sqltext.String(front.comment)),
		}})
	}
	return found, err
}

func (t Table) compareColumns(ctx context.Context, db *clickhouse.DB, has actual, wanted []column) (found []Difference, err error) {
	kinds := map[string]string{}
	for _, c := range has.columns {
		kinds[c.name] = c.kind
	}
	alter := "ALTER TABLE " + has.name
	// needsConsent reports whether a column has values to lose.
	needsConsent := func(name string) (needs bool) {
		if err == nil && !t.Rebuildable && !db.MayDiscard(has.name, name) {
			err = db.Row(ctx, fmt.Sprintf("SELECT toBool(count()) FROM (SELECT 1 FROM %s WHERE %s IS DISTINCT FROM defaultValueOfArgumentType(%[2]s) LIMIT 1)",
				has.name, sqltext.Name(name)), &needs)
		}
		return needs
	}
	askConsent := func(name string) string {
		return fmt.Sprintf("its values cannot be rebuilt, so to give them up add %s.%s to clickhouse.discard_columns", has.name, name)
	}
	drop := func(name string) string { return alter + " DROP COLUMN IF EXISTS " + sqltext.Name(name) }
	for i, c := range wanted {
		kind, there := kinds[c.name]
		if delete(kinds, c.name); kind == c.kind {
			continue
		}
		add := alter + " ADD COLUMN IF NOT EXISTS " + t.Columns[i] + " FIRST" // rows may be inserted by position
		if i > 0 {
			add = strings.TrimSuffix(add, "FIRST") + "AFTER " + sqltext.Name(wanted[i-1].name)
		}
		d := Difference{Table: has.name, Problem: "lacks column " + c.name, statements: []string{add}}
		if there {
			d.Problem = fmt.Sprintf("has column %s as %s, not %s", c.name, kind, c.kind)
		}
		switch {
		case t.Sealed && has.filled && t.Rebuildable:
			d.Manual = "build again with `assort build --force`"
		case t.Sealed && has.filled && t.Past && !db.Lone():
			d.Manual = "if another server has it as it should be, drop it on this one, which is then given a copy; or else use `assort restore`"
		case t.Sealed && has.filled:
			d.Manual = "undo that change, or use `assort restore`"
		case !there:
		case widens(kind, c.kind):
			d.statements = []string{alter + " MODIFY COLUMN " + t.Columns[i]}
		case needsConsent(c.name):
			d.Manual = askConsent(c.name)
		default:
			d.statements = []string{drop(c.name), add}
		}
		found = append(found, d)
	}
	for _, c := range has.columns {
		if _, extra := kinds[c.name]; extra {
			d := Difference{Table: has.name, Problem: "has a column " + c.name + " that assort does not use", Harmless: t.ByName, statements: []string{drop(c.name)}}
			if needsConsent(c.name) {
				d.Manual = askConsent(c.name)
			}
			found = append(found, d)
		}
	}
	return found, err
}

// wider has, for each type, the next ones that hold all its values.
var wider = map[string][]string{
	"UInt8": {"UInt16", "Int16"}, "UInt16": {"UInt32", "Int32"}, "UInt32": {"UInt64", "Int64", "Float64"},
	"Int8": {"Int16"}, "Int16": {"Int32"}, "Int32": {"Int64", "Float64"}, "Float32": {"Float64"},
}

// widens reports whether every value of one type stays the same in another.
func widens(from, to string) bool {
	inside := func(kind, wrapper string) (string, bool) {
		inner, found := strings.CutPrefix(kind, wrapper+"(")
		if !found {
			return kind, false
		}
		return strings.TrimSuffix(inner, ")"), true
	}
	from, _ = inside(from, "LowCardinality")
	to, _ = inside(to, "LowCardinality")
	if item, is := inside(from, "Array"); is {
		other, is := inside(to, "Array")
		return is && widens(item, other)
	}
	if value, is := inside(to, "Nullable"); is {
		from, _ = inside(from, "Nullable")
		return widens(from, value)
	}
	return from == to || slices.ContainsFunc(wider[from], func(next string) bool { return widens(next, to) })
}
