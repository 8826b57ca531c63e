package keys

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/widetable"
)

func TestKeysKeepTheirNumbersThroughBuildsAndAfterTheyLeave(t *testing.T) {
	db := buildtest.Open(t)
	directory := NewDirectory(db)
	build := func(previous *generation.Generation, keys ...string) (*generation.Generation, *Table) {
		gen := buildtest.Build(t, db, buildtest.Shop{
			Config: widetable.Config{Products: widetable.Products{Input: widetable.Input{Path: "products.csv", Key: "sku"}}},
			Files:  map[string]string{"products.csv": "sku,price\n" + strings.Join(keys, ",1\n") + ",1\n"}, Previous: previous,
		})
		table, err := directory.For(t.Context(), gen.Names)
		if err != nil {
			t.Fatal(err)
		}
		return gen, table
	}
	gen, first := build(nil, "7", "奶", "007")
	_, second := build(gen, "a", "7")
	asked := []string{"7", "奶", "007", "a", "A", ""}
	if got := first.Numbers(asked); !slices.Equal(got, []uint32{1, 2, 3, 0, 0, 0}) {
		t.Errorf("at first the numbers are %v", got)
	}
	if got := second.Numbers(asked); !slices.Equal(got, []uint32{1, 2, 3, 4, 0, 0}) {
		t.Errorf("then the numbers are %v", got)
	}
	if got := second.Keys([]uint32{4, 3, 0, 5}); !slices.Equal(got, []string{"a", "007", "", ""}) {
		t.Errorf("the keys are %q", got)
	}
	if got := []uint32{second.Rank(3), second.Rank(1), second.Rank(4), second.Rank(2)}; !slices.Equal(got, []uint32{1, 2, 3, 4}) {
		t.Errorf("the ranks are %v", got)
	}
	if again, err := directory.For(t.Context(), gen.Names); err != nil || again != second {
		t.Errorf("an earlier build had the keys read again: %v", err)
	}
}

func keyOf(number int) string { return fmt.Sprintf("SKU-%08d", number) }

// tableOf numbers its keys 2, 4, 6...
func tableOf(size int) *Table {
	t := &Table{entries: make([]entry, 1, size+1)}
	for i := range size {
		t.text = append(t.text, keyOf(2*i+2)...)
		t.entries = append(t.entries, entry{end: uint32(len(t.text)), number: uint32(2*i + 2)})
	}
	t.index()
	return t
}

// At the largest size, some keys share both a slot and a part of their hash.
func TestEveryKeyIsFoundAndNoOther(t *testing.T) {
	for _, size := range []int{0, 1, 2, 63, 64, 200_000} {
		table, asked := tableOf(size), make([]string, 2*size+3)
		for number := range asked {
			asked[number] = keyOf(number)
		}
		for number, bulk := range table.Numbers(asked) {
			want, wantKey := uint32(0), ""
			if number%2 == 0 && 0 < number && number <= 2*size {
				want, wantKey = uint32(number), asked[number]
			}
			if single, key := table.Number(asked[number]), table.Key(uint32(number)); single != want || bulk != want || key != wantKey {
				t.Fatalf("among %d, %s is %d and %d, and its number is %q", size, asked[number], single, bulk, key)
			}
		}
	}
}

func BenchmarkNumbers(b *testing.B) {
	const size = 1_000_000
	table, asked := tableOf(size), make([]string, size)
	for i := range asked {
		asked[i] = keyOf(2 + 2*rand.IntN(size))
	}
	for _, batch := range []int{100, 100_000} {
		b.Run(fmt.Sprint(batch, " keys"), func(b *testing.B) {
			for first := 0; b.Loop(); first = (first + batch) % size {
				table.Numbers(asked[first : first+batch])
			}
		})
	}
}
