package meta

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta/metatest"
)

func addTeam(t *testing.T, s *Store, name string) error {
	return s.Write(t.Context(), func(tx *gorm.DB) error { return tx.Exec("INSERT INTO teams VALUES (?)", name).Error })
}

func TestACommitThatGetsNoAnswerIsLookedUp(t *testing.T) {
	url := metatest.Postgres(t, t.TempDir())
	s := open(t, url)
	for _, committed := range []bool{false, true} {
		err := s.Write(t.Context(), func(tx *gorm.DB) error {
			check(t, tx.Exec("INSERT INTO teams VALUES ('toys')").Error)
			if committed {
				check(t, tx.Exec("COMMIT AND CHAIN").Error)
			}
			metatest.Disconnect(t, url)
			return nil
		})
		if (err == nil) != committed {
			t.Errorf("committed is %v, and the result %v", committed, err)
		}
	}
}

func TestTextSortsByItsBytes(t *testing.T) {
	s, want := open(t, newPath(t)), []string{"B", "_", "a", "é"}
	for _, name := range want {
		check(t, addTeam(t, s, name))
	}
	var got []string
	check(t, s.DB(t.Context()).Table("teams").Order("name").Pluck("name", &got).Error)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAReadSeesOneMomentAndHoldsUpNoWriter(t *testing.T) {
	s := open(t, newPath(t))
	check(t, s.Read(t.Context(), func(tx *gorm.DB) error {
		var before, after int64
		err := errors.Join(tx.Table("teams").Count(&before).Error, addTeam(t, s, "toys"), tx.Table("teams").Count(&after).Error)
		if after != before {
			t.Errorf("it saw %d teams, and then %d", before, after)
		}
		return err
	}))
}

func TestTextThatPostgreSQLCannotHoldIsTheCallersFault(t *testing.T) {
	wantFault(t, addTeam(t, open(t, metatest.Postgres(t, t.TempDir())), "a\x00"), fault.ErrInvalid, "NUL")
}

func TestNoErrorHoldsThePassword(t *testing.T) {
	_, server, _ := strings.Cut(metatest.Postgres(t, t.TempDir()), "@")
	for _, password := range []string{"hunter2", "x@hunter2", "12/hunter2", "hunter2%zz", "12?hunter2", "12#hunter2"} {
		if _, err := Open(t.Context(), "postgres://assort:"+password+"@"+server); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", password, err)
		}
	}
}
