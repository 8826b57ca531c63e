package selection

import "github.com/assort-dev/assort/tags"

// The limits of a Request.
const (
	DefaultLimit = 20
	MaxLimit     = 10_000    // products on a page
	MaxCells     = 1_000_000 // products on a page times columns
	MaxSort      = 16        // tags in a sort
)

// Request asks which products match a rule.
type Request struct {
	Rule    string   `json:"rule,omitempty" required:"false" doc:"The condition that products must meet. Empty selects all."`
	Columns []string `json:"columns,omitempty" required:"false" doc:"Tags to show, or [\"*\"] for all. By default the key, title, category and the tags in the rule and sort."`
	Score   *Score   `json:"score,omitempty" required:"false" doc:"Gives _score, to sort by and show: the weighted sum of some tags' percent ranks."`
	Shares  bool     `json:"shares,omitempty" required:"false" doc:"Also give what each part of the score adds to each item's."`
	Sort    []string `json:"sort,omitempty" required:"false" doc:"Tags to sort by, each with a leading - for descending. Missing values come last, and ties break by key."`
	Limit   *int     `json:"limit,omitempty" required:"false" doc:"Products on the page: 20 by default, 10,000 at most, 0 for the count alone."`
	Cursor  string   `json:"cursor,omitempty" required:"false" doc:"The next of the page before. Send the same rule, score, sort, pool and day with it."`
	Funnel  bool     `json:"funnel,omitempty" required:"false" doc:"Also count what is left after each top-level and condition."`
	Pool    string   `json:"pool,omitempty" required:"false" doc:"Keep to this pool's published members."`
	Day     string   `json:"day,omitempty" required:"false" doc:"YYYY-MM-DD. With a pool, answer over that day's snapshot, with the tags that its members had then. Without one, it must be the day being served."`
	Engine  string   `json:"engine,omitempty" required:"false" doc:"clickhouse or search forces that engine, past every cache."`
	Cache   *bool    `json:"cache,omitempty" required:"false" doc:"false skips stored whole answers."`
}

// Answer is the result of a Request. Callers share it, and must not change it.
type Answer struct {
	Count   uint64       `json:"count" doc:"The exact number of products that match."`
	Parents *uint64      `json:"parents,omitempty" doc:"The number of parents that those products have, where the catalogue has variants. A product with none counts as one."`
	Columns []string     `json:"columns" doc:"The names of the items' tags, in order."`
	Items   []Item       `json:"items"`
	Next    string       `json:"next,omitempty" doc:"The cursor of the next page. Absent on the last."`
	Funnel  []FunnelStep `json:"funnel,omitzero" required:"false"`
	Day     string       `json:"day" format:"date" doc:"The day of the generation that answered."`
	Engine  string       `json:"engine" doc:"What evaluated the rule: cache, clickhouse or search."`
}

// Item is one product.
type Item struct {
	Key    string         `json:"key"`
	Tags   map[string]any `json:"tags" doc:"A missing value is null."`
	Shares []Share        `json:"shares,omitempty" doc:"One for each part of the score, if the request asks for them."`
}

// FunnelStep is the count left after a condition and all before it.
type FunnelStep struct {
	Condition string `json:"condition"`
	Count     uint64 `json:"count"`
}

// TagList is the tags of the generation being served.
type TagList struct {
	Tags     []TagInfo `json:"tags"`
	Key      string    `json:"key" doc:"The tag that holds the product's key."`
	Title    string    `json:"title,omitempty"`
	Category []string  `json:"category,omitempty" doc:"The tags of the category tree, top first."`
	Parent   string    `json:"parent,omitempty" doc:"The tag that groups variants."`
	Products uint64    `json:"products"`
	Parents  uint64    `json:"parents,omitempty" doc:"The number of parents, where there is a parent tag. A product with none counts as one."`
	Day      string    `json:"day" format:"date"`
}

// TagInfo describes a tag.
type TagInfo struct {
	Name        string    `json:"name"`
	Type        tags.Type `json:"type" enum:"bool,int,decimal,float,string,date,time,list"`
	Live        bool      `json:"live"`
	Label       string    `json:"label,omitempty"`
	Description string    `json:"description,omitempty"`
	Group       string    `json:"group,omitempty"`
	Unit        string    `json:"unit,omitempty"`
	Source      string    `json:"source,omitempty"`
	Missing     uint64    `json:"missing" doc:"The number of products without a value. In the list of all tags, this, min and max are as built, before live updates."`
	Min         any       `json:"min,omitempty" doc:"The least value of a number, date or time."`
	Max         any       `json:"max,omitempty" doc:"The greatest value of a number, date or time."`
	Searchable  bool      `json:"searchable" doc:"Whether the search engine holds the tag."`
}

// TagDetail describes a tag and its values.
type TagDetail struct {
	TagInfo
	Distinct  uint64       `json:"distinct" doc:"The exact number of different values, or list items."`
	Top       []ValueCount `json:"top" doc:"The commonest values, or list items."`
	Histogram []Bucket     `json:"histogram,omitempty" doc:"For numbers, dates and times."`
}

// ValueCount is a value, or list item, and the number of products that have it.
type ValueCount struct {
	Value any    `json:"value"`
	Count uint64 `json:"count"`
}

// Bucket counts the products with a value from From up to To. Only the last
// bucket includes its To.
type Bucket struct {
	From  any    `json:"from"`
	To    any    `json:"to"`
	Count uint64 `json:"count"`
}

// MaxValues is the most suggestions in one answer.
const MaxValues = 1000

// ValuesRequest asks for values of a tag, to suggest while someone types.
type ValuesRequest struct {
	Tag   string `json:"tag"`
	Text  string `json:"text,omitempty" required:"false" doc:"Keep the values that hold this text, in any letter case. Those that start with it come first."`
	Rule  string `json:"rule,omitempty" required:"false" doc:"Count only the products that match this rule."`
	Limit int    `json:"limit,omitempty" required:"false" doc:"20 by default, 1,000 at most."`
}

// ValueList answers a ValuesRequest.
type ValueList struct {
	Values    []ValueCount `json:"values" doc:"Commonest first."`
	Truncated bool         `json:"truncated" doc:"Whether more values match."`
}
