package demo

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

const someDay tags.Date = 20513

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestALaterDayOnlyAddsProducts(t *testing.T) {
	before, err := invent(someDay, someDay)
	must(t, err)
	after, err := invent(someDay, someDay+200)
	must(t, err)
	if len(before) < 10_000 || len(after) <= len(before) || !slices.Equal(before, after[:len(before)]) {
		t.Errorf("%d products became %d, or some of them changed", len(before), len(after))
	}
}

func TestSameDayGivesSameFilesAndKeepsEditedConfig(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	must(t, Write(first, someDay))
	edited := string(config) + "# mine\n"
	if err := os.WriteFile(filepath.Join(second, "assort.yaml"), []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	must(t, Write(second, someDay))
	for _, name := range []string{productsFile, reviewsFile, customersFile, "orders/2026-02-15.csv", "traffic/2026-02-15.tsv.gz", "stock/dt=2026-02-28/part-00000.csv"} {
		if !bytes.Equal(read(t, first, name), read(t, second, name)) {
			t.Errorf("%s differs", name)
		}
	}
	if string(read(t, second, "assort.yaml")) != edited {
		t.Error("the edit to assort.yaml was lost")
	}
}

func TestUsersOwnFilesAreNeverOverwritten(t *testing.T) {
	for _, name := range []string{"assort.yaml", productsFile} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
		err := Write(dir, someDay)
		if files, _ := os.ReadDir(dir); !errors.Is(err, fault.ErrInvalid) || string(read(t, dir, name)) != "mine" || len(files) != 1 {
			t.Errorf("beside %s: got %v, and %d files", name, err, len(files))
		}
	}
}
