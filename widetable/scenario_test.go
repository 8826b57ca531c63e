package widetable_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

// scenario is a build and what must come of it. Expectations that are left out are not checked.
type scenario struct {
	Name     string
	Timezone string
	Shards   bool // it is run on two shards too
	Files    map[string]string
	Written  map[string]string // Parquet and ORC files, each as the query for its rows
	Copied   map[string]string // files, each as its name in testdata
	Config   widetable.Config

	Error    string
	Types    map[string]tags.Type
	Rows     map[string]map[string]string
	Sources  map[string][4]uint64 // rows, loaded, rejected, unmatched
	Rejects  []string             // file:line: the start of the reason
	Leaves   map[string]uint64
	Warnings []string

	Then *scenario // the next day's build, with the same config unless it has one
}

func TestScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	cluster := enginetest.StartCluster(t, 2, 1)
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		var scenarios []scenario
		decoder := yaml.NewDecoder(file)
		decoder.KnownFields(true)
		if err := decoder.Decode(&scenarios); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		_ = file.Close()
		for _, s := range scenarios {
			t.Run(s.Name, func(t *testing.T) { s.run(t, openDB(t, false)) })
			if s.Written != nil || s.Copied != nil {
				t.Run(s.Name+", read in place", func(t *testing.T) { s.run(t, openDB(t, true)) })
			}
			if s.Shards {
				config := cluster.Config()
				config.SharesFiles = s.Timezone == "" // so that both ways of reading are tried
				t.Run(s.Name+", on two shards", func(t *testing.T) { s.run(t, buildtest.Connect(t, config)) })
			}
		}
	}
}

func openDB(t *testing.T, sharesFiles bool) *clickhouse.DB {
	config := enginetest.ClickHouse(t)
	config.SharesFiles = sharesFiles
	return buildtest.Connect(t, config)
}

func (s scenario) run(t *testing.T, db *clickhouse.DB) {
	zone, err := time.LoadLocation(s.Timezone)
	if err != nil {
		t.Fatal(err)
	}
	day, _ := tags.ParseDate("2026-03-10")
	shop := buildtest.Shop{Dir: t.TempDir(), Day: day, Zone: zone}
	for step := &s; step != nil; step, shop.Day = step.Then, shop.Day+1 {
		if shop.Files = step.Files; step.Config.Products.Path != "" {
			shop.Config = step.Config
		}
		for name, query := range step.Written {
			path := filepath.Join(shop.Dir, name)
			_ = os.Remove(path)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := db.Exec(t.Context(), fmt.Sprintf("INSERT INTO FUNCTION file(%s) %s", sqltext.String(path), query)); err != nil {
				t.Fatal(err)
			}
		}
		for name, sample := range step.Copied {
			content, err := os.ReadFile(filepath.Join("testdata", sample))
			if err == nil {
				err = os.WriteFile(filepath.Join(shop.Dir, name), content, 0o600)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		merge, err := buildtest.Prepare(t, db, shop)
		if step.Error != "" {
			if err == nil || !strings.Contains(err.Error(), step.Error) {
				t.Fatalf("got error %v, want one with %q", err, step.Error)
			}
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		buildtest.Load(t, db, merge)
		step.check(t, db, merge)
		shop.Previous = merge.Generation
	}
}

func (s *scenario) check(t *testing.T, db *clickhouse.DB, merge *widetable.Merge) {
	gen := merge.Generation
	same := func(what string, want, got any) {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s, %s (-want +got):\n%s", gen.Day, what, diff)
		}
	}
	for name, want := range s.Types {
		var got tags.Type
		if tag := gen.Catalogue.Lookup(name); tag != nil {
			got = tag.Type
		}
		same("type of "+name, want, got)
	}
	if s.Rows != nil {
		same("rows", s.Rows, buildtest.Rows(t, db, gen))
	}
	reports := map[string][4]uint64{}
	for _, source := range merge.Sources {
		for _, r := range append([]generation.SourceReport{source}, source.Lookups...) {
			reports[r.Name] = [4]uint64{r.Rows, r.Loaded, r.Rejected, r.Unmatched}
		}
	}
	for name, want := range s.Sources {
		same("counts of "+name, want, reports[name])
	}
	if s.Leaves != nil {
		leaves := map[string]uint64{}
		for _, leaf := range gen.Leaves {
			leaves[leaf.Name()] = leaf.Source.Products
		}
		same("categories", s.Leaves, leaves)
	}
	var rejects []string
	err := widetable.Rejects(t.Context(), db, gen.Names, "", func(r widetable.Reject) error {
		rejects = append(rejects, fmt.Sprintf("%s:%d: %s <%s>", r.File, r.Line, r.Reason, r.Row))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	holdsEach(t, "rejects", rejects, s.Rejects)
	holdsEach(t, "warnings", merge.Warnings, s.Warnings)
}

// holdsEach checks that each text has, in order, the parts of its pattern that lie between dots.
func holdsEach(t *testing.T, what string, texts, patterns []string) {
	fits := len(texts) == len(patterns)
	for i := 0; fits && i < len(texts); i++ {
		rest := texts[i]
		for part := range strings.SplitSeq(patterns[i], "...") {
			var found bool
			_, rest, found = strings.Cut(rest, part)
			fits = fits && found
		}
	}
	if !fits {
		t.Errorf("%s:\n got %q\nwant %q", what, texts, patterns)
	}
}
