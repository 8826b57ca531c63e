package baseline

import (
	"context"
	"fmt"
	"slices"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
	"github.com/assort-dev/assort/internal/search"
)

// bucket is a step of a funnel or a group of a breakdown, and holds the next.
type bucket struct {
	Key    string
	Count  uint64 `json:"doc_count"`
	Sum    struct{ Value float64 }
	Step   *bucket
	Groups *struct{ Buckets []bucket }
}

// Ask answers a question with one search, in filter context.
func (x Index) Ask(ctx context.Context, q workload.Question) (workload.Answer, error) {
	var result struct {
		search.Outcome
		Aggregations bucket
		Hits         struct {
			Total struct{ Value uint64 }
			Hits  []struct {
				ID     string           `json:"_id"`
				Source workload.Product `json:"_source"`
			}
		}
	}
	if err := x.Client.Do(ctx, esapi.SearchRequest{Index: []string{Name}, Body: search.Body(searchBody(q))}, &result); err != nil {
		return workload.Answer{}, err
	}
	answer := workload.Answer{Count: result.Hits.Total.Value}
	switch q.Kind {
	case workload.Funnel:
		answer.Funnel = []uint64{answer.Count}
		for step := result.Aggregations.Step; step != nil; step = step.Step {
			answer.Count, answer.Funnel = step.Count, append(answer.Funnel, step.Count)
		}
	case workload.Top:
		for _, hit := range result.Hits.Hits {
			row := []any{hit.ID}
			for _, column := range q.Columns {
				row = append(row, hit.Source[column])
			}
			answer.Rows = append(answer.Rows, row)
		}
	case workload.Breakdown:
		answer.Rows = result.Aggregations.rows(nil)
	}
	if err := result.Err(); err != nil {
		return answer, fmt.Errorf("search the baseline's index: %w", err)
	}
	return answer, nil
}

func searchBody(q workload.Question) object {
	body, conditions := object{"size": 0, "track_total_hits": true}, q.Conditions
	aggregations := object{}
	switch q.Kind {
	case workload.Funnel:
		for _, c := range slices.Backward(conditions[1:]) {
			aggregations = object{"step": object{"filter": c.Search, "aggs": aggregations}}
		}
		conditions = conditions[:1]
	case workload.Top:
		body["size"], body["_source"] = workload.TopRows, q.Columns
		body["sort"] = []object{{q.Columns[0]: "desc"}, {synthetic.Key: "asc"}}
	case workload.Breakdown:
		aggregations = object{"sum": object{"sum": object{"field": synthetic.Price}}}
		for _, column := range slices.Backward(q.Columns) {
			aggregations = object{"groups": object{"terms": object{"field": column, "missing": "", "size": workload.MaxGroups}, "aggs": aggregations}}
		}
	}
	filters := []object{}
	for _, c := range conditions {
		filters = append(filters, c.Search)
	}
	body["query"] = object{"bool": object{"filter": filters}}
	if len(aggregations) > 0 {
		body["aggs"] = aggregations
	}
	return body
}

// rows flattens the groups within a bucket, whose own values are given.
func (b bucket) rows(values []any) (rows [][]any) {
	if b.Groups == nil {
		return [][]any{append(values, float64(b.Count), b.Sum.Value)}
	}
	for _, group := range b.Groups.Buckets {
		var value any
		if group.Key != "" {
			value = group.Key
		}
		rows = append(rows, group.rows(append(slices.Clip(values), value))...)
	}
	return rows
}
