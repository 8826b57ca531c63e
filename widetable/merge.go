package widetable

import (
	"context"
	"fmt"
	"strings"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
)

// Select returns a query for the wide table's rows, with the columns number,
// leaf and those of the tags, and the context to run it under. With leaves it
// gives only theirs.
func (m *Merge) Select(ctx context.Context, leaves []uint32) (context.Context, string) {
	query := m.query
	if leaves != nil {
		list := sqltext.Join(leaves, func(leaf uint32) string { return fmt.Sprint(leaf) })
		query += fmt.Sprintf(" WHERE %s IN (%s)", generation.LeafColumn, list)
	}
	return withReadSettings(ctx), query
}

// mergeSQL joins every part to the products. Each is encoded before the join,
// which keeps its hash table small, and the zeros that a join gives to a
// product with no match are just how the stored forms say "missing".
func (p *plan) mergeSQL(spine string) string {
	list := []string{
		"spine.number AS " + generation.NumberColumn,
		"spine.leaf AS " + generation.LeafColumn,
	}
	encoded := map[*part][]string{}
	for i, e := range p.entries {
		value := e.encoded
		if e.part != nil {
			value = fmt.Sprintf("%s%d", aliasPrefix+"_tag", i)
			encoded[e.part] = append(encoded[e.part], e.encoded+" AS "+value)
		}
		if e.fallback != nil {
			stored := *e.tag
			stored.Storage.Column = value
			value = fmt.Sprintf("if(%s, %s, %s)", stored.MissingSQL(), e.tag.EncodeSQL(e.column.literal(e.fallback)), value)
		}
		if e.part == nil || e.fallback != nil {
			value = fmt.Sprintf("CAST(%s AS %s)", value, e.tag.ColumnType())
		}
		list = append(list, value+" AS "+e.tag.Storage.Column)
	}

	var from strings.Builder
	for i, source := range p.parts {
		rows := source.query(strings.Join(append(encoded[source], fmt.Sprintf("%s AS %s%d", source.key, keyAlias+"_", i)), ", "))
		if i == 0 {
			fmt.Fprintf(&from, "(%s) AS part0 INNER JOIN %s AS spine ON %s_0 = spine.key", rows, spine, keyAlias)
		} else if len(encoded[source]) > 0 {
			fmt.Fprintf(&from, " LEFT ANY JOIN (%s) AS part%d ON %s_0 = %[3]s_%[2]d", rows, i, keyAlias)
		}
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + from.String()
}
