// Package olap breaks products, or the rows of a source or stream, down:
// measures, by dimensions.
//
// Engines group and add up stored values. This package checks the question,
// picks what to read, and decodes, orders and cuts the answer. What a rule
// selects is the business of packages rule and selection.
package olap

// The limits of a Query.
const (
	DefaultLimit  = 1000
	MaxLimit      = 100_000 // rows
	MaxDimensions = 16
	MaxMeasures   = 32
	MaxTop        = 100
)

// Query asks for measures over products, or over the rows of a source or stream.
type Query struct {
	Source      string    `json:"source,omitempty" required:"false" doc:"What to aggregate: products (the default), a source with features, or a stream."`
	Rule        string    `json:"rule,omitempty" required:"false" doc:"Picks the products. Without a rule or a pool, rows of unknown products count too."`
	Where       string    `json:"where,omitempty" required:"false" doc:"Picks the source's own rows, by their columns and those of their lookups. For products it is one more rule."`
	From        string    `json:"from,omitempty" required:"false" doc:"YYYY-MM-DD. The first day, for a source with a time."`
	To          string    `json:"to,omitempty" required:"false" doc:"YYYY-MM-DD. The last day, for a source with a time."`
	Dimensions  []string  `json:"dimensions,omitempty" required:"false" doc:"Tags, columns, or time:hour, time:day, time:week, time:month, time:quarter, time:year; 16 at most. A list puts a row in the group of each item. Where a tag and a column share a name, write products.NAME or SOURCE.NAME."`
	Measures    []Measure `json:"measures,omitempty" required:"false" doc:"32 at most. By default, count."`
	Having      string    `json:"having,omitempty" required:"false" doc:"A rule over the measures' names that picks the groups to show, such as visitors >= 100. With top, it picks those that are ranked. The total ignores it."`
	Sort        []string  `json:"sort,omitempty" required:"false" doc:"Dimensions or measures, each with a leading - for descending. Missing values come last, and ties break by the dimensions."`
	Limit       *int      `json:"limit,omitempty" required:"false" doc:"Rows: 1,000 by default, 100,000 at most, 0 for the total alone."`
	Top         int       `json:"top,omitempty" required:"false" doc:"Keep this many values (100 at most) of the dimensions other than time, each with all its periods, and put the rest in other. They are ranked over the whole range by sort, or else by the first measure, descending."`
	Fill        bool      `json:"fill,omitempty" required:"false" doc:"Add a row for each period that has none, from the first day to the last. Needs one time dimension."`
	Compare     string    `json:"compare,omitempty" required:"false" doc:"previous (as many days or whole months, just before) or year (the same dates a year before) adds previous to the answer. Needs from and to."`
	Approximate bool      `json:"approximate,omitempty" required:"false" doc:"Lets count_distinct be estimated, usually to within 1%, where no rollup has it exactly."`
	Pool        string    `json:"pool,omitempty" required:"false" doc:"Keep to this pool's published members."`
	Day         string    `json:"day,omitempty" required:"false" doc:"YYYY-MM-DD. With a pool, answer over that day's snapshot, with the tags that its members had then. Without one, it must be the day being served."`
	Engine      string    `json:"engine,omitempty" required:"false" doc:"clickhouse or search forces that engine to evaluate the rule, past every cache and rollup."`
	Cache       *bool     `json:"cache,omitempty" required:"false" doc:"false skips stored whole answers."`
}

// Measure is a figure to compute for each group.
type Measure struct {
	Name  string   `json:"name,omitempty" required:"false" doc:"By default the function and the tag, as in sum_revenue."`
	Fn    string   `json:"fn" doc:"count, sum, avg, min, max, count_distinct, percentile or ratio."`
	Of    string   `json:"of,omitempty" required:"false" doc:"The column or tag to measure; for ratio, the name of the measure to divide. With count, only rows that have it are counted. Over a source, the sum, avg or percentile of a tag takes each product once."`
	P     *float64 `json:"p,omitempty" required:"false" doc:"For percentile: from 0 to 1."`
	Per   string   `json:"per,omitempty" required:"false" doc:"For ratio: the name of the measure to divide by. The ratio is a float, and missing where that is 0."`
	Where string   `json:"where,omitempty" required:"false" doc:"A rule over columns and tags that picks the rows for this measure alone."`
}

// Answer is the result of a Query. Callers share it, and must not change it.
type Answer struct {
	Columns []string `json:"columns" doc:"The names of the dimensions and then the measures."`
	Figures
	Truncated   bool      `json:"truncated" doc:"Whether groups were left out to keep to the limit."`
	Previous    *Previous `json:"previous,omitempty" doc:"With compare: the earlier period. Its rows and other match this answer's one for one, the first period with the first."`
	Day         string    `json:"day" format:"date" doc:"The day of the generation that answered."`
	Engine      string    `json:"engine" doc:"What evaluated the rule: cache, clickhouse or search."`
	Rollup      string    `json:"rollup,omitempty" doc:"The rollup that the rows were read from; absent for raw rows."`
	Approximate bool      `json:"approximate,omitempty" doc:"Whether any distinct count is an estimate."`
}

// Figures are the measures of one period.
type Figures struct {
	Rows  []map[string]any `json:"rows" doc:"Keyed by the names of dimensions and measures."`
	Other []map[string]any `json:"other,omitempty" doc:"With top: the measures over all that is not among the top, in one row, or one for each period if there is a time dimension. Absent if nothing is left."`
	Total map[string]any   `json:"total" doc:"The measures over all groups, shown or not, with each row counted once."`
}

// Previous is the period that an answer is compared with.
type Previous struct {
	From string `json:"from" format:"date" doc:"Its first day."`
	To   string `json:"to" format:"date" doc:"Its last day."`
	Figures
}
