package members

import (
	"encoding/hex"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"pgregory.net/rapid"
)

func TestListsAndSetsReadBackAsTheyWereWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		most := rapid.SampledFrom([]uint32{500, 1 << 17, math.MaxUint32}).Draw(t, "most")
		numbers := rapid.SliceOfNDistinct(rapid.Uint32Max(most), 0, 100, rapid.ID).Draw(t, "numbers")
		list, sorted := NewList(numbers), slices.Sorted(slices.Values(numbers))
		read, err := DecodeList(list.Encode())
		if err != nil || !slices.Equal(read.Numbers(), numbers) || read.Hash() != list.Hash() {
			t.Fatalf("the list reads as %v, %v", read, err)
		}
		set, err := DecodeSet(list.Set().Encode())
		if err != nil || !slices.Equal(set.Bitmap().ToArray(), sorted) || set.Hash() != NewSet(roaring.BitmapOf(numbers...)).Hash() {
			t.Fatalf("the set reads as %v, %v", set, err)
		}
		if same := NewList(sorted).Hash() == list.Hash(); same != slices.IsSorted(numbers) {
			t.Fatalf("in order, the hash is the same: %t", same)
		}
		if len(numbers) > 0 && SetOf(numbers[1:]...).Hash() == set.Hash() {
			t.Fatal("a set has the hash of one with a member less")
		}
	})
}

func TestWhatEarlierVersionsStoredStillReads(t *testing.T) {
	unhex := func(text string) []byte {
		stored, _ := hex.DecodeString(text)
		return stored
	}
	list, err := DecodeList(unhex("4128b52ffd0400810000e0d90202222200000202000000000000cbaea717"))
	if err != nil || !slices.Equal(list.Numbers(), []uint32{70000, 3, 4, 5}) || list.Hash() != "d0a34495e34577bd759536b40edb5cd6" {
		t.Errorf("the list reads as %v, %v", list, err)
	}
	set, err := DecodeSet(unhex("4228b52ffd0400e500000202060dc00701f08ba5611fdb297dff7be20cc13af938dddfc5040098aeb6dc"))
	if err != nil || !slices.Equal(set.Bitmap().ToArray(), []uint32{3, 4, 5, 70000}) || set.Hash() != "103b4a3f793866ccb889797cd871f1f7" {
		t.Errorf("the set reads as %v, %v", set, err)
	}
}

func TestADamagedEncodingNeverReadsAsOtherMembers(t *testing.T) {
	list := shuffled(300, 1000)
	whole := list.Encode()
	for i := range whole {
		altered := slices.Clone(whole)
		altered[i] ^= 1
		for _, damaged := range [][]byte{whole[:i], altered} {
			if read, err := DecodeList(damaged); err == nil && read.Hash() != list.Hash() {
				t.Errorf("damage at byte %d gave %d other members", i, read.Len())
			}
		}
	}
	if _, err := DecodeSet(whole); err == nil {
		t.Error("a list read as a set")
	}
}

func shuffled(members, products int) *List {
	numbers := make([]uint32, members)
	for i, number := range rand.New(rand.NewPCG(1, 2)).Perm(products)[:members] {
		numbers[i] = uint32(number)
	}
	return NewList(numbers)
}

func BenchmarkFreeze(b *testing.B) {
	numbers := shuffled(500_000, 1_000_000).Numbers()
	for b.Loop() {
		list := NewList(numbers)
		_, _ = list.Hash(), list.Set().Hash()
		b.ReportMetric(float64(len(list.Encode()))/float64(list.Len()), "B/member")
	}
}
