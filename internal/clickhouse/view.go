package clickhouse

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
)

// incomplete is in the error of a read that met a copy with too few rows, or too many.
const incomplete = "has an incomplete copy"

// view is a cluster and its copies of one table, as last seen.
type view struct {
	*cluster
	table  string
	groups [][]member
}

type member struct {
	*server
	*serverState
	tableCopy
}

func (m member) holds(rows uint64) bool { return m.down == nil && m.present && m.rows == rows }

// entry reports whether queries of the whole table can be sent to the server.
func (m member) entry() bool { return m.down == nil && m.front }

func (c *cluster) view(table string) view {
	v := view{cluster: c, table: table}
	for _, s := range c.list() {
		if s.Replica == 1 {
			v.groups = append(v.groups, nil)
		}
		state := s.state()
		v.groups[len(v.groups)-1] = append(v.groups[len(v.groups)-1], member{s, state, state.copies[table]})
	}
	return v
}

// outage is nil if every shard has a server that answers.
func (v view) outage() error {
	if cause := v.unlisted.Load(); v.groups == nil && cause != nil {
		return fault.Unavailable("none of its servers answers (%w)", *cause)
	} else if v.groups == nil {
		return fault.Unavailable("none of its servers has answered yet")
	}
	for i, group := range v.groups {
		if !slices.ContainsFunc(group, func(m member) bool { return m.down == nil }) {
			return fault.Unavailable("no server of shard %d answers (%w)", i+1, group[0].down)
		}
	}
	return nil
}

// shares returns how many rows a whole copy of each shard has. They are the
// counts, one from each shard, that come to the table's rows.
func (v view) shares(rows uint64) ([]uint64, error) {
	if err := v.outage(); err != nil {
		return nil, err
	}
	sums := map[uint64][]uint64{0: nil}
	for i, group := range v.groups {
		next := map[uint64][]uint64{}
		for sum, shares := range sums {
			for _, m := range group {
				if m.holds(m.rows) {
					next[sum+m.rows] = append(slices.Clip(shares), m.rows)
				}
			}
		}
		if shares, whole := sums[rows]; whole && len(next) == 0 { // a shard that was added since
			next[rows] = append(shares, 0)
		}
		if sums = next; len(sums) == 0 {
			return nil, fault.Unavailable("no server of shard %d that answers has table %s", i+1, v.table)
		}
		// Only wrong copies multiply the sums, and they are nearly always the smaller.
		const mostSums = 1024
		if len(sums) > mostSums {
			for _, sum := range slices.Sorted(maps.Keys(sums))[:len(sums)-mostSums] {
				delete(sums, sum)
			}
		}
	}
	if shares, found := sums[rows]; found {
		return shares, nil
	}
	return nil, fault.Unavailable("the servers that answer have %d of the %d rows of table %s", slices.Max(slices.Collect(maps.Keys(sums))), rows, v.table)
}

// settings keep a read that is sent to one server to the whole copies.
//
// ClickHouse itself passes over a replica that is dead or lacks the table, but
// not one that has lost rows. So each replica counts its own as it is read, and
// the read is steered to those that will pass.
func (v view) settings(via member, shares []uint64) Settings {
	local := sqltext.Name(v.db.Database()) + "." + v.db.Local(v.table)
	counts := sqltext.Join(shares, func(rows uint64) string { return strconv.FormatUint(rows, 10) })
	// A scalar subquery would not do: the first server sends its own result to the rest.
	check := fmt.Sprintf("0 IN (SELECT throwIf(count() != [%s][greatest(shardNum(), 1)], %s) FROM %s SETTINGS additional_table_filters = {})",
		counts, sqltext.String("a server "+incomplete+" of table "+v.table), local)
	settings := Settings{"additional_table_filters": fmt.Sprintf("{%s: %s}", sqltext.String(v.db.Database()+"."+v.db.Local(v.table)), sqltext.String(check))}

	ownWhole, anyWrong := via.holds(shares[via.Shard-1]), false
	merit := make([]int, len(slices.MaxFunc(v.groups, func(a, b []member) int { return len(a) - len(b) })))
	for i, group := range v.groups {
		for replica, m := range group {
			switch {
			case ownWhole && m.Shard == via.Shard:
			case m.holds(shares[i]):
				merit[replica] += 2
			case m.holds(m.rows):
				merit[replica], anyWrong = merit[replica]-2*len(v.groups), true
			}
		}
	}
	merit[via.Replica-1]++ // which spreads reads over replicas as they are spread over servers
	settings["load_balancing"], settings["load_balancing_first_offset"] = "first_or_random", slices.Index(merit, slices.Max(merit))
	// Or a replica that was down a minute ago would come after one that is wrong now.
	settings["distributed_replica_max_ignored_errors"] = 1000
	settings["prefer_localhost_replica"] = ownWhole
	if anyWrong {
		settings["use_hedged_requests"] = false
	}
	return settings
}

// cost guesses how long a read would take by way of one server. A small one
// goes by the round trip, and a large one by how many shards share it.
func (v view) cost(via member, work time.Duration) time.Duration {
	return time.Duration(1+via.reading.Load()+int64(via.others)) * (via.latency + work/time.Duration(len(v.groups)))
}

// stale reports whether the counts should be taken again.
func (v view) stale() bool {
	return slices.ContainsFunc(slices.Concat(v.groups...), func(m member) bool { return m.down == nil && time.Since(m.counted) > countAge })
}

// ClickHouse's codes.
const (
	// UnknownTable is the Code of a statement about a table that is not there.
	UnknownTable = 60
	// Thrown is the Code of throwIf.
	Thrown = 395

	memoryLimited = 241
	accessDenied  = 497
)

// brokenCodes say that a server, or one that it asked, failed for a reason of its own.
var brokenCodes = []int{
	3, 32, 33, // the answer or a file ended early
	40, 107, 246, // a part is damaged
	198, 209, 210, 1000, // the network
	202,      // too many queries
	236, 394, // it is shutting down
	279, 369, 519, // no replica of a shard answers, or all are stale
	667, // it is starting
}

// outageOf marks an error as an outage if it is a server's own failure.
func outageOf(err error) error {
	code := Code(err)
	if slices.Contains(brokenCodes, code) || code == memoryLimited && strings.Contains(Message(err), "(total)") ||
		code == Thrown && strings.Contains(Message(err), incomplete) {
		return fault.Unavailable("ClickHouse could not finish the read: %w", err)
	}
	return err
}
