package pool

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// BenchmarkMillion runs on a million products of few tags, with no column cache.
func BenchmarkMillion(b *testing.B) {
	const products = 1_000_000
	s, random := newShop(b), rand.New(rand.NewPCG(1, 2))
	var csv strings.Builder
	csv.WriteString("sku,sales,lot")
	for i := range products {
		fmt.Fprintf(&csv, " k%d,%d,%d", i, random.IntN(100_000), random.IntN(1000))
	}
	s.build(csv.String())

	b.Run("publishing 500,000", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			s.put("half", Definition{Rule: fmt.Sprintf("lot between %d and %d", i%2*500, i%2*500+499), Sort: []string{"-sales"}})
		}
	})
	for i := range 199 {
		s.put(fmt.Sprint("campaign ", i), Definition{Rule: fmt.Sprintf("lot between %d and %d", i*4, i*4+49), Sort: []string{"-sales"}})
	}
	b.Run("membership of 100 keys in 200 pools", func(b *testing.B) {
		requests := make([]MembershipRequest, 2000)
		for i := range requests {
			for range 100 {
				requests[i].Keys = append(requests[i].Keys, fmt.Sprint("k", random.IntN(products)))
			}
		}
		out := must(s.AppendMembership(s.ctx, nil, requests[0]))
		for i := 0; b.Loop(); i++ {
			out = must(s.AppendMembership(s.ctx, out[:0], requests[i%len(requests)]))
		}
	})
	b.Run("loading 200 pools", func(b *testing.B) {
		for b.Loop() {
			s.restart()
			check(b, s.Settle(s.ctx))
		}
	})
}
