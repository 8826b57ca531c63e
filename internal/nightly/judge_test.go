package nightly

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

func checks(holds []meta.Hold) (names []string) {
	for _, hold := range holds {
		names = append(names, hold.Check)
	}
	return names
}

func TestSuspiciousBuildIsHeldUnlessForced(t *testing.T) {
	for name, c := range map[string]struct {
		spoil  func(*shop)
		reason string
	}{
		"source is empty": {func(s *shop) { s.write("stock/0.csv", stock(0)) }, `source "stock" has no rows`},
		"marker is missing": {
			func(s *shop) { check(s.t, os.Remove(filepath.Join(s.deps.Base, "stock/_SUCCESS"))) },
			`source "stock" has no ready marker`,
		},
		"file is stale": {func(s *shop) {
			old := time.Date(2020, 5, 6, 7, 8, 9, 0, time.UTC)
			check(s.t, os.Chtimes(filepath.Join(s.deps.Base, "stock/0.csv"), old, old))
		}, `source "stock" is past its max_age: its newest file dates from 2020-05-06T07:08:09Z`},
		"many rows are rejected": {
			func(s *shop) { s.write("stock/0.csv", stock(20)+"p1,5\n") },
			`source "stock" had 1 of its 21 rows rejected (4.76%; the limit is 1%)`,
		},
		"products fall sharply": {
			func(s *shop) { s.write("products.csv", products(15)) },
			"products fell from 20 to 15 (by 25%; the limit is 20%)",
		},
		"tag goes missing": {
			func(s *shop) { s.write("stock/0.csv", stock(10)) },
			`tag "units" is missing for 50% of products, up from 0%`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.deps.Sources.Sources[0].Ready, s.deps.Sources.Sources[0].MaxAge = "_SUCCESS", widetable.Span(48*time.Hour)
			s.write("stock/_SUCCESS", "")
			s.open().build(Request{}, meta.Published)
			c.spoil(s)

			held := s.build(Request{}, meta.Held)
			if !strings.HasPrefix(held.Error, c.reason) {
				t.Errorf("held for %q, want %q", held.Error, c.reason)
			}
			s.wantServing(1, 20)

			forced := s.build(Request{Force: true}, meta.Published)
			if forced.Error != "" || forced.Holds != nil || !strings.Contains(strings.Join(forced.Warnings, "\n"), c.reason) {
				t.Errorf("forced build is %+v", forced)
			}
			s.wantServing(3, held.Products)
		})
	}
}

func TestDriftUnchangedSourcesAndPeaksAreOnlyReported(t *testing.T) {
	s := newShop(t)
	s.write("products.csv", "id,aisle,size,sales,colour\np0,Tea,1,10,red\np1,Tea,2,40,blue\n")
	s.open().build(Request{}, meta.Published)
	s.write("products.csv", "id,aisle,size,sales,origin\np0,Tea,1.5,10,Kenya\np1,Tea,2,4000,Assam\n")
	build := s.build(Request{}, meta.Published)

	same(t, "drift", build.Drift, meta.Drift{
		Added: []string{"origin"}, Removed: []string{"colour"},
		Retyped: []meta.Retyped{{Tag: "size", From: tags.Int, To: tags.Decimal}},
	})
	same(t, "unchanged", build.Unchanged, []string{"stock"})
	same(t, "warnings", build.Warnings, []string{`tag "sales" reaches 4,000, over 10 times its recent peak of 40`})
}

func TestThresholds(t *testing.T) {
	catalogue := func(products, missing uint64) *generation.Generation {
		return &generation.Generation{Products: products, Catalogue: tags.NewCatalogue(&tags.Tag{Name: "a", Stats: tags.Stats{Missing: missing}})}
	}
	rejects := func(rejected uint64) []generation.SourceReport {
		return []generation.SourceReport{{Rows: 1000, Rejected: rejected}}
	}
	for name, c := range map[string]struct {
		trial  trial
		builds Builds
		want   []string
	}{
		"fall at the limit passes":             {trial: trial{base: catalogue(1000, 0), gen: catalogue(800, 0)}},
		"fall past the limit holds":            {trial: trial{base: catalogue(1000, 0), gen: catalogue(799, 0)}, want: []string{"fall"}},
		"limit on falls can be lifted":         {trial: trial{base: catalogue(1000, 0), gen: catalogue(1, 0)}, builds: Builds{MaxFallPercent: new(100.0)}},
		"tiny catalogue may lose two":          {trial: trial{base: catalogue(3, 0), gen: catalogue(1, 0)}},
		"tiny catalogue may not lose three":    {trial: trial{base: catalogue(5, 0), gen: catalogue(2, 0)}, want: []string{"fall"}},
		"growth passes":                        {trial: trial{base: catalogue(10, 5), gen: catalogue(1000, 500)}},
		"jump at the limit passes":             {trial: trial{base: catalogue(3000, 400), gen: catalogue(3000, 1000)}},
		"jump past the limit holds":            {trial: trial{base: catalogue(3000, 400), gen: catalogue(3000, 1001)}, want: []string{"missing"}},
		"tiny catalogue may lack two values":   {trial: trial{base: catalogue(3, 0), gen: catalogue(3, 2)}},
		"rejects at the limit pass":            {trial: trial{gen: catalogue(9, 0), sources: rejects(10)}},
		"rejects hold even a first build":      {trial: trial{gen: catalogue(9, 0), sources: rejects(11)}, want: []string{"rejects"}},
		"limit of zero allows no reject":       {trial{gen: catalogue(9, 0), sources: rejects(1)}, Builds{MaxRejectedPercent: new(0.0)}, []string{"rejects"}},
		"lookup is judged as its source is":    {trial: trial{gen: catalogue(9, 0), sources: []generation.SourceReport{{Rows: 9, Lookups: append(rejects(11), generation.SourceReport{})}}}, want: []string{"rejects", "empty"}},
		"mostly missing tag may stay that way": {trial: trial{base: catalogue(1000, 990), gen: catalogue(1000, 1000)}},
	} {
		t.Run(name, func(t *testing.T) {
			var report meta.Report
			c.trial.limits = c.builds.limits()
			c.trial.judge(&report)
			same(t, "holds", checks(report.Holds), c.want)
		})
	}
}

func TestSummaryOfManyHoldsStaysShort(t *testing.T) {
	holds := make([]meta.Hold, 400)
	for i := range holds {
		holds[i].Reason = "x"
	}
	same(t, "summary", summary(holds), "x; x; x; x; x; and 395 more")
}
