package audit_test

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/meta/metatest"
)

func TestFiltersAndPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, err := meta.Open(t.Context(), metatest.Location(t, t.TempDir()))
		if err != nil {
			t.Fatal(err)
		}
		defer store.Close()
		began, undone := time.Now(), errors.New("undone")
		for _, e := range [][3]string{
			{"a_n", "pool.save", "summer"}, {"ann", "pool.publish", "summer"}, {"ann (token ci)", "build.start", "1"},
			{"anna", "pool.save", "winter"}, {"ann", "pool.delete", "undone"},
		} {
			err := store.Write(t.Context(), func(tx *gorm.DB) error {
				if err := audit.Record(tx, auth.Actor{Name: e[0]}, e[1], e[2], ""); err != nil || e[2] != "undone" {
					return err
				}
				return undone
			})
			if err != nil && !errors.Is(err, undone) {
				t.Fatal(err)
			}
			time.Sleep(time.Hour)
		}
		for name, test := range map[string]struct {
			filter audit.Filter
			want   []int64
		}{
			"a change that failed left no entry": {audit.Filter{}, []int64{4, 3, 2, 1}},
			"a person includes their tokens":     {audit.Filter{Actor: "ann"}, []int64{3, 2}},
			"a name is no pattern":               {audit.Filter{Actor: "a_n"}, []int64{1}},
			"a kind includes its actions":        {audit.Filter{Action: "pool"}, []int64{4, 2, 1}},
			"filters all apply":                  {audit.Filter{Actor: "ann", Action: "pool", Subject: "summer"}, []int64{2}},
			"from is included, and to is not":    {audit.Filter{From: began.Add(time.Hour), To: began.Add(3 * time.Hour)}, []int64{3, 2}},
		} {
			var got []int64
			test.filter.Limit = 2
			for more := true; more; more = test.filter.Cursor != "" {
				page, err := audit.List(store.DB(t.Context()), test.filter)
				if err != nil {
					t.Fatal(err)
				}
				for _, entry := range page.Entries {
					got = append(got, entry.ID)
				}
				test.filter.Cursor = page.Next
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("%s: got %v, want %v", name, got, test.want)
			}
		}
	})
}
