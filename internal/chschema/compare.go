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

// actual is a table as the server has it. It has no engine if it is missing.
type actual struct {
	engine  string // in full
	filled  bool
	columns []column
}

func read(ctx context.Context, db *clickhouse.DB, table string) (a actual, err error) {
	here := " WHERE database = currentDatabase() AND "
	err = db.Each(ctx, "SELECT engine_full, toBool(ifNull(total_rows > 0, true)) FROM system.tables"+here+"name = "+sqltext.String(table),
		func() error { return nil }, &a.engine, &a.filled)
	if err != nil || a.engine == "" {
		return a, err
	}
	var c column
	err = db.Each(ctx, "SELECT name, type FROM system.columns"+here+"table = "+sqltext.String(table)+" ORDER BY position", func() error {
		a.columns = append(a.columns, c)
		return nil
	}, &c.name, &c.kind)
	return a, err
}

// wanted has the server spell the columns' types, as it does those of its tables.
func (t Table) wanted(ctx context.Context, db *clickhouse.DB) (columns []column, definitions []string, err error) {
	definitions = slices.DeleteFunc(slices.Clone(t.Definitions), func(d string) bool {
		return strings.HasPrefix(d, "INDEX ") || strings.HasPrefix(d, "PROJECTION ")
	})
	var (
		c     column
		other string
	)
	err = db.Each(ctx, "DESCRIBE null("+sqltext.String(strings.Join(definitions, ", "))+") SETTINGS print_pretty_type_names = 0", func() error {
		columns = append(columns, c)
		return nil
	}, &c.name, &c.kind, &other, &other, &other, &other, &other)
	if err == nil && len(columns) != len(definitions) {
		err = fmt.Errorf("%d definitions make %d columns", len(definitions), len(columns))
	}
	return columns, definitions, err
}

func (t Table) compare(ctx context.Context, db *clickhouse.DB) ([]Difference, error) {
	has, err := read(ctx, db, t.Name)
	switch {
	case err != nil:
		return nil, err
	case t.Over != "":
		return t.compareDistributed(ctx, db, has)
	case has.engine == "":
		create := fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s) ENGINE = %s", t.Name, strings.Join(t.Definitions, ", "), t.Engine)
		return []Difference{{Problem: "is missing", creates: true, statement: create}}, nil
	case family(has.engine) != family(t.Engine):
		return []Difference{t.wrongEngine(has)}, nil
	}
	columns, definitions, err := t.wanted(ctx, db)
	if err != nil {
		return nil, err
	}
	kinds := map[string]string{}
	for _, c := range has.columns {
		kinds[c.name] = c.kind
	}
	var found []Difference
	alter := "ALTER TABLE " + t.Name
	// consent returns how to allow a change that loses a column's values, if that is needed.
	consent := func(name string) string {
		if t.Rebuildable || !has.filled || db.MayDiscard(t.Name, name) {
			return ""
		}
		return fmt.Sprintf("its values cannot be rebuilt, so to give them up add %s.%s to clickhouse.discard_columns", t.Name, name)
	}
	for i, c := range columns {
		kind, there := kinds[c.name]
		delete(kinds, c.name)
		var d Difference
		switch {
		case !there:
			place := " FIRST" // rows are inserted by position
			if i > 0 {
				place = " AFTER " + sqltext.Name(columns[i-1].name)
			}
			d = Difference{Problem: "lacks column " + c.name, statement: alter + " ADD COLUMN IF NOT EXISTS " + definitions[i] + place}
			if t.Sealed && has.filled {
				d.Manual = "its values must come from a build or a backup"
			}
		case kind != c.kind:
			d = Difference{Problem: fmt.Sprintf("has column %s as %s, not %s", c.name, kind, c.kind), statement: alter + " MODIFY COLUMN " + definitions[i]}
			if !widens(kind, c.kind) {
				d.Manual = consent(c.name)
			}
		default:
			continue
		}
		found = append(found, d)
	}
	for _, c := range has.columns {
		if _, extra := kinds[c.name]; extra {
			found = append(found, Difference{
				Problem: "has a column " + c.name + " that assort does not use", Manual: consent(c.name), Harmless: true,
				statement: alter + " DROP COLUMN IF EXISTS " + sqltext.Name(c.name),
			})
		}
	}
	return found, nil
}

// compareDistributed replaces at will, since such a table has no rows of its own.
func (t Table) compareDistributed(ctx context.Context, db *clickhouse.DB, has actual) ([]Difference, error) {
	local, err := read(ctx, db, t.Over)
	d := Difference{statement: fmt.Sprintf("CREATE OR REPLACE TABLE %s AS %s ENGINE = %s", t.Name, t.Over, t.Engine)}
	switch {
	case err != nil || local.engine == "": // which is a difference of its own
		return nil, err
	case has.engine == "":
		d.Problem = "is missing"
	case family(has.engine) != family(t.Engine):
		d = t.wrongEngine(has)
	case bare.Replace(has.engine) != bare.Replace(t.Engine):
		d.Problem = "is " + has.engine + ", not " + t.Engine
	case !slices.Equal(has.columns, local.columns):
		d.Problem = "has other columns than " + t.Over
	default:
		return nil, nil
	}
	return []Difference{d}, nil
}

func (t Table) wrongEngine(has actual) Difference {
	return Difference{
		Problem: fmt.Sprintf("is a %s, not a %s", family(has.engine), family(t.Engine)),
		Manual:  "it was made for another topology: set that again, or move with `assort backup` and `assort restore`",
	}
}

// bare drops what the server may add or leave out when it writes an engine's arguments.
var bare = strings.NewReplacer(" ", "", "\n", "", "\t", "", "'", "", "`", "")

func family(engine string) string {
	return strings.FieldsFunc(engine, func(r rune) bool { return r == '(' || r <= ' ' })[0]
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
