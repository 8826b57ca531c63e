package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assort-dev/assort/e2e/internal/model"
)

// check compares all that can be read, of the present and of every day, and
// ends the test at the first step that differs.
func (w *week) check(step string) {
	w.t.Helper()
	w.checkMembership()
	days := slices.Sorted(maps.Keys(w.model.Days))
	for _, name := range w.model.Names {
		w.checkSnapshot(name, "", w.model.Now[name])
		var earlier []*model.Snapshot
		for _, day := range days {
			if want := w.model.Days[day][name]; want != nil {
				w.checkSnapshot(name, day, want)
				if len(earlier) > 0 {
					w.checkDiff(name, earlier[len(earlier)-1], want)
				}
				earlier = append(earlier, want)
			}
		}
		w.checkDiff(name, earlier[len(earlier)-1], earlier[w.random.IntN(len(earlier))])
	}
	for _, c := range w.consumers {
		if !c.lazy || w.random.IntN(4) == 0 {
			w.follow(c)
		}
	}
	if w.t.Failed() {
		w.t.Fatalf("that was after %s; the server said:\n%s", step, &w.server.stderr)
	}
}

func (w *week) ask(call string, body, answer any) {
	w.t.Helper()
	status, text := w.server.send(strings.Replace(call, " ", " /api/v1", 1), body)
	if status != http.StatusOK {
		w.t.Fatalf("%s %v: %d %s", call, body, status, text)
	}
	must(w.t, json.Unmarshal([]byte(text), answer))
}

// get reads a route of one pool. The query is names and values in turn, and empty values are left out.
func (w *week) get(pool, route string, answer any, query ...string) {
	w.t.Helper()
	values := url.Values{}
	for pair := range slices.Chunk(query, 2) {
		if pair[1] != "" {
			values.Set(pair[0], pair[1])
		}
	}
	w.ask("GET /pools/"+pool+"/"+route+"?"+values.Encode(), nil, answer)
}

// same compares two values by their JSON, in which an empty list is null.
func (w *week) same(what string, got, want any) {
	w.t.Helper()
	plain := func(value any) (decoded any) {
		text, err := json.Marshal(value)
		must(w.t, err)
		must(w.t, json.Unmarshal([]byte(strings.ReplaceAll(string(text), "[]", "null")), &decoded))
		return decoded
	}
	if diff := cmp.Diff(plain(want), plain(got), cmpopts.EquateEmpty()); diff != "" {
		w.t.Errorf("%s (-model +assort):\n%s", what, diff)
	}
}

type taggedKey struct {
	Key  string
	Tags object
}

func tagged(catalogue model.Catalogue, keys, tags []string) (items []taggedKey) {
	for _, key := range keys {
		item := taggedKey{key, object{}}
		for _, tag := range tags {
			item.Tags[tag] = catalogue.Products[key][tag]
		}
		items = append(items, item)
	}
	return items
}

type membersPage struct {
	Count, Version int
	Keys           []string
	Items          []taggedKey
	Day, Next      string
	ChangesAfter   string `json:"changes_after"`
	Flag           object
}

func (w *week) checkSnapshot(pool, day string, want *model.Snapshot) {
	what := fmt.Sprintf("%s on %q", pool, day)
	var all membersPage
	for more := true; more; more = all.Next != "" {
		var page membersPage
		w.get(pool, "members", &page, "day", day, "columns", strings.Join(want.Catalogue.Tags, ","), "limit", "70", "cursor", all.Next)
		page.Keys, page.Items = append(all.Keys, page.Keys...), append(all.Items, page.Items...)
		all = page
	}
	w.same("the members of "+what, []any{all.Keys, all.Count, all.Version, all.Day}, []any{want.Members, len(want.Members), want.Version, want.Catalogue.Day})
	w.same("the tags in "+what, all.Items, tagged(want.Catalogue, want.Members, want.Catalogue.Tags))
	if day == "" {
		w.same(fmt.Sprintf("whether %s is flagged (%v)", pool, all.Flag), all.Flag != nil, want.Held)
	}
	w.checkSelection(pool, day, want)

	// One product for each cause. Past days, which every step checks again, get a few.
	byCause := map[string]string{}
	for _, i := range w.random.Perm(len(w.market.Keys)) {
		key := w.market.Keys[i]
		if cause := fmt.Sprint(want.Holds(key), want.Causes(key)); byCause[cause] == "" && (day == "" || len(byCause) < 3) {
			byCause[cause] = key
			w.checkExplanation(pool, day, key, want)
		}
	}
}

// checkSelection filters and sums up a pool again, on the tags of its day.
func (w *week) checkSelection(pool, day string, want *model.Snapshot) {
	rule := model.Rule{model.Below("price", 15+w.random.IntN(20)), model.Not(model.Is("aisle", "Tea"))}
	keys := slices.DeleteFunc(slices.Clone(want.Members), func(key string) bool { return !want.Passes(key, rule...) })
	order, columns := []string{"-stock", "price"}, []string{"price", "brand"}
	want.Catalogue.Sort(keys, order)
	request := object{"pool": pool, "rule": rule}
	if day != "" {
		request["day"] = day
	}
	query := maps.Clone(request)
	maps.Copy(request, object{"sort": order, "columns": columns, "limit": 200})
	var selected struct {
		Count int
		Items []taggedKey
	}
	w.ask("POST /select", request, &selected)
	w.same(fmt.Sprint("the selection ", request), []any{selected.Count, selected.Items}, []any{len(keys), tagged(want.Catalogue, keys, columns)})

	var total int
	for _, key := range keys {
		total += want.Catalogue.Products[key]["price"].(int)
	}
	var summed struct{ Total struct{ Price int } }
	query["measures"] = []object{{"name": "price", "fn": "sum", "of": "price"}}
	w.ask("POST /query", query, &summed)
	w.same(fmt.Sprint("the query ", query), summed.Total.Price, total)
}

type testedCondition struct {
	Condition string
	Passed    bool
	Value     any
}

func (w *week) checkExplanation(pool, day, key string, want *model.Snapshot) {
	var got struct {
		Member        bool
		Rank          int
		Cause, Reason string
		Conditions    []testedCondition
		NotKept       bool `json:"not_kept"`
	}
	w.get(pool, "explain", &got, "key", key, "day", day)
	what := fmt.Sprintf("the explanation of %s in %s on %q: %s", key, pool, day, got.Reason)
	w.same(what, []any{got.Member, got.Rank}, []any{want.Holds(key), slices.Index(want.Members, key) + 1})
	if w.seen[got.Cause]++; !slices.Contains(want.Causes(key), got.Cause) {
		w.t.Errorf("%s: the cause is %q, and the model's are %v", what, got.Cause, want.Causes(key))
	}
	var conditions []testedCondition
	switch product := want.Catalogue.Products[key]; {
	case got.NotKept:
		if w.seen["not kept"]++; got.Member || day == "" {
			w.t.Errorf("%s: the values of a member, or of today, were not kept", what)
		}
	case want.Held && len(got.Conditions) == 0: // a broken rule has no answer
	case product != nil:
		for _, c := range want.Rule {
			conditions = append(conditions, testedCondition{c.Text, want.Passes(key, c), product[c.Tag]})
		}
	}
	w.same(what, got.Conditions, conditions)
}

type flip struct {
	Condition string
	From, To  any
}

type move struct {
	Key, Cause, Reason string
	Member             bool
	Flipped            []flip
	NotKept            bool `json:"not_kept"`
}

func (w *week) checkDiff(pool string, from, to *model.Snapshot, query ...string) {
	query = append(query, "from", from.Catalogue.Day, "to", to.Catalogue.Day, "limit", "15")
	type page struct {
		Added, Removed []string
		Reasons        []move
		Next           string
	}
	var all page
	for more := true; more; more = all.Next != "" {
		var p page
		w.get(pool, "diff", &p, append(query, "cursor", all.Next)...)
		all = page{append(all.Added, p.Added...), append(all.Removed, p.Removed...), append(all.Reasons, p.Reasons...), p.Next}
	}
	what := fmt.Sprintf("the diff of %s from %s to %s", pool, from.Catalogue.Day, to.Catalogue.Day)
	added, removed := slices.DeleteFunc(slices.Clone(to.Members), from.Holds), slices.DeleteFunc(slices.Clone(from.Members), to.Holds)
	w.same(what, []any{all.Added, all.Removed, len(all.Reasons)}, []any{added, removed, len(added) + len(removed)})
	for _, m := range all.Reasons {
		w.checkMove(fmt.Sprintf("%s, for %s: %s", what, m.Key, m.Reason), m, from, to)
	}
}

// checkMove expects the reason of the day on which the product was out.
func (w *week) checkMove(what string, got move, from, to *model.Snapshot) {
	in, out := from, to
	if to.Holds(got.Key) {
		in, out = to, from
	}
	causes := out.Causes(got.Key)
	if from.Version != to.Version {
		causes = slices.Concat(causes, in.Causes(got.Key), []string{"version"})
	}
	if in.Held {
		causes = append(slices.Clone(causes), "hold")
	}
	if got.Member != to.Holds(got.Key) || !slices.Contains(causes, got.Cause) {
		w.t.Errorf("%s: got member %t by %q, and the model's causes are %v", what, got.Member, got.Cause, causes)
	}
	if got.Cause != "rule" || got.NotKept || from.Version != to.Version || from.Held || to.Held {
		return
	}
	var flips []flip
	for _, c := range to.Rule {
		if from.Passes(got.Key, c) != to.Passes(got.Key, c) {
			flips = append(flips, flip{c.Text, from.Catalogue.Products[got.Key][c.Tag], to.Catalogue.Products[got.Key][c.Tag]})
		}
	}
	w.seen["flipped"] += len(flips)
	w.same(what, got.Flipped, flips)
}

func (w *week) checkMembership() {
	keys := append(slices.Clone(w.market.Keys), "never-sold")
	for _, chosen := range [][]string{nil, {"best", "rated"}} {
		request, names := object{"keys": keys}, slices.Sorted(slices.Values(w.model.Names))
		if chosen != nil {
			request["pools"], names = chosen, chosen
		}
		want := map[string][]string{}
		for _, key := range keys {
			want[key] = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !w.model.Now[name].Holds(key) })
		}
		var got struct{ Members map[string][]string }
		w.ask("POST /membership", request, &got)
		w.same(fmt.Sprint("membership of ", names), got.Members, want)
	}
}
