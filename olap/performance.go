package olap

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// The days of a PerformanceRequest.
const (
	DefaultPerformanceDays = 30
	MaxPerformanceDays     = 366
)

// PerformanceRequest asks how a pool's members did.
type PerformanceRequest struct {
	Pool     string    `json:"-"`
	Source   string    `json:"source,omitempty" required:"false" doc:"A source or stream with a time. It may be left out if the build has just one."`
	From     string    `json:"from,omitempty" required:"false" doc:"YYYY-MM-DD. By default, 29 days before to."`
	To       string    `json:"to,omitempty" required:"false" doc:"YYYY-MM-DD. By default, the day being served."`
	Where    string    `json:"where,omitempty" required:"false" doc:"Picks the source's own rows."`
	Measures []Measure `json:"measures,omitempty" required:"false" doc:"As in a query. By default the rows, the visitors, and the sum of each column with fractions."`
}

// Performance sets a pool beside the rest of its categories.
type Performance struct {
	Source  string           `json:"source" doc:"Whose rows were measured."`
	Columns []string         `json:"columns" doc:"The names of the measures."`
	Days    []PerformanceDay `json:"days" doc:"Each day on which the pool has a snapshot, oldest first."`
	Total   Sides            `json:"total" doc:"Over all those days, with each visitor counted once a side."`
}

// PerformanceDay is how one day's snapshot did on that day.
type PerformanceDay struct {
	Day     string `json:"day" format:"date" doc:"The day."`
	Members int    `json:"members" doc:"The size of its latest snapshot."`
	Sides
}

// Sides has the same measures for a pool and for what it is set beside.
type Sides struct {
	Pool map[string]any `json:"pool" doc:"Over the rows of the members."`
	Rest map[string]any `json:"rest" doc:"Over the rows of the other products in the lowest categories that have a member, under today's tree."`
}

// lineup is a pool's members on one day.
type lineup struct {
	day     tags.Date
	members *members.Set
}

// Performance measures each day's rows by that day's snapshot of a pool.
func (s *Service) Performance(ctx context.Context, request PerformanceRequest) (*Performance, error) {
	ctx, cancel := selection.WithTimeLimit(ctx)
	defer cancel()
	p, err := s.planPerformance(ctx, request)
	if err != nil {
		return nil, err
	}
	var lineups []lineup
	for day := p.days.first; day <= p.days.last; day++ {
		switch _, list, err := s.deps.Pools.Frozen(ctx, request.Pool, day); {
		case err == nil:
			lineups = append(lineups, lineup{day, list.Set()})
		case !errors.Is(err, fault.ErrNotFound) && !errors.Is(err, fault.ErrGone):
			return nil, err
		}
	}
	byDay, overall := map[string]group{}, map[string]group{}
	if len(lineups) > 0 {
		r := &run{Service: s, subject: p.subject}
		p.days = span{lineups[0].day, lineups[len(lineups)-1].day}
		if byDay, overall, err = r.groupSides(ctx, p.question, lineups); err != nil {
			return nil, err
		}
	}
	sides := func(groups map[string]group, day ...tags.Value) (Sides, error) {
		pair := []group{groups[identity(append(day, true)...)], groups[identity(append(day, false)...)]}
		pair[0].values, pair[1].values = nil, nil
		rows, err := p.format(nil, pair)
		if err != nil {
			return Sides{}, err
		}
		return Sides{rows[0], rows[1]}, nil
	}
	result := &Performance{Source: p.source.Name, Columns: p.columns[1:], Days: make([]PerformanceDay, len(lineups))}
	for i, one := range lineups {
		result.Days[i] = PerformanceDay{Day: one.day.String(), Members: one.members.Len()}
		if result.Days[i].Sides, err = sides(byDay, one.day); err != nil {
			return nil, err
		}
	}
	result.Total, err = sides(overall)
	return result, err
}

// planPerformance returns the plan of the request's measures by day.
func (s *Service) planPerformance(ctx context.Context, request PerformanceRequest) (*plan, error) {
	gen, pools, err := s.deps.Pools.Served(ctx)
	if err != nil {
		return nil, err
	}
	if _, known := pools[request.Pool]; !known {
		return nil, fault.NotFound("there is no pool %.80q%s", request.Pool, suggest.Hint(request.Pool, slices.Sorted(maps.Keys(pools))))
	}
	query := Query{Source: request.Source, Where: request.Where, Measures: request.Measures, Dimensions: []string{string(daily)}}
	if query.Source == "" {
		var timed []string
		for _, source := range gen.Sources {
			if source.Time != "" && source.Stored {
				timed = append(timed, source.Name)
			}
		}
		if len(timed) != 1 {
			return nil, fault.Invalid("name the `source` to measure, as the build has %d with features and a time %v", len(timed), timed)
		}
		query.Source = timed[0]
	}
	about, err := s.open(ctx, query, query.scope())
	if err != nil {
		return nil, err
	}
	if about.source == nil || about.source.Time == "" {
		return nil, fault.Invalid("performance needs a source with a time, and %s", about.untimed())
	}
	days, err := parseSpan(request.From, cmp.Or(request.To, max(request.From, gen.Day.String())))
	if err != nil {
		return nil, err
	}
	if request.From == "" {
		days.first = days.last - DefaultPerformanceDays + 1
	}
	if days.last-days.first >= MaxPerformanceDays {
		return nil, fault.Invalid("%s to %s is %d days; ask for %d or fewer", days.first, days.last, days.last-days.first+1, MaxPerformanceDays)
	}
	if query.From, query.To = days.first.String(), days.last.String(); len(query.Measures) == 0 {
		query.Measures = usualMeasures(about.source)
	}
	return newPlan(about, query)
}

func usualMeasures(source *generation.Events) []Measure {
	measures := []Measure{{Fn: string(selection.Count)}}
	for _, column := range source.Columns.Tags {
		switch {
		case source.Visitors[column.Name] != "":
			measures = append(measures, Measure{Fn: string(selection.CountDistinct), Of: column.Name})
		case (column.Type == tags.Decimal || column.Type == tags.Float) && source.LookupOf(column) == nil:
			measures = append(measures, Measure{Fn: string(selection.Sum), Of: column.Name})
		}
	}
	return measures[:min(len(measures), MaxMeasures)]
}

// groupSides answers a question by day for a pool and for the rest, and then for all days together.
func (r *run) groupSides(ctx context.Context, q question, lineups []lineup) (byDay, overall map[string]group, err error) {
	rows, member, err := r.sidedRows(ctx, q, lineups)
	if err != nil {
		return nil, nil, err
	}
	q.dimensions, q.total = append(q.dimensions, member), false
	q.order, q.limit = breakTies(nil, len(q.dimensions)), maxGroups
	err = copies.Of(r.deps.DB).Read(ctx, func(ctx context.Context, on copies.Copy) error {
		days, err := rows.group(ctx, on.DB, q)
		if err != nil {
			return err
		}
		whole, err := rows.group(ctx, on.DB, q.by([]int{1}))
		if err == nil {
			byDay, overall = index(days.groups), index(whole.groups)
		}
		return err
	})
	return byDay, overall, err
}
