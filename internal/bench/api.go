package bench

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// build runs one build to its publication.
func (v *server) build(ctx context.Context) (*meta.Build, error) {
	return v.buildDay(ctx, synthetic.Day, false)
}

func (v *server) buildDay(ctx context.Context, day tags.Date, force bool) (*meta.Build, error) {
	const interval = 50 * time.Millisecond
	var build meta.Build
	err := v.call(ctx, http.MethodPost, "/api/v1/builds", map[string]any{"day": day, "force": force}, &build)
	for build.State = meta.Running; err == nil && build.State == meta.Running; {
		if err = pause(ctx, interval); err == nil {
			err = v.call(ctx, http.MethodGet, fmt.Sprint("/api/v1/builds/", build.ID), nil, &build)
		}
	}
	if err == nil && build.State != meta.Published {
		err = fmt.Errorf("the build is %s: %s", build.State, build.Error)
	}
	return &build, err
}

// apiRequest returns the path and body that put a question to assort.
func apiRequest(q workload.Question) (path string, body any) {
	request := selection.Request{Rule: q.Rule(), Limit: new(0), Funnel: q.Kind == workload.Funnel}
	switch q.Kind {
	case workload.Breakdown:
		measures := []olap.Measure{{Name: "count", Fn: "count"}, {Name: "sum", Fn: "sum", Of: synthetic.Price}}
		return "/api/v1/query", olap.Query{Rule: q.Rule(), Dimensions: q.Columns, Measures: measures}
	case workload.Top:
		request.Columns, request.Sort, request.Limit = q.Columns, []string{"-" + q.Columns[0]}, new(workload.TopRows)
	}
	return "/api/v1/select", request
}

// apiAnswer holds the answer to a selection, or to a breakdown.
type apiAnswer struct {
	selection.Answer
	Rows  []map[string]any
	Total struct{ Count uint64 }
}

func (a *apiAnswer) to(q workload.Question) workload.Answer {
	answer := workload.Answer{Count: a.Count}
	cells := func(row []any, values map[string]any) []any {
		for _, column := range q.Columns {
			row = append(row, values[column])
		}
		return row
	}
	for _, step := range a.Funnel {
		answer.Funnel = append(answer.Funnel, step.Count)
	}
	for _, item := range a.Items {
		answer.Rows = append(answer.Rows, cells([]any{item.Key}, item.Tags))
	}
	if q.Kind == workload.Breakdown {
		answer.Count = a.Total.Count
		for _, row := range a.Rows {
			answer.Rows = append(answer.Rows, append(cells(nil, row), row["count"], row["sum"]))
		}
	}
	return answer
}

func (v *server) ask(ctx context.Context, q workload.Question) (workload.Answer, error) {
	var answer apiAnswer
	path, body := apiRequest(q)
	if err := v.call(ctx, http.MethodPost, path, body, &answer); err != nil {
		return workload.Answer{}, err
	}
	v.routes[answer.Engine]++
	return answer.to(q), nil
}
