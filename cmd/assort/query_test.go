package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/olap"
)

func TestMeasuresAreReadInEverySpelling(t *testing.T) {
	got, err := parseMeasures([]string{
		"count, count(*),sum:unit price", "total=SUM(revenue)", "percentile:price:0.9,p50 = percentile(price, 0.5)", "max:size (cm)",
		"count,buyers=count_distinct:visitor where event in ('buy', 'rent')", "rate = buyers / count,sum:km/h",
	})
	want := []olap.Measure{
		{Fn: "count"}, {Fn: "count"}, {Fn: "sum", Of: "unit price"}, {Name: "total", Fn: "sum", Of: "revenue"},
		{Fn: "percentile", Of: "price", P: new(0.9)}, {Name: "p50", Fn: "percentile", Of: "price", P: new(0.5)},
		{Fn: "max", Of: "size (cm)"},
		{Fn: "count"}, {Name: "buyers", Fn: "count_distinct", Of: "visitor", Where: "event in ('buy', 'rent')"},
		{Name: "rate", Fn: "ratio", Of: "buyers", Per: "count"}, {Fn: "sum", Of: "km/h"},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	for _, text := range []string{"sum(price", "percentile:price", "percentile:price:most", "sum price"} {
		if measures, err := parseMeasures([]string{text}); err == nil {
			t.Errorf("%q was read as %+v", text, measures)
		}
	}
}
