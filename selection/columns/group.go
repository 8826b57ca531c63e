package columns

import (
	"context"
	"math/bits"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/columns/internal/bitset"
	"github.com/assort-dev/assort/selection/columns/internal/sliced"
	"github.com/assort-dev/assort/tags"
)

const (
	// runWords is how much of a set is grouped at a time, within the processor's nearest cache.
	runWords = 16
	// mostGroups is where ClickHouse becomes the quicker, as it sends only the first.
	mostGroups = 20_000
	// mostMembers bounds how many memberships the lists of one run may multiply to.
	mostMembers = 1 << 18
	// Keys of up to mostTableBits find their group in a table, and longer ones in a map.
	mostTableBits = 16
)

// Group implements selection.Grouper for coded tags, live text as a dimension, and
// all measures but distinct counts and percentiles.
func (c *Cache) Group(ctx context.Context, gen *generation.Generation, query selection.GroupQuery) (selection.Groups, error) {
	read := slices.Clone(query.Dimensions)
	for _, measure := range query.Measures {
		if measure.Fn == selection.CountDistinct || measure.Fn == selection.Percentile {
			return selection.Groups{}, selection.ErrUnsupported
		} else if measure.Of != nil {
			read = append(read, measure.Of)
		}
	}
	parts := partsOf(query.Cond)
	for i, tag := range read {
		if liveText := i < len(query.Dimensions) && tag.Live && tag.Type == tags.String; !tag.Storage.Coded() && !liveText {
			return selection.Groups{}, selection.ErrUnsupported
		}
		parts = append(parts, part{tag: tag})
	}
	v, err := c.borrowAll(ctx, gen, parts)
	if err != nil {
		return selection.Groups{}, err
	}
	set := v.matching(query.Cond)
	defer v.release(set)
	groups, err := v.group(*set, query.Dimensions, query.Measures)
	if err == nil && slices.ContainsFunc(query.Dimensions, func(tag *tags.Tag) bool { return tag.Type == tags.List }) {
		// A product may be in several groups, and counts once in the total.
		var whole selection.Groups
		whole, err = v.group(*set, nil, query.Measures)
		groups.Total = whole.Total
	}
	return groups, err
}

// dimension is some bits of a group's key: a label, or the code of a list's item.
type dimension struct {
	codes       *sliced.Column // nil for a list
	live        *pinned        // nil unless its tag is
	items       listCursor
	seen        []bool // by code, within one row's list
	shift, bits int
}

// grouping sorts the rows of a set into groups, a run at a time.
type grouping struct {
	dimensions []dimension
	keys       []uint64 // by group
	table      []int32  // one more than each key's group
	byKey      map[uint64]int32

	// Of the run in hand. There is a member for each group that a row is in.
	members []member
	labels  []uint64
}

type member struct {
	key   uint64
	row   int32 // among the run's
	group int32
}

// group returns the groups, with their sum as the total.
func (v *view) group(set bitset.Set, by []*tags.Tag, measures []selection.Measure) (selection.Groups, error) {
	g, ok := v.newGrouping(by)
	if !ok {
		return selection.Groups{}, selection.ErrUnsupported
	}
	tallies := make([]*tally, len(measures))
	for m, measure := range measures {
		tallies[m] = v.newTally(measure)
	}
	for first := 0; first < len(set) && v.ctx.Err() == nil; first += runWords {
		run := set[first:min(first+runWords, len(set))]
		if !g.assign(run, first) {
			return selection.Groups{}, selection.ErrUnsupported
		}
		for _, t := range tallies {
			t.add(g, run, first)
		}
	}
	return g.result(tallies), context.Cause(v.ctx)
}

func (v *view) newGrouping(by []*tags.Tag) (g *grouping, ok bool) {
	g = &grouping{dimensions: make([]dimension, len(by))}
	keyBits := 0
	for i, tag := range by {
		d := &g.dimensions[i]
		if l, isList := v.columns[part{tag: tag}].(*list); isList {
			d.items.list, d.seen, d.bits = l, make([]bool, l.words+1), bits.Len64(l.words)
		} else {
			d.codes, d.live = v.coded(tag), v.live(tag)
			d.bits = d.codes.Planes()
		}
		d.shift = keyBits
		keyBits += d.bits
	}
	if keyBits <= mostTableBits {
		g.table = make([]int32, 1<<keyBits)
	} else {
		g.byKey = map[uint64]int32{}
	}
	return g, keyBits <= 64
}

// assign finds the members of a run, and reports whether they are within the limits.
func (g *grouping) assign(run bitset.Set, first int) bool {
	rows := run.Count()
	g.members = slices.Grow(g.members[:0], rows)[:rows]
	for row := range g.members {
		g.members[row] = member{row: int32(row)}
	}
	for _, d := range g.dimensions {
		if d.codes != nil {
			g.labels = d.codes.Gather(g.labels[:0], run, first)
			for row, label := range g.labels {
				g.members[row].key |= label << (d.shift & 63)
			}
		}
	}
	for i := range g.dimensions {
		if d := &g.dimensions[i]; d.codes == nil && !g.multiply(d, slices.Collect(run.Rows()), first*64) {
			return false
		}
	}
	for i := range g.members {
		m := &g.members[i]
		if g.table != nil && g.table[m.key] != 0 {
			m.group = g.table[m.key] - 1
		} else {
			m.group = g.find(m.key)
		}
	}
	return len(g.keys) <= mostGroups
}

// multiply makes each member one for every different item of its row's list.
func (g *grouping) multiply(d *dimension, rows []int, base int) bool {
	for i, m := range g.members {
		items := d.items.at(base + rows[m.row])
		for k, code := range items {
			if d.seen[code] {
				continue
			}
			d.seen[code] = true
			if key := m.key | code<<d.shift; k == 0 {
				g.members[i].key = key
			} else {
				g.members = append(g.members, member{key: key, row: m.row})
			}
		}
		for _, code := range items {
			d.seen[code] = false
		}
		if len(g.members) > mostMembers {
			return false
		}
	}
	return true
}

// find returns the group of a key that is not in the table.
func (g *grouping) find(key uint64) int32 {
	group, found := g.byKey[key]
	if !found {
		group, g.keys = int32(len(g.keys)), append(g.keys, key)
		if g.table != nil {
			g.table[key] = group + 1
		} else {
			g.byKey[key] = group
		}
	}
	return group
}

func (g *grouping) result(tallies []*tally) selection.Groups {
	result := selection.Groups{Total: make([]selection.Cell, len(tallies))}
	for m, t := range tallies {
		result.Total[m] = t.cell(0, len(g.keys))
	}
	if len(g.dimensions) == 0 {
		return result
	}
	result.Groups = make([]selection.Group, len(g.keys))
	values, cells := make([]selection.Stored, 0, len(g.keys)*len(g.dimensions)), make([]selection.Cell, 0, len(g.keys)*len(tallies))
	for group, key := range g.keys {
		for _, d := range g.dimensions {
			code := key >> d.shift & (1<<d.bits - 1)
			if d.codes != nil {
				code = d.codes.Code(code)
			}
			if d.live != nil {
				values = append(values, d.live.stored(code))
			} else {
				values = append(values, selection.Stored{Code: code})
			}
		}
		for _, t := range tallies {
			cells = append(cells, t.cell(group, group+1))
		}
		result.Groups[group] = selection.Group{Values: slices.Clip(values), Cells: slices.Clip(cells)}
		values, cells = values[len(values):], cells[len(cells):]
	}
	return result
}
