package widetable

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
)

// errReadOtherwise says that new files read otherwise than the stored ones did, so that all must be read together.
var errReadOtherwise = errors.New("the files must be read again")

// eventColumn is a column of the rows that are being stored.
type eventColumn struct {
	generation.EventColumn
	fresh *column // its values in the files that are read
	old   *column // and in the stored rows, converted; nil if they have none
	blank bool    // neither has a value to give it a type
	was   generation.EventColumn
}

var plainName = regexp.MustCompile(`^[a-z0-9_]{1,60}$`)

// storedName names a column alike in every build, with a letter for its part.
func storedName(part, name string) string {
	if key := tags.Key(name); plainName.MatchString(key) {
		return part + "_" + key
	}
	return part + hashOf(tags.Key(name))
}

func (c *eventColumn) sql() string { return storedName("c", c.Name) }

// storedColumn returns a column as it reads from its table.
func storedColumn(stored generation.EventColumn) *column {
	c := newColumn(stored.Name, stored.Type, stored.Scale, storedName("c", stored.Name))
	c.folder, c.hidden, c.untyped = stored.Folder, stored.Hidden, stored.Stored == ""
	return c
}

// matchColumns gives the fresh rows every column that the stored ones have, as
// reading all files together would.
func (l *eventLoad) matchColumns() error {
	l.columns = nil
	t, formulas := l.fresh, byKey(l.source.Columns)
	if l.in.carried() > 0 || len(l.in.ids(func(f *intakeFile) bool { return !f.read && f.Loaded+f.Rejected > 0 })) > 0 {
		t.rowless = false
		for _, stored := range l.before.Loaded.Columns {
			key := tags.Key(stored.Name)
			was, typed := l.Previous.Readings[l.before.Name][key]
			now, read := l.reading(t.name, key)
			if typed && read && !l.reload && (was.Layout != now.Layout || was.DecimalComma != now.DecimalComma) {
				return errReadOtherwise
			}
			if typed && !read {
				l.remember(t.name, key, cells.Reading(was))
			}
			if t.lookup(key) != nil || formulas[key].Formula != "" || t.drop.skips(key) {
				continue
			}
			c := &column{Tag: tags.Tag{Name: stored.Name}, untyped: true, folder: stored.Folder, hidden: t.drop.covers(key)}
			if stored.Stored != "" {
				c.settle(stored.Type)
			}
			if err := l.fillDefaults(l.source.Input, c); err != nil {
				return err
			}
			t.columns = append(t.columns, c)
		}
	}
	for _, c := range t.columns {
		if err := l.keepColumn(c); err != nil {
			return err
		}
	}
	return nil
}

// keepColumn adds a column to those that are stored, with a type and scale that hold both old and fresh values.
func (l *eventLoad) keepColumn(fresh *column) error {
	c := &eventColumn{fresh: fresh, blank: fresh.untyped}
	l.columns = append(l.columns, c)
	stored := l.before.Loaded.Columns
	if i := slices.IndexFunc(stored, func(s generation.EventColumn) bool { return tags.Key(s.Name) == tags.Key(fresh.Name) }); i >= 0 {
		c.was = stored[i]
	}
	if c.was.Stored != "" && l.in.carried() > 0 {
		c.old, c.blank = storedColumn(c.was), false
		fresh.settle(c.old.Type)
		switch converts := c.old.convert(fresh.Type, "", l.Zone); {
		case !converts && !l.reload:
			return errReadOtherwise
		case !converts:
			return fault.Invalid("column %s is now of type %s, but is stored as %s for files that are gone; restore those files, keep the type, or rename the source to start its history again",
				fresh.Name, fresh.Type, c.was.Type)
		}
		scale := max(fresh.Scale, c.old.Scale)
		fresh.rescale(scale)
		c.old.rescale(scale)
	}
	c.Name, c.Folder, c.Hidden = fresh.Name, fresh.folder, fresh.hidden
	return nil
}

// rescale gives a decimal more places.
func (c *column) rescale(scale int) {
	if scale > c.Scale {
		c.set(tags.Decimal, scale, fmt.Sprintf("(toInt128(%s) * 1%s)", c.sql(), strings.Repeat("0", scale-c.Scale)))
	}
}

// The types that a number is stored as, narrowest first.
var wholeTypes = []string{"Nullable(Int32)", "Nullable(Int64)", "Nullable(Int128)"}

// widestType holds any value of a type.
func widestType(kind tags.Type) string {
	return map[tags.Type]string{
		tags.Bool: "Nullable(Int8)", tags.Day: wholeTypes[0], tags.Time: wholeTypes[1], tags.Int: wholeTypes[2], tags.Decimal: wholeTypes[2],
		tags.Float: "Nullable(Float64)", tags.String: "String", tags.List: "Array(String)",
	}[kind]
}

// typeSQL returns an aggregate that gives the narrowest type for a column's values.
func typeSQL(c *column, mayRepeat bool) string {
	switch {
	case c.Type == tags.Int || c.Type == tags.Decimal:
		size := fmt.Sprintf("ifNull(greatest(abs(toInt256(min(%s))), abs(toInt256(max(%[1]s)))), 0)", c.sql())
		return fmt.Sprintf("[%s][1 + (%s > 2147483647) + (%[2]s > 9223372036854775807)]", sqltext.Strings(wholeTypes), size)
	case c.Type == tags.String && mayRepeat:
		return fmt.Sprintf("if(uniq(%s) <= least(%d, count() / 4), 'LowCardinality(String)', 'String')", c.sql(), maxDictionaryValues)
	}
	return sqltext.String(widestType(c.Type))
}

// chooseTypes settles how each column is stored. A type stays until a value outgrows it.
func (l *eventLoad) chooseTypes(ctx context.Context) error {
	var fresh, old []string
	for _, c := range l.columns {
		c.Type, c.Scale = c.fresh.Type, c.fresh.Scale
		if c.blank {
			fresh, old = append(fresh, "''"), append(old, "''")
			continue
		}
		same, kept := c.was.Stored != "" && c.was.Type == c.Type && c.was.Scale == c.Scale, "''"
		if same {
			kept = sqltext.String(c.was.Stored)
		} else if c.old != nil {
			kept = typeSQL(c.old, false)
		}
		fresh, old = append(fresh, typeSQL(c.fresh, !same && tags.Key(c.Name) != tags.Key(l.source.Key))), append(old, kept)
	}
	var needed, kept []string
	if err := l.db.Row(ctx, l.fresh.query("CAST(["+strings.Join(fresh, ", ")+"] AS Array(String)), count()"), &needed, new(uint64)); err != nil {
		return err
	}
	query := "SELECT CAST([" + strings.Join(old, ", ") + "] AS Array(String))"
	if slices.ContainsFunc(old, func(sql string) bool { return !strings.HasPrefix(sql, "'") }) {
		query += " FROM " + l.before.From
	}
	if err := l.db.Row(ctx, query, &kept); err != nil {
		return err
	}
	for i, c := range l.columns {
		if c.Stored = kept[i]; c.Stored == "" || slices.Index(wholeTypes, needed[i]) > slices.Index(wholeTypes, kept[i]) {
			c.Stored = needed[i]
		}
	}
	// Files may have their columns in any order, and the table keeps its own.
	place := func(c *eventColumn) int {
		if i := slices.Index(l.before.Loaded.Columns, c.was); i >= 0 {
			return i
		}
		return len(l.before.Loaded.Columns)
	}
	slices.SortStableFunc(l.columns, func(a, b *eventColumn) int { return place(a) - place(b) })
	return nil
}

// stored returns the columns that the table has.
func (l *eventLoad) stored() []*eventColumn {
	return slices.DeleteFunc(slices.Clone(l.columns), func(c *eventColumn) bool { return c.Stored == "" })
}

// hashSQL hashes a row's values, over these columns of it.
func hashSQL(columns []*eventColumn, more ...string) string {
	for _, c := range columns {
		if strings.HasPrefix(c.Stored, "Nullable") {
			more = append(more, "isNull("+c.sql()+")", "ifNull("+c.sql()+", 0)")
		} else {
			more = append(more, c.sql())
		}
	}
	return "cityHash64(0, " + strings.Join(more, ", ") + ")"
}
