package live

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/meta/metatest"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

// shop is a Service over real builds.
type shop struct {
	*Service
	t   testing.TB
	db  *clickhouse.DB
	dir string
	gen *generation.Generation
}

func newShop(t testing.TB, config Config) *shop {
	t.Helper()
	store, err := meta.Open(t.Context(), metatest.Location(t, t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	db := buildtest.Open(t)
	return &shop{Service: New(Deps{Config: config, Store: store, DB: db, Log: slog.New(slog.DiscardHandler)}), t: t, db: db, dir: t.TempDir()}
}

// another returns a second server on the same store.
func (s *shop) another() *shop {
	other := *s
	other.Service = New(s.deps)
	return &other
}

func (s *shop) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// build writes files, given as names and contents by turns, and publishes a day.
func (s *shop) build(day, config string, files ...string) {
	s.t.Helper()
	job := buildtest.Shop{Dir: s.dir, Files: map[string]string{}, Previous: s.gen}
	for i := 0; i < len(files); i += 2 {
		job.Files[files[i]] = files[i+1]
	}
	var err error
	job.Config.Products = widetable.Products{Input: widetable.Input{Path: "products.csv", Key: "sku"}}
	s.must(yaml.Unmarshal([]byte(config), &job.Config))
	job.Day, err = tags.ParseDate(day)
	s.must(err)
	job.Zone, err = time.LoadLocation("America/New_York")
	s.must(err)
	job.LivePosition, err = s.deps.Store.LivePosition(s.t.Context())
	s.must(err)
	lease, err := s.deps.Store.Begin(s.t.Context(), job.Day, meta.Report{}, time.Hour)
	s.must(err)
	job.Build = lease.Build
	s.gen = buildtest.Build(s.t, s.db, job)
	s.must(lease.Publish(s.t.Context(), meta.Outcome{Generation: s.gen}, time.Hour))
}

// send applies updates, and checks how many were applied and stale.
func (s *shop) send(applied, stale int, updates ...string) {
	s.t.Helper()
	result, err := s.ApplyJSON(s.t.Context(), []byte(`{"updates": [`+strings.Join(updates, ",")+`]}`))
	s.must(err)
	if diff := cmp.Diff(Result{applied, stale, []Rejection{}}, result); diff != "" {
		s.t.Errorf("sending %s (-want +got):\n%s", updates, diff)
	}
}

func update(key, time, values string) string {
	if time == "" {
		return fmt.Sprintf(`{"key": %q, "tags": {%s}}`, key, values)
	}
	return fmt.Sprintf(`{"key": %q, "time": %q, "tags": {%s}}`, key, time, values)
}

// rows reads a generation under its overlay, as buildtest.Rows does.
func (s *shop) rows(gen *generation.Generation) map[string]map[string]string {
	s.t.Helper()
	over, err := s.Over(s.t.Context(), gen)
	s.must(err)
	var (
		key    string
		number uint32
	)
	rows, byNumber := buildtest.Rows(s.t, s.db, gen), map[uint32]map[string]string{}
	s.must(s.db.Each(s.t.Context(), "SELECT key, number FROM "+gen.Table(), func() error { byNumber[number] = rows[key]; return nil }, &key, &number))
	for _, tag := range gen.Catalogue.Tags {
		changes := over.Live.Of(tag)
		for i, number := range changes.Numbers {
			if i > 0 && changes.Positions[i] < changes.Positions[i-1] || changes.Positions[i] > over.Live.Position {
				s.t.Fatalf("the positions of %s are out of order: %v", tag.Name, changes.Positions)
			}
			var v tags.Value
			switch {
			case changes.Codes != nil:
				v = tag.Decode(changes.Codes[i])
			case changes.Texts != nil:
				v = tag.DecodeText(changes.Texts[i])
			case changes.Lists[i] != nil:
				v = changes.Lists[i]
			}
			if byNumber[number][tag.Name] = fmt.Sprint(tags.JSON(v, gen.Zone.Location)); v == nil {
				delete(byNumber[number], tag.Name)
			}
		}
	}
	return rows
}

// want checks a tag by key, on this server and on one that has only the log to go by.
func (s *shop) want(tag string, want map[string]string) {
	s.t.Helper()
	for name, server := range map[string]*shop{"this server": s, "a new server": s.another()} {
		got := map[string]string{}
		for key, row := range server.rows(s.gen) {
			if value, present := row[tag]; present {
				got[key] = value
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			s.t.Errorf("%s on %s (-want +got):\n%s", tag, name, diff)
		}
	}
}

type values = map[string]string
