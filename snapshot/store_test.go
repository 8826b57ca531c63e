package snapshot

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/google/go-cmp/cmp"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/widetable"
)

func TestRecordIsReadBackWhole(t *testing.T) {
	s, want := newShop(t, nil), bare("shelf", 1, 9, 2, 5)
	want.Definition = Definition{
		Rule: "in pool 'a'", Require: "x", Sort: []string{"-y"}, Limit: new(3), Include: []string{"007"}, Exclude: []string{"7"},
		Caps: []Cap{{Per: "brand", Max: 1}, {Per: "size", Max: 2, Overrides: map[string]int{"s": 0}}}, Ends: new(time.Unix(1e9, 0).UTC()),
	}
	want.Cut = Cut{Matched: roaring.BitmapOf(2, 5, 6, 7), Unfit: roaring.BitmapOf(6), Capped: []*roaring.Bitmap{nil, roaring.BitmapOf(7)}}
	want.Uses = []Use{{"a", nil, members.NewList([]uint32{2, 5})}, {"a", new(march(1)), members.NewList(nil)}}
	want.Require, want.Held, want.Closed = "not recalled", "it would shrink", true
	s.take(want)
	if diff := cmp.Diff(want, must(s.ByID(s.ctx, want.ID)),
		cmp.AllowUnexported(Record{}),
		cmp.Comparer(func(a, b *members.List) bool { return a == b || a != nil && b != nil && a.Hash() == b.Hash() }),
		cmp.Comparer(func(a, b *roaring.Bitmap) bool { return a == b || a != nil && b != nil && a.Equals(b) }),
	); diff != "" {
		t.Error(diff)
	}
}

func TestDayBuiltAgainGainsARevisionAndLosesNone(t *testing.T) {
	s := newShop(t, nil)
	for _, r := range []*Record{bare("shelf", 2, 1), bare("shelf", 3, 2), bare("shelf", 2, 3), bare("other", 2, 4), bare("shelf", 7, 5)} {
		s.take(r)
	}
	same(t, "latest", s.on(2).Members.Numbers(), []uint32{3})
	same(t, "first", must(s.OnDay(s.ctx, "shelf", march(2), 1)).Members.Numbers(), []uint32{1})
	var listed []string
	for _, info := range must(s.List(s.ctx, "shelf", new(march(6)), 10)) {
		listed = append(listed, fmt.Sprint(info.Day, "/", info.Revision))
	}
	same(t, "list", listed, []string{"2026-03-03/1", "2026-03-02/2", "2026-03-02/1"})
	wantFault(t, errorOf(s.OnDay(s.ctx, "shelf", march(2), 3)), fault.ErrNotFound, "the latest is 2")
	wantFault(t, errorOf(s.OnDay(s.ctx, "shelf", march(5), 0)), fault.ErrNotFound, "no snapshot of 2026-03-05; it has 2026-03-02 to 2026-03-03, 2026-03-07")
	wantFault(t, errorOf(s.OnDay(s.ctx, "new", march(5), 0)), fault.ErrNotFound, "when it is published")
}

func TestSameMembersAreStoredOnce(t *testing.T) {
	s := newShop(t, nil)
	s.take(bare("a", 1, 3, 1, 2))
	first := s.count("snapshot_blobs")
	s.take(bare("a", 2, 3, 1, 2), bare("b", 2, 3, 1, 2))
	same(t, "blobs after the same list", s.count("snapshot_blobs"), first)
	s.take(bare("a", 3, 1, 2, 3))
	same(t, "blobs after another order", s.count("snapshot_blobs"), first+1)
}

func TestSnapshotGoesWithItsTransaction(t *testing.T) {
	s, undone := newShop(t, nil), errors.New("undone")
	err := s.deps.Meta.Write(s.ctx, func(tx *gorm.DB) error { return errors.Join(Take(tx, bare("a", 1, 1)), undone) })
	same(t, "error", err.Error(), undone.Error())
	same(t, "rows", s.count("snapshots")+s.count("snapshot_blobs"), 0)
}

func TestDamagedBlobIsNeverServed(t *testing.T) {
	s := newShop(t, nil)
	r := s.take(bare("shelf", 1, 1, 2))
	s.write(func(tx *gorm.DB) error {
		return tx.Model(&blobRow{Hash: hashOf(r.Members.Encode())}).Update("data", members.NewList([]uint32{1, 3}).Encode()).Error
	})
	if _, err := s.ByID(s.ctx, r.ID); err == nil || !strings.Contains(err.Error(), "does not match its hash") {
		t.Errorf("got %v, want the damage found", err)
	}
}

func TestSnapshotsExpireByWhenTheyWereTaken(t *testing.T) {
	s := newShop(t, nil)
	old := s.take(bare("shelf", 1, 1), bare("ended", 1, 2), bare("deleted", 1, 3))
	current := s.take(bare("shelf", 2, 4))
	s.write(func(tx *gorm.DB) error { return errors.Join(Retire(tx, "ended"), Delete(tx, "deleted")) })

	check(t, s.Expire(s.ctx, time.Now().Add(-Config{}.Lifetime())))
	same(t, "snapshots of days long past, taken today", s.count("snapshots"), 3)

	check(t, s.Expire(s.ctx, time.Now().Add(time.Hour)))
	s.restart()
	same(t, "snapshots", s.count("snapshots"), 1)
	same(t, "blobs: a list and a definition", s.count("snapshot_blobs"), 2)
	same(t, "the current members", must(s.ByID(s.ctx, current.ID)).Members.Numbers(), []uint32{4})
	wantFault(t, errorOf(s.ByID(s.ctx, old.ID)), fault.ErrGone, "no longer kept")
}

func TestKeepMustBeMoreThanNothing(t *testing.T) {
	check(t, Config{}.Validate())
	if err := (Config{Keep: new(widetable.Span(0))}).Validate(); err == nil || !strings.Contains(err.Error(), "snapshots.keep") {
		t.Errorf("got %v, want the setting named", err)
	}
}

// BenchmarkTake takes 200 new pools of 20,000 members, each cut from a quarter of a million products.
func BenchmarkTake(b *testing.B) {
	s := newShop(b, nil)
	for b.Loop() {
		b.StopTimer()
		var records []*Record
		for i := range 200 {
			matched := roaring.New()
			for number := uint32(1); number < 1e6; number += 1 + rand.Uint32N(7) {
				matched.Add(number)
			}
			numbers := matched.ToArray()
			rand.Shuffle(len(numbers), func(i, j int) { numbers[i], numbers[j] = numbers[j], numbers[i] })
			r := bare(fmt.Sprint(i), 1, numbers[:20_000]...)
			r.Cut.Matched, records = matched, append(records, r)
		}
		b.StartTimer()
		s.take(records...)
	}
}
