package rule

import (
	"errors"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule/internal/lex"
	"github.com/assort-dev/assort/tags"
)

// Resolver returns a pool's published members or, with a day, those of that
// day's snapshot. Compile gives the place in the rule to an error that is a
// fault.ErrInvalid, ErrNotFound or ErrGone, and returns any other as it is.
type Resolver func(pool string, day *tags.Date) (*members.Set, error)

// InSet returns the simplest Cond that holds for the members of a set.
func InSet(set *members.Set) Cond {
	if set.Bitmap().IsEmpty() {
		return Const(false)
	}
	return Among{set}
}

func (c *compiler) pool(test *PoolTest) (Cond, error) {
	if c.Pools == nil {
		return nil, c.errorf(test.Pool.Extent, "unknown pool %s; pools cannot be used here", lex.Cite(test.Pool.Text))
	}
	if err := c.count(test.Extent, 1); err != nil {
		return nil, err
	}
	at, day := test.Pool.Extent, (*tags.Date)(nil)
	if test.Day != nil {
		parsed, err := tags.ParseDate(test.Day.Text)
		if err != nil {
			return nil, c.errorf(test.Day.Extent, "%s is no day; write it as in '2026-03-01'", lex.Cite(test.Day.Text))
		}
		at.End, day = test.Day.End, &parsed
	}
	switch set, err := c.Pools(test.Pool.Text, day); {
	case err == nil:
		return InSet(set), nil
	case errors.Is(err, fault.ErrInvalid), errors.Is(err, fault.ErrNotFound), errors.Is(err, fault.ErrGone):
		return nil, c.errorf(at, "%v", err)
	default:
		return nil, err
	}
}

// Pools returns the rule's `in pool` tests, in order.
func (r *Rule) Pools() []*PoolTest { return appendNodes[*PoolTest](nil, r.Root) }

// Tags returns the names of the tags that the rule tests, each once, as first written.
func (r *Rule) Tags() (names []string) {
	var keys []string
	for _, test := range appendNodes[*Test](nil, r.Root) {
		if key := tags.Key(test.Tag); !slices.Contains(keys, key) {
			keys, names = append(keys, key), append(names, test.Tag)
		}
	}
	return names
}

func appendNodes[T Node](found []T, node Node) []T {
	switch n := node.(type) {
	case *Junction:
		for _, part := range n.Nodes {
			found = appendNodes(found, part)
		}
	case *Negation:
		return appendNodes(found, n.Node)
	case *Brackets:
		return appendNodes(found, n.Node)
	case T:
		return append(found, n)
	}
	return found
}

// Members adds up the sizes of the sets that cond tests.
func Members(cond Cond) (members int) {
	if among, ok := cond.(Among); ok {
		return among.Set.Len()
	}
	for _, part := range partsOf(cond) {
		members += Members(part)
	}
	return members
}
