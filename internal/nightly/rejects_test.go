package nightly

import (
	"testing"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/widetable"
)

func TestRejectsOfHeldAndFailedBuildsCanBeRead(t *testing.T) {
	s := newShop(t)
	s.write("stock/0.csv", stock(20)+",7\n")
	held := s.open().build(Request{}, meta.Held)
	s.write("products.csv", products(0)+",Tea,1\n")
	failed := s.build(Request{}, meta.Failed)

	lines := func(id int64, source string) (found []uint64, err error) {
		err = s.Rejects(t.Context(), id, source, func(r widetable.Reject) error {
			found = append(found, r.Line)
			return nil
		})
		return found, err
	}
	same(t, "all of the held build's", must(lines(held.ID, "")), []uint64{22})
	same(t, "its products", must(lines(held.ID, "products")), nil)
	same(t, "the failed build's products", must(lines(failed.ID, "products")), []uint64{2})
	_, err := lines(held.ID, "stok")
	wantFault(t, err, fault.ErrNotFound, `did you mean "stock"`)
	_, err = lines(9, "")
	wantFault(t, err, fault.ErrNotFound, "no build 9")
}
