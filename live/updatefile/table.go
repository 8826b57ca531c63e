package updatefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
	"github.com/assort-dev/assort/widetable/records"
)

// table makes the rows of a CSV file or a sheet into updates. As in a build, an empty cell is a missing value.
type table struct {
	key     int
	columns []*column
}

// column is one that sets a tag or, if it has none, dates the updates.
type column struct {
	name   string
	at     int
	tag    *tags.Tag
	kind   tags.Type
	parser *cells.Parser
}

// survey reads a table once through, so that nothing is sent before all of each
// column has shown its decimal mark, or its order of day and month.
func (o Options) survey(reader *records.Reader, key string) (*table, error) {
	t, err := o.arrange(reader.Columns(), key)
	if err != nil {
		return nil, err
	}
	censuses := make([]*cells.Census, len(t.columns))
	for i := range censuses {
		censuses[i] = &cells.Census{}
	}
	for row, err := reader.Next(); !errors.Is(err, io.EOF); row, err = reader.Next() {
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(t.columns) && row.Problem == ""; i++ {
			censuses[i].Add(row.Cells[t.columns[i].at], cells.Place{Line: row.Line})
		}
	}
	for i, c := range t.columns {
		declared := reading(c.kind, o.Separator)
		for name, format := range o.Formats {
			if tags.Key(name) == tags.Key(c.name) {
				declared.Layout = format
			}
		}
		decision, err := censuses[i].Decide(cells.Hints{Declared: declared, Delimiter: reader.Delimiter(), Others: censuses})
		if err == nil {
			c.parser, err = cells.NewParser(decision, nil)
		}
		if err != nil {
			return nil, fault.Invalid("column %q: %s", c.name, c.advised(err))
		}
	}
	return t, nil
}

func (o Options) arrange(names []string, key string) (*table, error) {
	find := func(name string) int {
		return slices.IndexFunc(names, func(column string) bool { return tags.Key(column) == tags.Key(name) })
	}
	for name := range o.Formats {
		if find(name) < 0 {
			return nil, fault.Invalid("--format names %q, which is no column among %q", name, names)
		}
	}
	t, when := &table{key: find(key)}, find(cmp.Or(o.Time, "time"))
	if tag := o.Catalogue.Lookup("time"); o.Time == "" && tag != nil && tag.Live {
		when = -1
	}
	if when < 0 && o.Time != "" {
		return nil, fault.Invalid("there is no column %q of times among %q", o.Time, names)
	}
	for i, name := range names {
		switch tag, err := o.Catalogue.Find(name); {
		case i == t.key || slices.ContainsFunc(o.Drop, func(dropped string) bool { return find(dropped) == i }):
		case i == when:
			t.columns = append(t.columns, &column{name: name, at: i, kind: tags.Time})
		case err != nil:
			return nil, fault.Invalid("%w (to leave the column out, add --drop %q)", err, name)
		case !tag.Live:
			return nil, fault.Invalid("%s is not a live tag; leave its column out with --drop %q, or give it `live: true` in the config and build", tag.Name, name)
		default:
			t.columns = append(t.columns, &column{name: name, at: i, tag: tag, kind: tag.Type})
		}
	}
	return t, nil
}

// reading lets a fraction through to a tag of whole numbers, for package live to say what would take it.
func reading(kind tags.Type, separator string) cells.Reading {
	if kind == tags.Int {
		kind = tags.Decimal
	}
	return cells.Reading{Type: kind, Separator: separator}
}

func (t *table) encode(row records.Row) ([]byte, error) {
	update := Update{Key: row.Cells[t.key], Tags: make(map[string]any, len(t.columns))}
	for _, c := range t.columns {
		value, err := c.value(row.Cells[c.at])
		if err != nil {
			return nil, fmt.Errorf("%s: %s", c.name, c.advised(err))
		}
		if c.tag == nil {
			update.Time, _ = value.(string)
		} else {
			update.Tags[c.tag.Name] = value
		}
	}
	return json.Marshal(update)
}

// value returns a cell as JSON has it. The zone of a time is left to the server, which knows it.
func (c *column) value(cell string) (any, error) {
	if c.kind == tags.Day || c.kind == tags.Time {
		text, err := c.parser.ISO(cell)
		if text == "" {
			return nil, err
		}
		return text, nil
	}
	value, err := c.parser.Value(cell)
	if exact, isDecimal := value.(decimal.Decimal); isDecimal {
		return json.Number(exact.String()), nil
	}
	return value, err
}

func (c *column) advised(err error) string {
	one, other := "DD/MM/YYYY", "MM/DD/YYYY"
	if c.kind.Numeric() {
		one, other = "1,234.5", "1.234,5"
	}
	return cells.Advised(err, fmt.Sprintf("write the column in one way, or add --format %q or --format %q", c.name+"="+one, c.name+"="+other))
}
