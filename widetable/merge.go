package widetable

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// Writers returns the server of each group that has what Select reads.
func (m *Merge) Writers() []clickhouse.Node { return m.writers }

// Select returns a query for a writer's own rows of the wide table, with the
// columns number, leaf and those of the tags, and the context to run it under.
// With leaves it gives only theirs.
func (m *Merge) Select(ctx context.Context, leaves []uint32) (context.Context, string) {
	query := m.query
	if leaves != nil {
		list := sqltext.Join(leaves, func(leaf uint32) string { return fmt.Sprint(leaf) })
		query += fmt.Sprintf(" WHERE %s IN (%s)", generation.LeafColumn, list)
	}
	return withReadSettings(ctx), query
}

// mergeSQL joins every part to the products. Each is encoded before the join,
// and the zeros that a join gives to a product with no match are just how the
// stored forms say "missing".
//
// The query is for each writer. Parts that they do not have by key are sent to them first.
func (b *build) mergeSQL(ctx context.Context, p *plan, spine string) (string, error) {
	values := map[*entry]string{}
	var from strings.Builder
	for i, source := range p.parts {
		side := side{name: fmt.Sprintf("%s_part%d", aliasPrefix, i), packs: i > 0}
		for _, e := range p.entriesOf(source) {
			values[e] = side.carry(e)
		}
		own, shared := source.own()
		rows := own.query(side.selectList(source.key))
		if !shared && b.spreads() {
			local, err := b.scatter(ctx, rows, side.name+"_key")
			if err != nil {
				return "", fmt.Errorf("source %s: send its rows to their shards: %w", source.name, source.readError(err))
			}
			rows = "SELECT * FROM " + local
		}
		if i == 0 {
			fmt.Fprintf(&from, "(%s) AS part0 LEFT ANY JOIN %s AS spine ON %s_part0_key = spine.key", rows, spine, aliasPrefix)
		} else {
			fmt.Fprintf(&from, " LEFT ANY JOIN (%s) AS part%d ON %s_part0_key = %s_key", rows, i, aliasPrefix, side.name)
		}
	}
	list := []string{"spine.number AS " + generation.NumberColumn, "spine.leaf AS " + generation.LeafColumn}
	for _, e := range p.entries {
		list = append(list, e.finish(cmp.Or(values[e], e.encoded))+" AS "+e.tag.Storage.Column)
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + from.String(), nil
}

// finish gives a stored value the tag's default, and exactly its column's type.
func (e *entry) finish(value string) string {
	if e.fallback != nil {
		stored := *e.tag
		stored.Storage.Column = value
		value = fmt.Sprintf("if(%s, %s, %s)", stored.MissingSQL(), e.tag.EncodeSQL(e.column.literal(e.fallback)), value)
	} else if e.part != nil {
		return value
	}
	return fmt.Sprintf("CAST(%s AS %s)", value, e.tag.ColumnType())
}

// side carries one part's tags through the join.
//
// A join fetches each column of each row from a place of its own in memory,
// which over hundreds of columns costs more than all else in a build. So the
// side that is looked up packs a row's codes, bit by bit, into one array.
type side struct {
	name    string
	packs   bool
	columns []string
	words   []word
}

type word struct {
	terms []string
	used  int // bits
}

// carry adds a tag, and returns the expression that gives it back after the join.
func (s *side) carry(e *entry) string {
	if !s.packs || !e.tag.Storage.Coded() || e.tag.Type == tags.List {
		alias := fmt.Sprintf("%s_%d", s.name, len(s.columns))
		s.columns = append(s.columns, e.encoded+" AS "+alias)
		return alias
	}
	_, last := e.tag.Storage.CodeSpan()
	width := max(1, bits.Len64(last))
	i := slices.IndexFunc(s.words, func(w word) bool { return w.used+width <= 64 })
	if i < 0 {
		i, s.words = len(s.words), append(s.words, word{})
	}
	w, packed := &s.words[i], fmt.Sprintf("%s_words[%d]", s.name, i+1)
	shift := w.used
	w.terms, w.used = append(w.terms, fmt.Sprintf("%s * toUInt64(%d)", e.encoded, uint64(1)<<shift)), shift+width
	if width == 64 {
		return packed
	}
	return fmt.Sprintf("bitAnd(toUInt%d(bitShiftRight(%s, %d)), toUInt%[1]d(%[4]d))", e.tag.Storage.Bits, packed, shift, uint64(1)<<width-1)
}

func (s *side) selectList(key string) string {
	list := append([]string{key + " AS " + s.name + "_key"}, s.columns...)
	if len(s.words) > 0 {
		words := sqltext.Join(s.words, func(w word) string { return strings.Join(w.terms, " + ") })
		list = append(list, fmt.Sprintf("[%s] AS %s_words", words, s.name))
	}
	return strings.Join(list, ", ")
}
