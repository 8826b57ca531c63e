// Package olap breaks a selection down: measures, by dimensions.
//
// Engines group and add up stored values. This package checks the question,
// and decodes, orders and cuts the answer. What a rule selects is the business
// of packages rule and selection.
package olap

// The limits of a Query.
const (
	DefaultLimit  = 1000
	MaxLimit      = 100_000 // rows
	MaxDimensions = 16
	MaxMeasures   = 32
)

// Query asks for measures over the products that match a rule.
type Query struct {
	Source     string    `json:"source,omitempty" required:"false" doc:"What to aggregate: products, the default."`
	Rule       string    `json:"rule,omitempty" required:"false" doc:"Picks the products. Empty picks all."`
	Where      string    `json:"where,omitempty" required:"false" doc:"Picks the source's own rows. For products it is one more rule."`
	From       string    `json:"from,omitempty" required:"false" doc:"The first day, for a source with a time."`
	To         string    `json:"to,omitempty" required:"false" doc:"The last day, for a source with a time."`
	Dimensions []string  `json:"dimensions,omitempty" required:"false" doc:"Tags to group by, 16 at most. A list puts a product in the group of each item."`
	Measures   []Measure `json:"measures,omitempty" required:"false" doc:"32 at most. By default, count."`
	Sort       []string  `json:"sort,omitempty" required:"false" doc:"Dimensions or measures, each with a leading - for descending. Missing values come last, and ties break by the dimensions."`
	Limit      *int      `json:"limit,omitempty" required:"false" doc:"Rows: 1,000 by default, 100,000 at most, 0 for the total alone."`
	Pool       string    `json:"pool,omitempty" required:"false" doc:"Keep to this pool's published members."`
	Day        string    `json:"day,omitempty" required:"false" doc:"YYYY-MM-DD. With a pool, answer over that day's snapshot, with the tags that its members had then. Without one, it must be the day being served."`
	Engine     string    `json:"engine,omitempty" required:"false" doc:"clickhouse or search forces that engine to evaluate the rule, past every cache."`
	Cache      *bool     `json:"cache,omitempty" required:"false" doc:"false skips stored whole answers."`
}

// Measure is a figure to compute for each group.
type Measure struct {
	Name string   `json:"name,omitempty" required:"false" doc:"By default the function and the tag, as in sum_revenue."`
	Fn   string   `json:"fn" doc:"count, sum, avg, min, max, count_distinct or percentile."`
	Of   string   `json:"of,omitempty" required:"false" doc:"The tag to measure. With count, only products that have it are counted."`
	P    *float64 `json:"p,omitempty" required:"false" doc:"For percentile: from 0 to 1."`
}

// Answer is the result of a Query. Callers share it, and must not change it.
type Answer struct {
	Columns   []string         `json:"columns" doc:"The names of the dimensions and then the measures."`
	Rows      []map[string]any `json:"rows"`
	Total     map[string]any   `json:"total" doc:"The measures over all groups, shown or not, with each product counted once."`
	Truncated bool             `json:"truncated" doc:"Whether groups were left out to keep to the limit."`
	Day       string           `json:"day" format:"date" doc:"The day of the generation that answered."`
	Engine    string           `json:"engine" doc:"What evaluated the rule: cache, clickhouse or search."`
}
