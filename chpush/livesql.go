package chpush

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// fewProducts is the most whose changes are quicker to send than to find among all others.
const fewProducts = 20_000

// changeColumns are those of a change, both in a live table and on its way with a query.
const changeColumns = "tag String, product UInt32, code UInt64, text String, items Array(String)"

// From returns a table expression for a generation under its overlay. It has the
// number, leaf and key, the tags of cond, and more tags. Only its rows that
// meet cond are sure to be right, so the caller must filter by that.
//
// What the live table lacks is part of the expression. A nil one lacks everything.
func (l *LiveTable) From(gen *generation.Generation, cond rule.Cond, more ...*tags.Tag) string {
	read := append(rule.Tags(cond), more...)
	changed := gen.Live.Changed(read...)
	if len(changed) == 0 {
		return gen.Table()
	}
	changes := l.changesSQL(gen, changed, fewOf(cond))
	if changes == "" {
		return gen.Table()
	}
	names := []string{generation.NumberColumn, generation.LeafColumn, generation.KeyColumn}
	for _, tag := range read {
		if !slices.Contains(names, tag.Storage.Column) && !slices.Contains(changed, tag) {
			names = append(names, tag.Storage.Column)
		}
	}
	columns := sqltext.Join(names, func(name string) string { return "built." + name + " AS " + name })
	var latest strings.Builder
	for _, tag := range changed {
		column := tag.Storage.Column
		fmt.Fprintf(&latest, ", max(tag = '%s') AS has_%[1]s, argMaxIf(%s, position, tag = '%[1]s') AS new_%[1]s", column, valueColumn(tag))
		columns += fmt.Sprintf(", if(live.has_%s, CAST(live.new_%[1]s AS %s), built.%[1]s) AS %[1]s", column, tag.ColumnType())
	}
	// The changes are on the first address alone, which passes them to the shards.
	return fmt.Sprintf("(SELECT %s FROM %s AS built GLOBAL ANY LEFT JOIN (SELECT product%s FROM (%s) GROUP BY product) AS live ON built.%s = live.product SETTINGS join_use_nulls = 0)",
		columns, gen.Table(), &latest, changes, generation.NumberColumn)
}

func valueColumn(tag *tags.Tag) string {
	switch {
	case tag.Type == tags.List:
		return "items"
	case tag.Storage.Coded():
		return "code"
	}
	return "text"
}

// fewOf returns a small set that holds every match of cond, or nil.
func fewOf(cond rule.Cond) *members.Set {
	switch c := cond.(type) {
	case rule.Among:
		if c.Set.Len() <= fewProducts {
			return c.Set
		}
	case rule.And:
		for _, part := range c {
			if few := fewOf(part); few != nil {
				return few
			}
		}
	}
	return nil
}

// changesSQL selects the changes of some tags, of a few products or of all if
// that is nil. It returns "" if there are none.
func (l *LiveTable) changesSQL(gen *generation.Generation, changed []*tags.Tag, few *members.Set) string {
	var (
		held    *liveCopy
		through uint64
		parts   []string
		sent    []byte
		wanted  []uint64
	)
	if few != nil {
		wanted = few.Bitmap().ToDense()
	} else if held, through = l.holding(gen); held != nil {
		// Counting is free, and finds at once the rows that a crash of ClickHouse has lost.
		whole := fmt.Sprintf("(SELECT throwIf(count() < %d, 'table %s has lost rows') FROM %[2]s) = 0", held.tally.rows, held.table)
		parts = append(parts, fmt.Sprintf("SELECT tag, product, code, text, items, position FROM %s WHERE tag IN (%s) AND position <= %d AND %s",
			held.table, sqltext.Join(changed, func(tag *tags.Tag) string { return sqltext.String(tag.Storage.Column) }), through, whole))
	}
	for _, tag := range changed {
		changes := gen.Live.Of(tag)
		if held != nil {
			changes = changes.After(through)
		}
		for _, i := range changes.Holding() {
			if number := changes.Numbers[i]; few == nil || int(number/64) < len(wanted) && wanted[number/64]>>(number%64)&1 != 0 {
				sent = appendChange(sent, tag, changes, i)
			}
		}
	}
	if sent != nil {
		parts = append(parts, fmt.Sprintf("SELECT *, toUInt64(%d) AS position FROM format(RowBinary, '%s', base64Decode('%s'))",
			through+1, changeColumns, base64.StdEncoding.EncodeToString(sent)))
	}
	return strings.Join(parts, " UNION ALL ")
}

// appendChange writes changeColumns in the RowBinary format.
func appendChange(out []byte, tag *tags.Tag, changes generation.Changes, i int) []byte {
	code, text, items := changes.At(i)
	out = binary.LittleEndian.AppendUint32(appendText(out, tag.Storage.Column), changes.Numbers[i])
	out = appendText(binary.LittleEndian.AppendUint64(out, code), text)
	out = binary.AppendUvarint(out, uint64(len(items)))
	for _, item := range items {
		out = appendText(out, item)
	}
	return out
}

func appendText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

// appendRow writes a whole row of a live table in the RowBinary format.
func appendRow(out []byte, tag *tags.Tag, changes generation.Changes, i int) []byte {
	return binary.LittleEndian.AppendUint64(appendChange(out, tag, changes, i), changes.Positions[i])
}
