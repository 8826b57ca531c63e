package tracking

import (
	"context"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// column is a tag's or a score's stored values by product number, in one of three fields.
type column struct {
	tag    *tags.Tag
	scorer *selection.Scorer // nil for a tag
	narrow []uint32
	wide   []uint64
	texts  []string

	changed []uint32 // since Advance
	// shuffled says that any value may have changed, as a score's do: a percent
	// rank moves with every other product's value.
	shuffled bool
}

func (m *Mirror) column(ctx context.Context, level selection.Order) (*column, error) {
	tag, key := level.Tag, level.Tag.Storage.Column+level.Scorer.String()
	if c := m.columns[key]; c != nil {
		return c, nil
	}
	c := &column{tag: tag, scorer: level.Scorer}
	if m.columns[key] = c; c.scorer != nil {
		return c, m.score(ctx, c)
	}
	batch, err := m.reader.Column(ctx, m.gen, tag)
	if err != nil {
		return nil, err
	}
	switch values := &batch.Columns[0]; {
	case !tag.Storage.Coded():
		c.texts = make([]string, m.size)
		for row, number := range batch.Numbers {
			c.texts[number] = string(values.Text(row))
		}
	case tag.Storage.Bits <= 32:
		c.narrow = make([]uint32, m.size)
		for row, number := range batch.Numbers {
			c.narrow[number] = uint32(values.Uint(row))
		}
	default:
		c.wide = make([]uint64, m.size)
		for row, number := range batch.Numbers {
			c.wide[number] = values.Uint(row)
		}
	}
	return c, nil
}

func (m *Mirror) score(ctx context.Context, c *column) (err error) {
	for number := len(m.everyone); number < m.size; number++ {
		m.everyone = append(m.everyone, uint32(number))
	}
	c.wide, err = m.reader.ScoreCodes(ctx, m.gen, c.scorer, m.everyone)
	return err
}

func (c *column) apply(changes generation.Changes) {
	c.changed = changes.Numbers
	for at, number := range changes.Numbers {
		switch {
		case c.texts != nil:
			c.texts[number] = changes.Texts[at]
		case c.narrow != nil:
			c.narrow[number] = uint32(changes.Codes[at])
		default:
			c.wide[number] = changes.Codes[at]
		}
	}
}

// grouping gives each value, or list item, of a tag a small number, from 1.
type grouping struct {
	tag    *tags.Tag
	ids    map[selection.Stored]uint32
	values []selection.Stored // by id
	single []uint32           // by product number; 0 where the tag is missing
	lists  [][]uint32         // in place of single, for a list; each id once

	changed []uint32 // since Advance
}

func (m *Mirror) grouping(ctx context.Context, tag *tags.Tag) (*grouping, error) {
	if g := m.groupings[tag.Storage.Column]; g != nil {
		return g, nil
	}
	batch, err := m.reader.Column(ctx, m.gen, tag)
	if err != nil {
		return nil, err
	}
	g, values := &grouping{tag: tag, ids: map[selection.Stored]uint32{{}: 0}, values: []selection.Stored{{}}}, &batch.Columns[0]
	if m.groupings[tag.Storage.Column] = g; tag.Type != tags.List {
		g.single = make([]uint32, m.size)
		for row, number := range batch.Numbers {
			g.single[number] = g.id(selection.StoredAt(tag, values, row))
		}
		return g, nil
	}
	g.lists = make([][]uint32, m.size)
	for row, number := range batch.Numbers {
		first, end := values.Items(row)
		g.setList(number, end-first, func(i int) selection.Stored { return selection.StoredAt(tag, values, first+i) })
	}
	return g, nil
}

func (g *grouping) id(value selection.Stored) uint32 {
	id, known := g.ids[value]
	if !known {
		id = uint32(len(g.values))
		g.ids[value], g.values = id, append(g.values, value)
	}
	return id
}

func (g *grouping) setList(number uint32, items int, item func(int) selection.Stored) {
	ids := make([]uint32, items)
	for i := range ids {
		ids[i] = g.id(item(i))
	}
	slices.Sort(ids)
	g.lists[number] = slices.Compact(ids)
}

func (g *grouping) of(number uint32) []uint32 {
	if g.lists != nil {
		return g.lists[number]
	}
	return g.single[number : number+1]
}

func (g *grouping) apply(changes generation.Changes) {
	g.changed = changes.Numbers
	for at, number := range changes.Numbers {
		switch {
		case g.lists != nil:
			items := changes.Lists[at]
			g.setList(number, len(items), func(i int) selection.Stored { return selection.Stored{Text: items[i]} })
		case g.tag.Storage.Coded():
			g.single[number] = g.id(selection.Stored{Code: changes.Codes[at]})
		default:
			g.single[number] = g.id(selection.Stored{Text: changes.Texts[at]})
		}
	}
}
