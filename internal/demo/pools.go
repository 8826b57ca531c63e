package demo

import "github.com/assort-dev/assort/pool"

// HistoryDays is how many days before today the demo builds, so that its pools have a past.
const HistoryDays = 2

// Pool is a pool that the demo publishes.
type Pool struct {
	Name string
	pool.Draft
}

// Pools are the demo's pools, each after any that it uses.
var Pools = []Pool{
	described("running-low", "Selling well, with under a week of stock left", pool.Definition{
		Rule: "units_30d >= 10 and days_of_cover < 7", Sort: []string{"days_of_cover"},
	}),
	described("best-sellers", "The home page: this week's best, with no brand or department crowding it", pool.Definition{
		Rule: "units_7d > 0 and rating >= 4", Require: "stock > 0", Sort: []string{"-units_7d", "-revenue_30d"}, Limit: new(100),
		Caps: []pool.Cap{{Per: "brand", Max: 3}, {Per: "department", Max: 15, Overrides: map[string]int{"Women": 25}}},
	}),
	described("new-arrivals", "Listed in the last two weeks, and in stock", pool.Definition{
		Rule: "listed within 14 days and stock > 0", Sort: []string{"-listed", "-views_7d"},
	}),
	described("paid-ads", "Worth paying to show: a good margin, few returns, and not about to sell out", pool.Definition{
		Rule: "margin >= 0.5 and conversion >= 0.03 and not return_rate > 0.15 and not in pool 'running-low'", Require: "stock > 0",
		Sort: []string{"-revenue_30d"}, Limit: new(500),
	}),
}

func described(name, description string, definition pool.Definition) Pool {
	return Pool{name, pool.Draft{Definition: definition, Description: &description}}
}
