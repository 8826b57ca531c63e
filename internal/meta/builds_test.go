package meta

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestBuildIsGivenInFullAndListedWithoutCategories(t *testing.T) {
	s, ctx := open(t, newPath(t)), t.Context()
	publishNext(t, s, time.Hour)
	lease := begin(t, s)
	result := outcome(lease)
	result.Report.Products = 3
	result.Categories = []Category{{Category: "Tea", Source: 3, ClickHouse: 3}}
	check(t, lease.Publish(ctx, result, time.Hour))

	text := string(must(json.Marshal(must(s.Build(ctx, 2)))))
	for _, want := range []string{
		`"id":2,"state":"published","day":"2024-10-04","serving":true`, `"products":3`, `"sources":[]`,
		`"categories":[{"category":"Tea","source":3,"clickhouse":3,"search":null}]`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %s", text, want)
		}
	}
	if list := must(s.Builds(ctx, 1)); len(list) != 1 || list[0].Products != 3 || list[0].Categories != nil {
		t.Errorf("got %+v", list)
	}
}

func TestPeaksComeFromRecentBuildsThatStood(t *testing.T) {
	s, ctx := open(t, newPath(t)), t.Context()
	for _, peak := range []float64{900, 7, 5, 800} {
		lease := begin(t, s)
		result := outcome(lease)
		result.Peaks = map[string]float64{"sales": peak}
		check(t, lease.Publish(ctx, result, time.Hour))
	}
	must(s.Rollback(ctx, time.Hour))
	if diff := cmp.Diff(map[string]float64{"sales": 7}, must(s.Peaks(ctx, 2))); diff != "" {
		t.Error(diff)
	}
}
