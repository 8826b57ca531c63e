package workload_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/bench/baseline"
	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
	"github.com/assort-dev/assort/internal/buildtest"
)

func TestRulesAreNewVariedAndSelectSomething(t *testing.T) {
	ctx, db := t.Context(), buildtest.Open(t)
	catalogue, err := synthetic.New(synthetic.Spec{Seed: 3, Products: 1000, Tags: 50})
	if err != nil {
		t.Fatal(err)
	}
	files, table := baseline.Files{Catalogue: catalogue, Dir: t.TempDir()}, baseline.Table{DB: db}
	if err := files.Write(ctx, db, files.Dir); err != nil {
		t.Fatal(err)
	}
	if err := table.Load(ctx, files); err != nil {
		t.Fatal(err)
	}
	sample, err := files.Sample(ctx, db, 200)
	if err != nil {
		t.Fatal(err)
	}
	generator, twin := workload.New(catalogue, sample), workload.New(catalogue, sample)
	var rules strings.Builder
	for _, kind := range workload.Kinds {
		questions := generator.Questions(kind, 40)
		if diff := cmp.Diff(questions, twin.Questions(kind, 40)); diff != "" {
			t.Errorf("the same seed gave other questions:\n%s", diff)
		}
		for _, q := range questions {
			answer, err := table.Ask(ctx, q)
			repeat := strings.Contains(rules.String(), "\n"+q.Rule()+"\n")
			if err != nil || answer.Count == 0 || repeat || len(q.Conditions) < 3 || len(q.Conditions) > 8 {
				t.Errorf("%s of %s: count %d, repeat %t, error %v", kind, q.Rule(), answer.Count, repeat, err)
			}
			rules.WriteString("\n" + q.Rule() + "\n")
		}
	}
	for _, part := range strings.Split("flag_,enum_,count_,rate_,date_,list_,price, or ,not ,missing,between,within,has any,has all,contains", ",") {
		if !strings.Contains(rules.String(), part) {
			t.Errorf("no rule has %q", part)
		}
	}
}
