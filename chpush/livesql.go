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

// changesName is what a query calls the changes, which depend on the server that runs it.
const changesName = "live_changes"

// From returns a table expression for a generation under its overlay. It has the
// number, leaf and key, the tags of cond, and more tags. Only its rows that
// meet cond are sure to be right, so the caller must filter by that.
//
// The query must be run by LiveTable.Read, which supplies the changes.
func From(gen *generation.Generation, cond rule.Cond, more ...*tags.Tag) string {
	read := append(rule.Tags(cond), more...)
	changed := gen.Live.Changed(read...)
	if len(changed) == 0 {
		return gen.Table()
	}
	changes := changesName
	if few := fewOf(cond); few != nil {
		if changes = sentSQL(gen, changed, 0, few); changes == "" {
			return gen.Table()
		}
		changes = "(" + changes + ")"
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
	// The changes are on the server that is asked, which passes them to the shards.
	return fmt.Sprintf("(SELECT %s FROM %s AS built GLOBAL ANY LEFT JOIN (SELECT product%s FROM %s WHERE tag IN (%s) GROUP BY product) AS live ON built.%s = live.product SETTINGS join_use_nulls = 0)",
		columns, gen.Table(), &latest, changes, columnList(changed), generation.NumberColumn)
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

func columnList(of []*tags.Tag) string {
	return sqltext.Join(of, func(tag *tags.Tag) string { return sqltext.String(tag.Storage.Column) })
}

// changedIn returns the tags whose changes a query expects under changesName.
// Text of a user's that happens to look the same only has more supplied.
func changedIn(gen *generation.Generation, sql string) []*tags.Tag {
	if gen.Live == nil || !strings.Contains(sql, changesName) {
		return nil
	}
	return slices.DeleteFunc(gen.Live.Changed(gen.Catalogue.Tags...), func(tag *tags.Tag) bool {
		return !strings.Contains(sql, " AS has_"+tag.Storage.Column+",")
	})
}

// withChanges returns the clause that defines changesName: what a server's copy,
// if it has one, holds up to a position, and the rest.
func withChanges(gen *generation.Generation, changed []*tags.Tag, held *liveCopy, through uint64) string {
	var parts []string
	if held != nil {
		// Counting is free, and finds at once the rows that a crash of ClickHouse has lost.
		whole := fmt.Sprintf("(SELECT throwIf(count() < %d, 'table %s has lost rows') FROM %[2]s) = 0", held.tally.rows, held.table)
		parts = append(parts, fmt.Sprintf("SELECT tag, product, code, text, items, position FROM %s WHERE tag IN (%s) AND position <= %d AND %s",
			held.table, columnList(changed), through, whole))
		through++
	}
	if sent := sentSQL(gen, changed, through, nil); sent != "" {
		parts = append(parts, sent)
	}
	return "WITH " + changesName + " AS (" + strings.Join(parts, " UNION ALL ") + ") "
}

// sentSQL spells out the changes of some tags from a position on, of a few
// products or of all if that is nil. It returns "" if there are none.
func sentSQL(gen *generation.Generation, changed []*tags.Tag, from uint64, few *members.Set) string {
	var (
		sent   []byte
		wanted []uint64
	)
	if few != nil {
		wanted = few.Bitmap().ToDense()
	}
	for _, tag := range changed {
		changes := gen.Live.Of(tag)
		if from > 0 {
			changes = changes.After(from - 1)
		}
		for _, i := range changes.Holding() {
			if number := changes.Numbers[i]; few == nil || int(number/64) < len(wanted) && wanted[number/64]>>(number%64)&1 != 0 {
				sent = appendChange(sent, tag, changes, i)
			}
		}
	}
	if sent == nil {
		return ""
	}
	return fmt.Sprintf("SELECT *, toUInt64(%d) AS position FROM format(RowBinary, '%s', base64Decode('%s'))", from, changeColumns, base64.StdEncoding.EncodeToString(sent))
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
