package columns_test

import (
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
)

func TestMorePoolsThanFitAreAnsweredWithinTheLimit(t *testing.T) {
	cache, _, gen := open(t, some)
	cache.Warm(gen)
	before := settle(t, cache)
	for i := range uint64(400) {
		size, numbers := 1+i%200, roaring.New()
		numbers.AddRange(products-size, products+50) // the last 50 have left the catalogue
		counts, err := cache.Counts(t.Context(), gen, []rule.Cond{rule.Not{Cond: rule.InSet(members.NewSet(numbers))}})
		if err != nil || counts[0] != products-size {
			t.Fatalf("outside a pool of %d: %v, %v", size, counts, err)
		}
	}
	if after := settle(t, cache); after.Bytes <= before.Bytes || after.Bytes > after.Limit || after.Evictions > 0 {
		t.Errorf("before: %+v\nafter: %+v", before, after)
	}
}
