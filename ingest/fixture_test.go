package ingest

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/meta/metatest"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/widetable"
	"github.com/assort-dev/assort/widetable/locate"
)

// site is one stream, named s, on a real ClickHouse and a clock that stands still.
type site struct {
	*Service
	t    testing.TB
	deps Deps
	now  time.Time
	set  []live.Update
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSite(t testing.TB, settings string) *site {
	t.Helper()
	dir := t.TempDir()
	store, err := meta.Open(t.Context(), metatest.Location(t, dir))
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	s := &site{t: t, now: time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)}
	s.deps = Deps{
		Store: store, DB: buildtest.Open(t), Finder: locate.Finder{Base: dir, Scratch: t.TempDir()}, Zone: time.UTC,
		Now: func() time.Time { return s.now }, Log: slog.New(slog.DiscardHandler),
		Apply: func(_ context.Context, updates []live.Update) (live.Result, error) {
			s.set = append(s.set, updates...)
			return live.Result{}, nil
		},
	}
	s.restart(settings)
	return s
}

// restart keeps nothing but what is stored.
func (s *site) restart(settings string) {
	s.t.Helper()
	config := Config{Name: "s", Key: "key", Time: "at"}
	must(s.t, yaml.Unmarshal([]byte(settings), &config))
	must(s.t, Validate([]Config{config}, widetable.Config{}))
	var err error
	s.Service, err = New([]Config{config}, s.deps)
	must(s.t, err)
}

func (s *site) write(name, text string) {
	s.t.Helper()
	must(s.t, os.WriteFile(filepath.Join(s.deps.Finder.Base, name), []byte(text), 0o600))
}

func (s *site) send(lines ...string) Receipt {
	s.t.Helper()
	receipt, err := s.Send(s.t.Context(), "s", Delivery{Body: strings.NewReader(strings.Join(lines, "\n"))})
	must(s.t, err)
	return receipt
}

// column returns a column's stored units or text, in order of key and time, with - for missing.
func (s *site) column(name string) string {
	s.t.Helper()
	events, err := s.Events(s.t.Context(), "s")
	must(s.t, err)
	tag, err := events.Columns.Find(name)
	must(s.t, err)
	var cells []string
	sql := fmt.Sprintf("SELECT if(%s, '-', ifNull(toString(%s), '')) AS cell FROM %s ORDER BY key, time, cell", tag.MissingSQL(), tag.Storage.Column, events.From)
	must(s.t, s.deps.DB.Read(s.t.Context(), sql, func(block []vector.Vector) error {
		for row := range block[0].Rows() {
			cells = append(cells, string(block[0].Text(row)))
		}
		return nil
	}))
	return strings.Join(cells, " ")
}

func (s *site) want(column, want string) {
	s.t.Helper()
	if got := s.column(column); got != want {
		s.t.Errorf("%s is %q, want %q", sqltext.Name(column), got, want)
	}
}
