package ingest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// look has a new watcher look, as after a restart, and returns the alerts that then fire.
func (s *site) look() string {
	s.t.Helper()
	must(s.t, (&watcher{stream: s.streams[0]}).look(s.t.Context()))
	list, err := s.List(s.t.Context())
	must(s.t, err)
	var firing []string
	for _, alert := range list[0].Alerts {
		for _, subject := range alert.Subjects {
			firing = append(firing, alert.Name+":"+subject)
		}
	}
	slices.Sort(firing)
	return strings.Join(firing, " ")
}

func TestFeaturesFollowTheirWindows(t *testing.T) {
	s := newSite(t, `features: {
		views: {fn: count, window: 1h, where: "kind = 'view'"},
		sales: {fn: sum, of: paid, window: today},
		dearest: {fn: max, of: paid, window: 1h}}`)
	s.send("key,at,kind,paid", "a,2026-03-10 11:30,view,", "a,2026-03-10 11:40,order,0.1", "a,2026-03-10 09:00,order,0.2", "b,2026-03-09 23:00,order,5")
	for _, step := range []struct {
		later time.Duration
		want  string
	}{
		{0, "a map[dearest:0.1 sales:0.3 views:1];"},
		{35 * time.Minute, "a map[dearest:0.1 sales:0.3 views:0];"},
		{48 * time.Hour, "a map[dearest:<nil> sales:0 views:0];"},
		{time.Minute, ""},
	} {
		s.now, s.set = s.now.Add(step.later), nil
		s.look()
		got := ""
		for _, update := range s.set {
			got += fmt.Sprint(update.Key, " ", update.Tags, ";")
		}
		if got != step.want {
			t.Errorf("at %s, set %q, want %q", s.now, got, step.want)
		}
	}
}

func TestAFeatureThatLacksItsColumnHoldsUpNoOther(t *testing.T) {
	s := newSite(t, `features: {views: {fn: count, window: 1h}, orders: {fn: count_distinct, of: order, window: today}}`)
	s.send("key,at", "a,2026-03-10 11:30")
	if err := (&watcher{stream: s.streams[0]}).look(t.Context()); err == nil || !strings.Contains(err.Error(), "feature orders") {
		t.Errorf("the missing column gave %v", err)
	}
	if len(s.set) != 1 || fmt.Sprint(s.set[0].Tags) != "map[views:1]" {
		t.Errorf("set %v", s.set)
	}
}

func TestAlertsFireAndClear(t *testing.T) {
	s := newSite(t, `{cumulative: [litres], alerts: {
		leak: {fn: sum, of: litres, window: 1h, per: key, above: 100},
		slow: {fn: count, window: 1h, below: 2},
		quiet: {silent: 3h}}}`)
	s.send("key,at,litres", "a,2026-03-10 10:00,1000", "a,2026-03-10 11:30,1200", "b,2026-03-10 10:00,50", "b,2026-03-10 11:30,60", "c,2026-03-10 08:00,5")
	for _, step := range []struct {
		later     time.Duration
		row, want string
	}{
		{0, "", "leak:a quiet:c"},
		{time.Hour, "c,2026-03-10 12:59,6", "slow:"},
		{72 * time.Hour, "", "quiet:a quiet:b quiet:c slow:"},
		{72 * time.Hour, "b,2026-03-16 12:59,61", "quiet:a quiet:c slow:"},
	} {
		s.now = s.now.Add(step.later)
		s.send("key,at,litres", step.row)
		if got := s.look(); got != step.want {
			t.Errorf("at %s, %q are firing, want %q", s.now, got, step.want)
		}
	}
}
