package widetable

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/locate"
)

// Aliases share a scope with the columns of users' files, so all of them start
// with a prefix that those may not.
const (
	aliasPrefix   = "_assort"
	keyAlias      = aliasPrefix + "_key"
	positionAlias = aliasPrefix + "_position"
	reasonAlias   = aliasPrefix + "_reason"
	textAlias     = aliasPrefix + "_text"
)

// lineBits is how much of a row's position is its line; the rest is its file.
const lineBits = 40

// table is a source's rows as ClickHouse can read them. Every field but the
// first four is SQL, and the expressions are over from.
type table struct {
	name    string
	files   []locate.File
	columns []*column
	drop    dropList

	from    string
	filters []string // all must hold
	share   share

	key      string // clean text
	per      string // text that, with the key, identifies a row; "" if the key does alone
	position string // orders rows by file and line
	reason   string // why the row cannot be used; empty if it can
	keyless  string // the reason of a row whose only fault is that it has no key
	text     string // the row as people would read it
	time     string // as of when it counts, in microseconds or NULL; "" if the source does not say

	visitors map[string]string // of stored events: by a column's name, its values' numbers, which are 0 for none

	rowless bool // the files hold no row, and so prove nothing about columns
}

// query selects expressions from the rows that pass the filters and the extra ones.
func (t *table) query(expressions string, extra ...string) string {
	query := "SELECT " + expressions + " FROM " + t.from
	if filters := slices.Concat(t.filters, extra); len(filters) > 0 {
		query += " WHERE (" + strings.Join(filters, ") AND (") + ")"
	}
	return query
}

// lookup returns the column of that name, or nil.
func (t *table) lookup(name string) *column {
	key := tags.Key(name)
	for _, c := range t.columns {
		if tags.Key(c.Name) == key {
			return c
		}
	}
	return nil
}

// find returns the column that a setting names. Files with no rows may lack
// even a header, so there it is made up, with the type that the caller needs.
func (t *table) find(setting, name string, fallback tags.Type) (*column, error) {
	c := t.lookup(name)
	switch {
	case c == nil && !t.rowless:
		return nil, fault.Invalid("%s: there is no column %q%s", setting, name, t.hint(name))
	case c == nil:
		c = &column{Tag: tags.Tag{Name: name}, untyped: true}
		t.columns = append(t.columns, c)
	}
	c.settle(fallback)
	return c, nil
}

func (t *table) hint(name string) string {
	const listed = 12
	names := t.catalogue().Names()
	if hint := suggest.Hint(name, names); hint != "" || len(names) > listed {
		return hint
	}
	return fmt.Sprintf("; there are %q", names)
}

// catalogue presents the columns as tags, for rules and formulas.
func (t *table) catalogue() *tags.Catalogue {
	catalogue := tags.NewCatalogue()
	for _, c := range t.columns {
		catalogue.Add(&c.Tag)
	}
	return catalogue
}

// rejectWhere adds a reason to set a row aside.
func (t *table) rejectWhere(condition, reason string) {
	t.reason = fmt.Sprintf("multiIf(notEmpty(%s), %[1]s, %s, %s, '')", t.reason, condition, sqltext.String(reason))
}

// useKey makes the named column the key, and rejects the rows that lack one.
func (t *table) useKey(name string) error {
	key, err := t.find("key", name, tags.String)
	if err != nil {
		return err
	}
	t.key = key.sql()
	t.keyless = sqltext.String(keyMissing(key))
	t.rejectWhere("empty("+t.key+")", keyMissing(key))
	t.rejectWhere(fmt.Sprintf("length(%s) > %d", t.key, tags.MaxKeyBytes), fmt.Sprintf("the key is longer than %d bytes", tags.MaxKeyBytes))
	return nil
}

func keyMissing(key *column) string { return fmt.Sprintf("the key, %s, is missing", key.Name) }

// useTime checks the column that dates the rows, if there is one, and if it is
// required rejects the rows without a value.
func (t *table) useTime(name string, required bool) error {
	if name == "" {
		return nil
	}
	c, err := t.find("time", name, tags.Time)
	if err != nil {
		return err
	}
	if c.Type != tags.Time && c.Type != tags.Day {
		return fault.Invalid("time: column %q is of type %s; give it `type: time` under `columns`, and a `format` if need be", c.Name, c.Type)
	}
	if required {
		t.rejectWhere(c.MissingSQL(), fmt.Sprintf("the time, %s, is missing", c.Name))
	}
	return nil
}
