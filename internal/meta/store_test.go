package meta

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta/metatest"
	"github.com/assort-dev/assort/tags"
)

const day = tags.Date(20000)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFault(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want %q with %q", err, kind, words)
	}
}

func newPath(t *testing.T) string { return metatest.Location(t, t.TempDir()) }

func sqlitePath(t *testing.T) string { return filepath.Join(t.TempDir(), "meta.db") }

func open(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path)
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func begin(t *testing.T, s *Store) *Lease {
	t.Helper()
	lease, err := s.Begin(t.Context(), day, Report{}, time.Hour)
	check(t, err)
	return lease
}

func outcome(l *Lease) Outcome {
	return Outcome{Generation: &generation.Generation{
		Names: generation.Names{Instance: l.store.Instance(), Build: l.Build}, Day: day,
		Zone:      generation.Zone{Location: must(time.LoadLocation("Asia/Shanghai"))},
		Catalogue: tags.NewCatalogue(&tags.Tag{Name: "Price", Type: tags.Decimal}),
	}}
}

func publishNext(t *testing.T, s *Store, cursorLifetime time.Duration) {
	t.Helper()
	lease := begin(t, s)
	check(t, lease.Publish(t.Context(), outcome(lease), cursorLifetime))
}

func holdNext(t *testing.T, s *Store, lifetime time.Duration) {
	t.Helper()
	lease := begin(t, s)
	held := outcome(lease)
	held.Report = Report{Error: "too few", Holds: []Hold{{Check: "fall", Reason: "too few"}}}
	check(t, lease.Hold(t.Context(), held, lifetime))
}

func wantServing(t *testing.T, s *Store, id int64) {
	t.Helper()
	gen, err := s.Current(t.Context())
	check(t, err)
	if gen.Names.Build != id {
		t.Fatalf("serving build %d, want %d", gen.Names.Build, id)
	}
}

func TestStoreReopensWithItsNameAndGeneration(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my shop? #1 100%41 数据")
	check(t, os.Mkdir(dir, 0o755))
	path := filepath.Join(dir, "meta.db")
	first := open(t, path)
	publishNext(t, first, time.Hour)
	files := must(os.ReadDir(dir))
	if len(files) != 3 {
		t.Errorf("folder holds %v, want the store, its log and its shared memory", files)
	}
	for _, file := range files {
		if mode := must(file.Info()).Mode(); mode != 0o600 {
			t.Errorf("%s has mode %v", file.Name(), mode)
		}
	}
	check(t, first.Close())

	second := open(t, path)
	if second.Instance() != first.Instance() || second.Instance() == open(t, newPath(t)).Instance() {
		t.Errorf("instance %q became %q, or is not its own", first.Instance(), second.Instance())
	}
	gen := must(second.Current(t.Context()))
	if gen.Catalogue.Lookup("price") == nil || gen.Zone.String() != "Asia/Shanghai" || gen.Day != day {
		t.Errorf("generation came back as %+v", gen)
	}
}

func TestCommitsAreDurable(t *testing.T) {
	s := open(t, sqlitePath(t))
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2"} {
		var got string
		check(t, s.pool.QueryRow("PRAGMA "+pragma).Scan(&got))
		if got != want {
			t.Errorf("%s = %s, want %s", pragma, got, want)
		}
	}
}

func TestStoreOfANewerVersionIsRefused(t *testing.T) {
	path := newPath(t)
	must(open(t, path).pool.Exec("INSERT INTO schema_versions (version_id, is_applied) VALUES (9999, true)"))
	if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "upgrade assort") {
		t.Errorf("got %v", err)
	}
}

func TestOtherFileIsRefusedAndLeftAlone(t *testing.T) {
	path, text := sqlitePath(t), strings.Repeat("id,price\n", 100)
	check(t, os.WriteFile(path, []byte(text), 0o600))
	if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
	if string(must(os.ReadFile(path))) != text {
		t.Error("the file was changed")
	}
}
