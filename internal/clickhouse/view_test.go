package clickhouse

import (
	"strings"
	"testing"
	"time"
)

func TestReadsGoByLoadAndSize(t *testing.T) {
	at := func(latency time.Duration, others int) member {
		return member{server: &server{}, serverState: &serverState{latency: latency, others: others}}
	}
	small, large := view{groups: make([][]member, 1)}, view{groups: make([][]member, 8)}
	near, far := at(time.Millisecond, 0), at(20*time.Millisecond, 0)
	for name, costs := range map[string][2]time.Duration{
		"a small read goes to the nearer cluster": {small.cost(near, time.Millisecond), large.cost(far, time.Millisecond)},
		"a large read goes to more shards":        {large.cost(far, time.Second), small.cost(near, time.Second)},
		"a busy server gives way to an idle one":  {small.cost(far, time.Millisecond), small.cost(at(time.Millisecond, 15), time.Millisecond)},
	} {
		if costs[0] >= costs[1] {
			t.Errorf("%s: it costs %v there, and %v at the other", name, costs[0], costs[1])
		}
	}
}

func TestFaultsInTheListOfClustersAreNamed(t *testing.T) {
	east := ClusterConfig{Name: "east", Addresses: []string{"a:9000"}}
	for want, config := range map[string]Config{
		"addresses: with `clusters`":       {Addresses: []string{"b:9000"}, Clusters: []ClusterConfig{east}},
		"name: give up to 40":              {Clusters: []ClusterConfig{{Addresses: east.Addresses}}},
		"name: another cluster":            {Clusters: []ClusterConfig{east, {Name: "east", Addresses: []string{"b:9000"}}}},
		"addresses: give the host:port":    {Clusters: []ClusterConfig{{Name: "east"}}},
		"addresses: a server can be in":    {Clusters: []ClusterConfig{east, {Name: "west", Addresses: east.Addresses}}},
		"addresses: several servers need":  {Clusters: []ClusterConfig{{Name: "east", Addresses: []string{"a:9000", "b:9000"}}}},
		"addresses: each must be the host": {Clusters: []ClusterConfig{{Name: "east", Addresses: []string{"a"}}}},
	} {
		if err := config.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}
