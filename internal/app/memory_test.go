package app

import "testing"

func TestGarbageIsBoundedAtEveryHeapSize(t *testing.T) {
	for live, want := range map[uint64]int{0: 400, 8 << 20: 400, 64 << 20: 100, 256 << 20: 25, 8 << 30: 25} {
		if got := garbagePercent(live); got != want {
			t.Errorf("a heap of %d bytes gets GOGC=%d; want %d", live, got, want)
		}
	}
}
