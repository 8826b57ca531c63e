package pool

import (
	"context"
	"encoding/json"
	"errors"
	"math/bits"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/selection/keys"
	"github.com/assort-dev/assort/tags"
)

// The limits of a MembershipRequest.
const (
	MaxMembershipKeys  = 10_000
	MaxMembershipPairs = 2_000_000 // keys times pools
)

const blockPools = 64

// index turns the pools inside out, so that a product's pools are one read of
// memory for every 64 of them. Pools are in order of name.
type index struct {
	blocks []*block
	places map[string]int
	quoted [][]byte // each name as JSON, with a comma after it
}

type block struct {
	names []string
	lists []*members.List // for the holder of the turn alone
	masks []uint64        // by product number: a bit for each pool. Live rounds change it in place.
}

// newIndex shares with old, which may be nil, the blocks that have not changed.
func newIndex(st *state, old *index) *index {
	x := &index{places: make(map[string]int, len(st.names))}
	var lists []*members.List
	for place, name := range st.names {
		x.places[name], x.quoted = place, append(x.quoted, append(appendString(nil, name), ','))
		lists = append(lists, st.entries[name].served())
	}
	same := func(a, b *members.List) bool { return a == b || a.Set().Bitmap().Equals(b.Set().Bitmap()) }
	for chunk := range slices.Chunk(lists, blockPools) {
		at := len(x.blocks)
		b := &block{names: st.names[at*blockPools:][:len(chunk)], lists: chunk}
		if old != nil && at < len(old.blocks) && slices.Equal(old.blocks[at].names, b.names) && slices.EqualFunc(old.blocks[at].lists, chunk, same) {
			b.masks = old.blocks[at].masks
		} else {
			b.fill()
		}
		x.blocks = append(x.blocks, b)
	}
	return x
}

func (b *block) fill() {
	size := 0
	for _, list := range b.lists {
		size = max(size, sizeFor(list.Set()))
	}
	b.masks = make([]uint64, size)
	batch := make([]uint32, 4096)
	for bit, list := range b.lists {
		rest := list.Set().Bitmap().ManyIterator()
		for n := rest.NextMany(batch); n > 0; n = rest.NextMany(batch) {
			for _, number := range batch[:n] {
				b.masks[number] |= 1 << bit
			}
		}
	}
}

func sizeFor(set *members.Set) int {
	if set.Len() == 0 {
		return 0
	}
	return int(set.Bitmap().Maximum()) + 1
}

// patchIndex applies a live round to the index of the state before it. A copy
// would cost 8 MB for each block and million products, several times a second.
func (r *round) patchIndex(x *index) {
	r.patching.Lock()
	defer r.patching.Unlock()
	for _, s := range r.steps {
		b, bit := x.blocks[x.places[s.name]/blockPools], x.places[s.name]%blockPools
		b.lists[bit] = s.now.served()
		b.masks = append(b.masks, make([]uint64, max(0, sizeFor(s.joiners)-len(b.masks)))...)
		for number := range s.joiners.Bitmap().Iterate {
			b.masks[number] |= 1 << bit
		}
		for number := range s.leavers.Bitmap().Iterate {
			b.masks[number] &^= 1 << bit
		}
	}
}

func (st *state) indexed() *index {
	if st.index.Load() == nil {
		st.indexing.Do(func() { st.index.Store(newIndex(st, nil)) })
	}
	return st.index.Load()
}

// AppendMembership appends to out the JSON of a Membership. Encoding it from a
// map would take several times as long as finding it.
func (s *Service) AppendMembership(ctx context.Context, out []byte, request MembershipRequest) ([]byte, error) {
	if len(request.Keys) > MaxMembershipKeys {
		return nil, fault.Invalid("there are %s keys, and %s is the most in one request", count(len(request.Keys)), count(MaxMembershipKeys))
	}
	if _, err := s.deps.Store.Current(ctx); err != nil {
		return nil, err
	}
	st, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	x := st.indexed()
	wanted, err := s.wantedPools(ctx, st, request)
	if err != nil {
		return nil, err
	}
	table, err := s.deps.Reader.Keys(ctx, st.gen)
	if err != nil {
		return nil, err
	}
	numbers := numbersOf(table, request.Keys)
	// All the reads first, so that their waits for memory overlap.
	masks := make([]uint64, len(numbers)*len(x.blocks))
	s.patching.RLock()
	for b, block := range x.blocks {
		for i, number := range numbers {
			if int(number) < len(block.masks) {
				masks[i*len(x.blocks)+b] = block.masks[number] & wanted[b]
			}
		}
	}
	s.patching.RUnlock()
	out = append(out, `{"members":{`...)
	answered := make(map[string]struct{}, len(request.Keys))
	for i, key := range request.Keys {
		if _, twice := answered[key]; twice {
			continue
		}
		answered[key], out = struct{}{}, append(appendString(out, key), ':', '[')
		for b, mask := range masks[i*len(x.blocks):][:len(x.blocks)] {
			for ; mask != 0; mask &= mask - 1 {
				out = append(out, x.quoted[b*blockPools+bits.TrailingZeros64(mask)]...)
			}
		}
		out = append(dropComma(out), ']', ',')
	}
	return append(dropComma(out), '}', '}'), nil
}

// wantedPools returns a mask for each block of the index.
func (s *Service) wantedPools(ctx context.Context, st *state, request MembershipRequest) ([]uint64, error) {
	x, actor := st.indexed(), auth.From(ctx)
	wanted, size := make([]uint64, len(x.blocks)), 0
	for _, name := range request.Pools {
		if err := actor.NeedPool(name); err != nil {
			return nil, err
		}
		place, published := x.places[name]
		if !published {
			_, err := s.published(ctx, st, name)
			if errors.Is(err, fault.ErrNotFound) {
				err = fault.Invalid("pools: %v", err)
			}
			return nil, err
		}
		wanted[place/blockPools] |= 1 << (place % blockPools)
	}
	if request.Pools == nil {
		for place, name := range st.names {
			if len(actor.Pools) == 0 || actor.SeesPool(name) {
				wanted[place/blockPools] |= 1 << (place % blockPools)
			}
		}
	}
	st.dropClosed(wanted, s.deps.Now())
	for _, mask := range wanted {
		size += bits.OnesCount64(mask)
	}
	if size*len(request.Keys) > MaxMembershipPairs {
		return nil, fault.Invalid("%s keys in %s pools is more than %s pairs; ask for fewer of either", count(len(request.Keys)), count(size), count(MaxMembershipPairs))
	}
	return wanted, nil
}

// dropClosed leaves out the pools that have ended ahead of their round.
func (st *state) dropClosed(wanted []uint64, now time.Time) {
	if !st.overdue(now) {
		return
	}
	for place, name := range st.names {
		if closed(&st.entries[name].record.Definition, now) {
			wanted[place/blockPools] &^= 1 << (place % blockPools)
		}
	}
}

// numbersOf cleans only the keys that are not found as they are.
func numbersOf(table *keys.Table, asked []string) []uint32 {
	numbers := table.Numbers(asked)
	for i, number := range numbers {
		if number == 0 {
			numbers[i] = table.Number(tags.Clean(asked[i]))
		}
	}
	return numbers
}

func dropComma(out []byte) []byte {
	if last := len(out) - 1; out[last] == ',' {
		return out[:last]
	}
	return out
}

func appendString(out []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(text) // text always encodes
			return append(out, quoted...)
		}
	}
	return append(append(append(out, '"'), text...), '"')
}
