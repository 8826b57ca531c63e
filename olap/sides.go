package olap

import (
	"context"
	"fmt"
	"math"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// mostMemberDays keeps the bits that travel with a statement to 64 MiB.
const mostMemberDays = 1 << 29

// sidedRows returns the rows of each day's members and of the other products
// in their categories, and the flag that says which a row is. It sends one bit
// a day for each product that was ever a member, and for each category.
func (r *run) sidedRows(ctx context.Context, q question, lineups []lineup) (rows *relation, member *tags.Tag, err error) {
	ever, gen := roaring.New(), r.view.Gen
	for _, one := range lineups {
		ever.Or(one.members.Bitmap())
	}
	days := uint32(q.days.last-q.days.first) + 1
	if most := mostMemberDays / max(ever.GetCardinality(), 1); uint64(days) > most {
		return nil, nil, fault.Invalid("%d products were in the pool in these days; ask for %d days or fewer", ever.GetCardinality(), most)
	}
	numbers := ever.ToArray()
	// Slots and leaves count from 1, as a row that joins nothing has 0.
	slots, leaves := make(map[uint32]uint32, len(numbers)), make([]uint32, len(numbers)+1)
	for i, number := range numbers {
		slots[number] = uint32(i + 1)
	}
	leaf := &tags.Tag{Storage: tags.Storage{Column: "toUInt32(" + generation.LeafColumn + " + 1)"}}
	query := fmt.Sprintf("SELECT %s, %s FROM %s WHERE %s", generation.NumberColumn, leaf.Storage.Column, gen.Table(), tosql.Where(rule.InSet(members.NewSet(ever))))
	err = selection.DayTable{DB: r.deps.DB}.Read(ctx, gen, query, func(block []vector.Vector, row int) { leaves[slots[block[0].U32[row]]] = block[1].U32[row] })
	if err != nil {
		return nil, nil, fmt.Errorf("find the members' categories: %w", err)
	}
	in, near := roaring.New(), roaring.New()
	for _, one := range lineups {
		day := uint32(one.day - q.days.first)
		for number := range roaring.Values(one.members.Bitmap()) {
			slot := slots[number]
			if in.Add(slot*days + day); leaves[slot] != 0 {
				near.Add(leaves[slot]*days + day)
			}
		}
	}

	if rows, err = r.rawRows(ctx, &rollup.Shelf{}, q, leaf); err != nil {
		return nil, nil, err
	}
	rows.from += fmt.Sprintf(" LEFT ANY JOIN (SELECT slotted, slot FROM (SELECT %s AS slotting) ARRAY JOIN slotting AS slotted, arrayEnumerate(slotting) AS slot) AS slots ON %s = slotted",
		arraySQL(append(numbers, math.MaxUint32), "UInt32"), generation.NumberColumn)
	bit := func(set *roaring.Bitmap, line string) string {
		return bitSQL(set, fmt.Sprintf("toUInt64(%s * %d + (%s - (%d)))", line, days, generation.DayColumn, q.days.first))
	}
	member = &tags.Tag{Type: tags.Bool, Storage: tags.Storage{Form: tags.Open, Column: "is_member"}}
	rows.where += fmt.Sprintf(" AND ((%s AS is_member) OR %s)", bit(in, "slot"), bit(near, rows.stored[leaf].Storage.Column))
	return rows, member, nil
}
