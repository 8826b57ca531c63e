package views_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/meta/metatest"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/olap/views"
)

func TestAViewIsItsOwnersUntilItIsShared(t *testing.T) {
	db, err := meta.Open(t.Context(), metatest.Location(t, t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	store := views.Store{Meta: db}
	owner := auth.With(t.Context(), auth.Actor{Name: "owner", Person: "1", Role: auth.Viewer})
	other := auth.With(t.Context(), auth.Actor{Name: "other", Person: "2", Role: auth.Approver})
	admin := auth.With(t.Context(), auth.Actor{Name: "admin", Person: "3", Role: auth.Admin})
	expect := func(fact string, want error) func(*views.View, error) *views.View {
		return func(view *views.View, err error) *views.View {
			t.Helper()
			if !errors.Is(err, want) {
				t.Fatalf("%s: got %v", fact, err)
			}
			return view
		}
	}

	draft := views.Draft{Name: "Brands", Query: olap.Query{Source: "sales", Dimensions: []string{"brand"}, Top: 5}, Display: map[string]any{"chart": "bar"}}
	id := expect("a viewer saves one", nil)(store.Create(owner, draft)).ID
	expect("a name is used once a person", fault.ErrConflict)(store.Create(owner, views.Draft{Name: " brands"}))
	expect("another person may use it", nil)(store.Create(other, views.Draft{Name: "brands"}))
	expect("it needs a name", fault.ErrInvalid)(store.Create(owner, views.Draft{Name: " "}))
	expect("it has a size", fault.ErrInvalid)(store.Create(owner, views.Draft{Name: "x", Query: olap.Query{Rule: strings.Repeat("x", 70_000)}}))
	expect("others do not see it", fault.ErrNotFound)(store.Get(other, id))
	expect("nor does an admin", fault.ErrNotFound)(store.Delete(admin, id))

	draft.Shared = true
	expect("its owner shares it", nil)(store.Update(owner, id, draft))
	seen := expect("others then see it", nil)(store.Get(other, id))
	if diff := cmp.Diff(draft, seen.Draft); diff != "" || seen.Mine || seen.Editable || seen.Owner != "owner" {
		t.Errorf("%+v (-want +got):\n%s", seen, diff)
	}
	if listed, err := store.List(other); err != nil || len(listed) != 2 {
		t.Errorf("listed %d views: %v", len(listed), err)
	}
	expect("but cannot change it", fault.ErrForbidden)(store.Update(other, id, draft))
	expect("an admin can delete it", nil)(store.Delete(admin, id))
	expect("and it is gone", fault.ErrNotFound)(store.Get(owner, id))
}
