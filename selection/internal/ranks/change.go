package ranks

import "slices"

// Changes gives products new values, or new groups. Of several for one product
// the last holds.
type Changes struct {
	Numbers []uint32
	Codes   []uint64
}

// With returns the column as it is after some changes. It costs one copy of the
// column and a search for each change, and sorts only the keys that are new.
func (c *Column) With(groups, values Changes) *Column {
	next := &Column{classes: slices.Clone(c.classes), keys: slices.Clip(c.keys), sizes: slices.Clone(c.sizes)}
	found := map[Key]uint32{}
	classOf := func(key Key) uint32 {
		class, ok := found[key]
		if ok {
			return class
		}
		if at, ok := c.search(c.order, key); ok {
			class = c.order[at]
		} else {
			class, next.keys, next.sizes = uint32(len(next.keys)), append(next.keys, key), append(next.sizes, 0)
		}
		found[key] = class
		return class
	}
	apply := func(changes Changes, change func(Key, uint64) Key) {
		for i, number := range changes.Numbers {
			if old := next.Class(number); old != 0 {
				class := classOf(change(next.keys[old], changes.Codes[i]))
				next.classes[number] = class
				next.sizes[old]--
				next.sizes[class]++
			}
		}
	}
	apply(groups, func(key Key, group uint64) Key { return Key{group, key.Value} })
	apply(values, func(key Key, value uint64) Key { return Key{key.Group, value} })
	next.order = next.merge(c.order, len(c.keys))
	next.dropEmpty()
	next.stand()
	return next
}

func (c *Column) search(order []uint32, key Key) (int, bool) {
	return slices.BinarySearchFunc(order, key, func(class uint32, key Key) int { return c.keys[class].compare(key) })
}

// merge returns an order with the classes from first on put into their places.
func (c *Column) merge(order []uint32, first int) []uint32 {
	if first == len(c.keys) {
		return order
	}
	fresh := make([]uint32, len(c.keys)-first)
	for i := range fresh {
		fresh[i] = uint32(first + i)
	}
	slices.SortFunc(fresh, func(a, b uint32) int { return c.keys[a].compare(c.keys[b]) })
	merged := make([]uint32, 0, len(order)+len(fresh))
	for _, class := range fresh {
		at, _ := c.search(order, c.keys[class])
		merged, order = append(append(merged, order[:at]...), class), order[at:]
	}
	return append(merged, order...)
}

// dropEmpty numbers the classes afresh once most have no members, so that a
// column does not grow with the number of changes it has seen.
func (c *Column) dropEmpty() {
	used := 0
	for _, size := range c.sizes {
		used += int(min(size, 1))
	}
	if 2*used >= len(c.order) {
		return
	}
	renumbered := make([]uint32, len(c.keys))
	keys, sizes, order := make([]Key, 1, used+1), make([]uint32, 1, used+1), make([]uint32, 0, used)
	for _, class := range c.order {
		if c.sizes[class] > 0 {
			renumbered[class] = uint32(len(keys))
			order, keys, sizes = append(order, renumbered[class]), append(keys, c.keys[class]), append(sizes, c.sizes[class])
		}
	}
	for number, class := range c.classes {
		c.classes[number] = renumbered[class]
	}
	c.keys, c.sizes, c.order = keys, sizes, order
}
