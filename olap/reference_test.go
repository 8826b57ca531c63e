package olap_test

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/selection/selectiontest"
	"github.com/assort-dev/assort/tags"
)

type row = ruletest.Row

func above(value tags.Value, bound int64) bool {
	return value != nil && exactly(value).Cmp(big.NewRat(bound, 1)) > 0
}

func exactly(number tags.Value) *big.Rat {
	exact, _ := new(big.Rat).SetString(fmt.Sprint(number))
	return exact
}

// tests gives the meaning of each rule that the traffic's queries use.
var tests = map[string]func(row) bool{
	"":                    func(row) bool { return true },
	"department = 'Food'": func(r row) bool { return r["department"] == "Food" },
	"category != 'a'":     func(r row) bool { return r["category"] != "a" },
	"brand is missing":    func(r row) bool { return r["brand"] == nil },
	"price > 2":           func(r row) bool { return above(r["price"], 2) },
	"department != 'Sky'": func(row) bool { return true },
	"event = 'buy'":       func(r row) bool { return r["event"] == "buy" },
	"event != 'view'":     func(r row) bool { return r["event"] != "view" },
	"region = 'east'":     func(r row) bool { return r["region"] == "east" },
	"amount > 40":         func(r row) bool { return above(r["amount"], 40) },
	"m0 > 2":              func(r row) bool { return above(r["m0"], 2) },
	"not m0 > 30":         func(r row) bool { return !above(r["m0"], 30) },
	"event contains 'IE'": func(r row) bool { return r["event"] == "view" },

	"department < 'G' or department is missing": func(r row) bool { return r["department"] == "Food" || r["department"] == nil },
}

var trafficTypes = map[string]*tags.Tag{
	"amount": {Type: tags.Decimal, Scale: 2}, "price": {Type: tags.Decimal, Scale: 2}, "units": {Type: tags.Int},
	"load": {Type: tags.Float, Storage: tags.Storage{Form: tags.FloatBits}},
}

func keep(rows []row, test func(row) bool) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !test(r) })
}

func isPeriod(name string) bool { return strings.HasPrefix(name, "time:") }

func period(grain string, at time.Time) tags.Value {
	at = at.In(newYork)
	year, month, day := at.Date()
	switch grain {
	case "time:hour":
		return at.Truncate(time.Hour).UTC()
	case "time:week":
		day -= (int(at.Weekday()) + 6) % 7
	case "time:month":
		day = 1
	case "time:quarter":
		month, day = (month-1)/3*3+1, 1
	case "time:year":
		month, day = 1, 1
	}
	return tags.DateOf(time.Date(year, month, day, 0, 0, 0, 0, time.UTC))
}

func periods(grain, from, to string) (all []tags.Value) {
	first, _ := time.ParseInLocation(time.DateOnly, from, newYork)
	last, _ := time.ParseInLocation(time.DateOnly, to, newYork)
	for at := first; at.Before(last.AddDate(0, 0, 1)); at = at.Add(time.Hour) {
		all = append(all, period(grain, at))
	}
	return slices.Compact(all)
}

// keysOf returns each group that a row is in.
func keysOf(r row, dimensions []string) []row {
	keys := []row{{}}
	for _, name := range dimensions {
		values := items(r[name])
		if isPeriod(name) {
			values = []tags.Value{period(name, r["at"].(time.Time))}
		}
		var longer []row
		for _, key := range keys {
			for _, value := range values {
				longer = append(longer, maps.Clone(key))
				longer[len(longer)-1][name] = value
			}
		}
		keys = longer
	}
	return keys
}

func idOf(r row, dimensions []string) (id string) {
	for _, name := range dimensions {
		id += fmt.Sprint(r[name], ";")
	}
	return id
}

// reference answers a query over the traffic the slow and obvious way.
type reference struct{ olap.Query }

func (q reference) measured(key row, rows []row) row {
	result := maps.Clone(key)
	for _, m := range q.Measures {
		own := keep(rows, tests[m.Where])
		if seen := map[any]bool{}; m.Of == "price" && (m.Fn == "sum" || m.Fn == "avg" || m.Fn == "percentile") {
			own = keep(own, func(r row) (first bool) {
				first, seen[r["sku"]] = !seen[r["sku"]], true
				return first
			})
		}
		switch tag := (tags.Tag{}); {
		case m.Fn == "ratio":
			if result[m.Name] = nil; result[m.Of] != nil && result[m.Per] != nil && exactly(result[m.Per]).Sign() != 0 {
				result[m.Name], _ = new(big.Rat).Quo(exactly(result[m.Of]), exactly(result[m.Per])).Float64()
			}
		case m.Of == "":
			result[m.Name] = compute(nil, m, own)
		default:
			if known := trafficTypes[m.Of]; known != nil {
				tag = *known
			}
			tag.Name = m.Of
			result[m.Name] = compute(&tag, m, own)
		}
	}
	return result
}

func (q reference) grouped(rows []row, dimensions []string) (groups []row) {
	keys, members := map[string]row{}, map[string][]row{}
	for _, r := range rows {
		for _, key := range keysOf(r, dimensions) {
			id := idOf(key, dimensions)
			keys[id], members[id] = key, append(members[id], r)
		}
	}
	for id, key := range keys {
		groups = append(groups, q.measured(key, members[id]))
	}
	return groups
}

func (q reference) between(all []row, from, to string) []row {
	return keep(all, func(r row) bool {
		day := r["day"].(tags.Date).String()
		return day >= from && (to == "" || day <= to) && tests[q.Where](r) && (q.Rule == "" || r["known"] == true && tests[q.Rule](r))
	})
}

// filled adds the periods that each series lacks.
func (q reference) filled(groups []row, others []string, grain string) []row {
	series, all := map[string]row{}, append(slices.Clone(others), grain)
	if len(others) == 0 {
		series[""] = row{}
	}
	seen := map[string]bool{}
	for _, g := range groups {
		seen[idOf(g, all)], series[idOf(g, others)] = true, keysOf(g, others)[0]
	}
	for _, key := range series {
		for _, key[grain] = range periods(grain, q.From, q.To) {
			if !seen[idOf(key, all)] {
				groups = append(groups, q.measured(key, nil))
			}
		}
	}
	return groups
}

func (q reference) answer(all []row) *olap.Answer {
	others := slices.DeleteFunc(slices.Clone(q.Dimensions), isPeriod)
	times := slices.DeleteFunc(slices.Clone(q.Dimensions), func(name string) bool { return !isPeriod(name) })
	sortBy := func(groups []row, order ...[]string) []row {
		selectiontest.SortRows(groups, slices.Concat(order...))
		return groups
	}
	rows, order := q.between(all, q.From, q.To), q.Sort
	groups, top := q.grouped(rows, q.Dimensions), map[string]bool{}
	beyond := func(r row) bool {
		return slices.ContainsFunc(keysOf(r, others), func(key row) bool { return !top[idOf(key, others)] })
	}
	var other []row
	if q.Top == 0 {
		groups = keep(groups, tests[q.Having])
	} else {
		ranking := slices.DeleteFunc(slices.Clone(q.Sort), func(level string) bool { return slices.Contains(q.Dimensions, strings.TrimPrefix(level, "-")) })
		if len(ranking) == 0 {
			ranking = []string{"-m0"}
		}
		if len(order)+len(times) == 0 {
			order = ranking
		}
		for i, g := range sortBy(keep(q.grouped(rows, others), tests[q.Having]), ranking, others) {
			top[idOf(g, others)] = i < q.Top
		}
		groups, other = keep(groups, func(g row) bool { return top[idOf(g, others)] }), q.grouped(keep(rows, beyond), times)
	}
	if len(q.Dimensions) == 0 {
		groups = []row{q.measured(row{}, rows)}
	}
	if q.Fill {
		if groups = q.filled(groups, others, times[0]); len(other) > 0 {
			other = q.filled(other, nil, times[0])
		}
	}
	groups, other = sortBy(groups, order, q.Dimensions), sortBy(other, order, times)
	want := &olap.Answer{Truncated: max(len(groups), len(other)) > *q.Limit}
	groups, other = groups[:min(len(groups), *q.Limit)], other[:min(len(other), *q.Limit)]

	if q.Compare != "" {
		first, _ := tags.ParseDate(q.From)
		last, _ := tags.ParseDate(q.To)
		want.Previous = &olap.Previous{From: (first - (last - first + 1)).String(), To: (first - 1).String()}
		earlier := q.between(all, want.Previous.From, want.Previous.To)
		want.Previous.Figures = printed(q.measured(row{}, earlier),
			q.likes(groups, earlier, q.Dimensions, want.Previous), q.likes(other, keep(earlier, beyond), times, want.Previous))
	}
	want.Figures = printed(q.measured(row{}, rows), groups, other)
	return want
}

func (q reference) likes(shown, earlier []row, dimensions []string, previous *olap.Previous) (likes []row) {
	found, shifted := map[string]row{}, map[tags.Value]tags.Value{}
	for _, g := range q.grouped(earlier, dimensions) {
		found[idOf(g, dimensions)] = g
	}
	if i := slices.IndexFunc(dimensions, isPeriod); i >= 0 {
		now, before := periods(dimensions[i], q.From, q.To), periods(dimensions[i], previous.From, previous.To)
		for p := range min(len(now), len(before)) {
			shifted[now[p]] = before[p]
		}
	}
	for _, g := range shown {
		key := row{}
		for _, name := range dimensions {
			if key[name] = g[name]; isPeriod(name) {
				key[name] = shifted[g[name]]
			}
		}
		if like := found[idOf(key, dimensions)]; like != nil {
			likes = append(likes, like)
		} else {
			likes = append(likes, q.measured(key, nil))
		}
	}
	return likes
}

func printed(total row, rows, other []row) olap.Figures {
	for _, r := range slices.Concat([]row{total}, rows, other) {
		for name, value := range r {
			r[name] = tags.JSON(value, newYork)
		}
	}
	return olap.Figures{Rows: rows, Other: other, Total: total}
}
