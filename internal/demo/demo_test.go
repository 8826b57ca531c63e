package demo

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/buildtest"
	configuration "github.com/assort-dev/assort/internal/config"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/tags"
)

const someDay tags.Date = 20513

func write(t *testing.T, dir string, day tags.Date) {
	t.Helper()
	if err := Write(dir, day); err != nil {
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

func TestShopBuildsCleanlyAndAgainMonthsLater(t *testing.T) {
	db, dir := buildtest.Open(t), t.TempDir()
	var previous *generation.Generation
	for _, day := range []tags.Date{someDay, someDay + 200} {
		write(t, dir, day)
		loaded, err := configuration.Load(filepath.Join(dir, "assort.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		merge, err := buildtest.Prepare(t, db, buildtest.Shop{Config: loaded.Table, Dir: dir, Day: day, Previous: previous})
		if err != nil {
			t.Fatal(err)
		}
		buildtest.Load(t, db, merge)
		previous = merge.Generation
		if len(merge.Warnings) > 0 || previous.Products != productCount {
			t.Errorf("%s: %d products, with warnings %q", day, previous.Products, merge.Warnings)
		}
		for _, source := range merge.Sources {
			flawed := source.Name == "products" || source.Name == "reviews" || source.Name == "orders"
			if (source.Rejected > 0) != flawed || source.Rejected > source.Rows/1000 || source.Unmatched > 0 {
				t.Errorf("%s: %+v", day, source)
			}
		}
		for _, example := range Examples {
			compiled, err := rule.Compile(example.Rule, rule.Env{Catalogue: previous.Catalogue, Today: day, Zone: time.UTC})
			if err != nil {
				t.Fatal(err)
			}
			var count uint64
			if err := db.Row(t.Context(), "SELECT count() FROM "+previous.Table()+" WHERE "+tosql.Where(compiled.Cond), &count); err != nil {
				t.Fatal(err)
			}
			if count < 20 || count > productCount/5 {
				t.Errorf("%s: %s selects %d products", day, example.Rule, count)
			}
		}
	}
}

func TestSameDayGivesSameFilesAndKeepsEditedConfig(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	write(t, first, someDay)
	edited := string(config) + "# mine\n"
	if err := os.WriteFile(filepath.Join(second, "assort.yaml"), []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	write(t, second, someDay)
	for _, name := range []string{productsFile, reviewsFile, customersFile, ordersFile, trafficFile, "stock/dt=2026-02-15/part-00000.csv"} {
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
