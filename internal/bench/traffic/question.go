package traffic

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/tags"
)

// Kind is a family of questions.
type Kind string

// The kinds. All count exact visitors, events and revenue, by group and in total.
const (
	ByDepartment Kind = "visitors by department"
	ByCategory   Kind = "visitors by category"
	UnderRule    Kind = "visitors under a rule"
	// Dashboard mixes the first two with drill-downs, channels and buyers.
	Dashboard Kind = "dashboard queries"
)

// Question is one query, in terms that assort and the plain table share.
type Question struct {
	Dimensions []string
	First      tags.Date
	Last       tags.Date
	Place      string // a rule over the category tree
	Rule       string // a rule over other tags
	Where      string
	Buyers     bool // adds them as a measure
}

// Questions draws questions, never the same one twice.
type Questions struct {
	random *rand.Rand
	asked  map[string]bool
}

// NewQuestions returns the questions of a seed.
func NewQuestions(seed uint64) *Questions {
	return &Questions{random: rand.New(rand.NewPCG(seed, 8)), asked: map[string]bool{}}
}

// Next returns a new question of a kind. Once a kind runs short, it narrows them to keep them new.
func (g *Questions) Next(kind Kind) Question {
	const tries = 20
	for try := 0; ; try++ {
		q := g.draw(kind)
		if try >= tries {
			q.Place = fmt.Sprintf("category != 'category %d'", g.random.IntN(categories*try))
		}
		if id := fmt.Sprint(q); !g.asked[id] {
			g.asked[id] = true
			return q
		}
	}
}

func (g *Questions) draw(kind Kind) (q Question) {
	r := g.random
	// Most dashboards look at a month or less.
	days := 1 + r.IntN([]int{30, 30, 30, Days}[r.IntN(4)])
	q.First = FirstDay + tags.Date(r.IntN(Days-days+1))
	q.Last = q.First + tags.Date(days-1)
	by := func(dimension string, periods ...string) []string {
		return strings.Fields(dimension + " " + periods[r.IntN(len(periods))])
	}
	if kind == Dashboard {
		kind = []Kind{ByDepartment, ByDepartment, ByCategory, Dashboard, Dashboard, Dashboard}[r.IntN(6)]
	}
	switch kind {
	case ByDepartment:
		q.Dimensions = by("department", "", "time:day", "time:week", "time:month")
	case ByCategory:
		q.Dimensions = by("category", "", "time:week", "time:month")
	case UnderRule:
		low := 1 + r.IntN(60)
		q.Dimensions = by([]string{"", "department"}[r.IntN(2)], "", "time:day", "time:week")
		q.Rule = fmt.Sprintf("price between %d and %d and stock > %d and brand != 'brand %d'", low, low+10+r.IntN(100), r.IntN(70), r.IntN(brands))
	default:
		q.Dimensions, q.Buyers = by([]string{"", "channel", "category"}[r.IntN(3)], "", "time:day", "time:week"), true
		q.Place = fmt.Sprintf("department = 'department %d'", r.IntN(departments))
		q.Where = []string{"", "", "channel = 'app'", "channel != 'ad'"}[r.IntN(4)]
	}
	return q
}

// Query returns the question for assort, with its stored answers left out.
func (q Question) Query() olap.Query {
	query := olap.Query{
		Source: Source, Rule: q.Place, Where: q.Where, From: q.First.String(), To: q.Last.String(), Dimensions: q.Dimensions,
		Limit: new(olap.MaxLimit), Cache: new(false),
		Measures: []olap.Measure{{Name: "visitors", Fn: "count_distinct", Of: "visitor"}, {Name: "events", Fn: "count"}, {Name: "revenue", Fn: "sum", Of: "amount"}},
	}
	if q.Rule != "" {
		query.Rule = strings.TrimSuffix(q.Rule+" and "+q.Place, " and ")
	}
	if q.Buyers {
		query.Measures = append(query.Measures, olap.Measure{Name: "buyers", Fn: "count_distinct", Of: "visitor", Where: "event = 'buy'"})
	}
	return query
}
