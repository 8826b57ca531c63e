package pool

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

// stockedShop has products p00 and on, all with stock, which is live.
func stockedShop(t *testing.T, products int) *shop {
	s := newShop(t)
	s.sources.Tags = map[string]widetable.TagConfig{"stock": {Live: true}}
	s.build(stocked(products, products))
	return s
}

func (s *shop) update(updates ...live.Update) {
	s.t.Helper()
	result, err := s.live.Apply(s.ctx, updates)
	check(s.t, err)
	same(s.t, "the rejected updates", result.Rejected, nil)
}

// setStock takes keys set apart by spaces.
func (s *shop) setStock(keys string, stock int64) {
	s.t.Helper()
	var updates []live.Update
	for key := range strings.FieldsSeq(keys) {
		updates = append(updates, live.Update{Key: key, Tags: map[string]any{"stock": stock}})
	}
	s.update(updates...)
}

// serve runs the Service until the test ends or stop is called.
func (s *shop) serve() (stop func()) {
	ctx, cancel := context.WithCancel(s.ctx)
	var work sync.WaitGroup
	work.Go(func() { s.Run(ctx) })
	stop = func() { cancel(); work.Wait() }
	s.t.Cleanup(stop)
	return stop
}

func (s *shop) await(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("waited in vain until %s", what)
		}
	}
}

func randomDefinition(random *rand.Rand, keys []string) Definition {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	some := func(from []string, most int) (picked []string) {
		for range random.IntN(most + 1) {
			picked = append(picked, pick(from))
		}
		return picked
	}
	rules := slices.Sorted(maps.Keys(modelRules))
	d := Definition{
		Rule: pick(rules), Require: pick([]string{"", "", "eco", "size >= 2"}), Include: some(keys, 4),
		Sort: some(strings.Fields("brand -brand size -size price -price -weight eco -listed seen -sku"), 3),
	}
	if d.Exclude = without(some(keys, 4), d.Include); random.IntN(4) > 0 {
		d.Limit = new(1 + random.IntN(40))
	}
	for _, per := range some([]string{"brand", "size", "colours", "listed"}, 2) {
		d.Caps = append(d.Caps, Cap{Per: per, Max: 1 + random.IntN(12), Overrides: map[string]int{modelTags[per][0]: random.IntN(20)}})
	}
	return d
}

var liveSeed = flag.Uint64("seed", 1, "the seed of the random test")

// There are more products than a pool keeps in reserve, and some rounds change nearly all of them.
func TestAfterAnyUpdatesMembersAreThoseOfAFreshChoiceAndTheFeedReplaysToThem(t *testing.T) {
	t.Parallel()
	seed := *liveSeed
	t.Log("seed", seed)
	s, random, names := newShop(t), rand.New(rand.NewPCG(seed, 2)), slices.Sorted(maps.Keys(modelTags))
	value := func(name string) string { return modelTags[name][random.IntN(len(modelTags[name]))] }
	var (
		products []product
		keys     []string
	)
	csv := "sku," + strings.Join(names, ",")
	for _, i := range random.Perm(900) {
		p := product{"sku": fmt.Sprint("k", i)}
		csv += " " + p["sku"]
		for _, name := range names {
			p[name] = value(name)
			csv += "," + p[name]
		}
		products, keys = append(products, p), append(keys, p["sku"])
	}
	s.require, s.config.MaxShrinkPercent = "not recalled", new(100.0)
	s.sources.Tags = map[string]widetable.TagConfig{"colours": {Type: tags.List, Separator: "|", Live: true}, "weight": {Type: tags.Float, Live: true}}
	changing := []string{"colours", "weight", "brand", "eco", "price", "recalled"}
	for _, name := range changing[2:] {
		s.sources.Tags[name] = widetable.TagConfig{Live: true}
	}
	s.build(csv)

	modelled := map[string]Definition{}
	for i := range 12 {
		modelled[fmt.Sprint("m", i)] = randomDefinition(random, keys)
		s.put(fmt.Sprint("m", i), modelled[fmt.Sprint("m", i)])
	}
	score := &selection.Score{Parts: []selection.ScorePart{{Tag: "size"}, {Tag: "listed", Weight: new(-0.5)}}}
	liveScore := &selection.Score{Parts: []selection.ScorePart{{Tag: "price"}, {Tag: "size"}}, Within: "brand"}
	others := []Definition{
		{Rule: "in pool 'm0' or (price < 3 and not in pool 'm1' and size = 1)", Sort: []string{"-price"}, Limit: new(50)},
		{Rule: "not in pool 'o0' and in pool 'm2'"},
		{Rule: "brand contains 'OR' or brand is missing or price in (1.25, 7) and not weight > 1", Score: score, Limit: new(30)},
		{Rule: "brand > 'B' and colours has none ('blue') and in pool 'o2' on '2026-03-01' or colours is missing", Score: liveScore, Limit: new(30)},
	}
	all := slices.Sorted(maps.Keys(modelled))
	for i, d := range others {
		all = append(all, fmt.Sprint("o", i))
		s.put(fmt.Sprint("o", i), d)
	}

	replicas, cursors, orders := map[string]replica{}, map[string]string{}, map[string][]string{}
	for round := range 24 {
		var updates []live.Update
		name, size := changing[random.IntN(len(changing))], []int{1, 10, 100, 800}[random.IntN(4)]
		oneValue := value(name)
		for _, at := range random.Perm(len(products))[:size] {
			if round%2 == 0 {
				name = changing[random.IntN(len(changing))]
				oneValue = value(name)
			}
			products[at][name] = oneValue
			update := live.Update{Key: keys[at], Tags: map[string]any{name: oneValue}}
			switch {
			case oneValue == "":
				update.Tags[name] = nil
			case name == "colours":
				update.Tags[name] = strings.Split(oneValue, "|")
			case name != "brand":
				update.Tags[name] = json.RawMessage(oneValue)
			}
			updates = append(updates, update)
		}
		s.update(updates...)
		switch round {
		case 7, 19:
			s.restart()
		case 11:
			s.build(csv)
		case 15:
			must(s.builder.Rollback(s.ctx))
		}
		in := s.membership(s.ctx, MembershipRequest{Keys: keys})
		for _, name := range all {
			page := s.page(name)
			what := fmt.Sprintf("in round %d, of %s, ", round, name)
			switch d, known := modelled[name]; {
			case page.Flag != nil: // a generation emptied it
			case known:
				same(t, what+"the members", page.Keys, modelMembers(products, d))
			case round%3 == 2:
				fresh := must(s.Preview(s.ctx, name, 20))
				same(t, what+"who would join and leave at a fresh choice", append(fresh.Joining, fresh.Leaving...), nil)
				same(t, what+"whether a fresh choice would reorder", fresh.Reordered, false)
			}
			if replicas[name] == nil {
				replicas[name] = replica{}
			}
			var reordered bool
			cursors[name], reordered = replicas[name].follow(s, name, cursors[name], 300)
			same(t, what+"the replayed feed", replicas[name].keys(), slices.Sorted(slices.Values(page.Keys)))
			stayed, stays := without(orders[name], without(orders[name], page.Keys)), without(page.Keys, without(page.Keys, orders[name]))
			if orders[name] = page.Keys; !reordered && !slices.Equal(stayed, stays) {
				t.Fatalf("%sthe feed is silent on a change of order", what)
			}
			for _, key := range keys {
				if slices.Contains(in[key], name) != replicas[name][key] {
					t.Fatalf("%sthe membership of %s is wrong", what, key)
				}
			}
		}
	}
}

func TestAProductThatSellsOutGivesItsPlaceToTheNext(t *testing.T) {
	t.Parallel()
	s := stockedShop(t, 6)
	s.put("top", Definition{Rule: "stock > 0", Sort: []string{"rank"}, Limit: new(2)})
	s.put("rest", Definition{Rule: "not in pool 'top' and rank < 4"})
	s.put("pinned", Definition{Rule: "rank = 5", Include: []string{"p00"}, Require: "stock > 0"})
	s.put("frozen", Definition{Rule: "rank < 9", Require: "stock > 0", Limit: new(2), Frozen: true})
	s.put("still", Definition{Rule: "rank < 2"})
	s.events()

	s.setStock("p00", 0)
	s.holds("top", "p01 p02")
	s.holds("rest", "p00 p03")
	s.holds("pinned", "p05")
	s.holds("frozen", "p01")
	same(t, "the webhooks", s.events(), []string{"members_changed frozen", "members_changed pinned", "members_changed rest", "members_changed top"})
	same(t, "the snapshots", len(must(s.deps.Snapshots.List(s.ctx, "top", nil, 9))), 1)
	same(t, "the day's members", must(s.Members(s.ctx, MembersRequest{Pool: "top", Day: "2026-03-01"})).Keys, []string{"p00", "p01"})
	for key, want := range map[string]string{
		"p00": "it fails the rule: stock > 0 (it has 0); live updates have taken it out since the day's snapshot",
		"p02": "it meets the rule; live updates have brought it in since the day's snapshot",
		"p03": "it ranks past the limit of 2",
	} {
		same(t, "the reason of "+key, must(s.Explain(s.ctx, "top", "", 0, key)).Reason, want)
	}
	same(t, "the reason of a frozen member", must(s.Explain(s.ctx, "frozen", "", 0, "p00")).Cause, "require")
	same(t, "a dependant's condition", must(s.Explain(s.ctx, "rest", "", 0, "p02")).Conditions[0].Passed, false)

	s.setStock("p00", 1)
	s.restart()
	s.holds("top", "p00 p01")
	s.holds("frozen", "p00 p01")
	s.holds("pinned", "p00 p05")
}

func TestLiveUpdatesEmptyAPoolPastTheShrinkGuard(t *testing.T) {
	t.Parallel()
	s := stockedShop(t, 3)
	s.put("p", Definition{Rule: "stock > 0"})
	s.setStock("p00 p01 p02", 0)
	s.build(stocked(3, 3))
	s.holds("p", "")
	s.flagged("p", "", "")
}

func TestAHeldPoolLosesWhatSellsOutButNotWhatOnlyTheBuildSaysHas(t *testing.T) {
	t.Parallel()
	s := stockedShop(t, 3)
	s.put("p", Definition{Rule: "stock > 0 and rank < 9"})
	s.build(stocked(3, 0))
	s.flagged("p", Shrunk, "emptied")
	s.setStock("p01", 0)
	s.holds("p", "p00 p02")
	same(t, "the reason", must(s.Explain(s.ctx, "p", "", 0, "p01")).Cause, "rule")
	s.build(stocked(3, 0))
	s.holds("p", "p00 p02")
	s.setStock("p01", 2)
	s.holds("p", "p00 p01 p02")
}

func TestACursorStaysOnItsMembersWhileThePoolChurns(t *testing.T) {
	t.Parallel()
	s := stockedShop(t, 6)
	s.put("p", Definition{Rule: "stock > 0", Sort: []string{"-stock"}})
	s.setStock("p05", 9)
	page, read := must(s.Members(s.ctx, MembersRequest{Pool: "p", Limit: new(2)})), []string(nil)
	for i := int64(0); ; i++ {
		if read = append(read, page.Keys...); page.Next == "" {
			break
		}
		s.setStock("p04", 10+i)
		s.setStock("p00", 0)
		page = must(s.Members(s.ctx, MembersRequest{Pool: "p", Limit: new(2), Cursor: page.Next}))
	}
	same(t, "the pages", read, strings.Fields("p05 p00 p01 p02 p03 p04"))
	changes := must(s.Changes(s.ctx, ChangesRequest{Pool: "p", After: page.ChangesAfter}))
	same(t, "the changes since", changes.Changes, []Change{{"p00", false}})
	same(t, "whether the order changed", changes.Reordered, true)

	s.restart()
	same(t, "the changes that a restart made", must(s.Changes(s.ctx, ChangesRequest{Pool: "p", After: changes.Next})).Next, changes.Next)
}

func TestAServerFollowsUnaskedAndAnnouncesTheLastChangeOfABurst(t *testing.T) {
	t.Parallel()
	s := stockedShop(t, 20)
	s.put("p", Definition{Rule: "stock > 0"})
	s.serve()
	var row poolRow
	for i := range int64(10) {
		s.setStock(fmt.Sprintf("p%02d", i), 0)
		s.await("the change is stored", func() bool {
			check(t, s.store.DB(s.ctx).Take(&row).Error)
			return row.FeedHead == i+2
		})
	}
	s.await("all is announced", func() bool {
		check(t, s.store.DB(s.ctx).Take(&row).Error)
		return row.FeedTold == row.FeedHead
	})
	// Nothing sends them, as when a receiver is down.
	same(t, "the outbox", s.events(), []string{"published p", "members_changed p", "members_changed p"})
	same(t, "the members", s.page("p").Count, 10)
}
