package headroom

import (
	"context"
	"regexp"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
)

// ownMark is in the log_comment of the statements of work that can be paused.
const ownMark = "assort upkeep"

const gaugePatience = 2 * time.Second

// processorMetric matches one figure of each processor.
var processorMetric = regexp.MustCompile(`^OSIdleTimeCPU\d+$`)

// The resources, as positions in a usage.
const (
	cpu = iota
	memory
	load
)

var resources = [...]string{cpu: "cpu", memory: "memory", load: "load"}

// usage is a percentage of each resource.
type usage [len(resources)]float64

// reading is how busy one server is.
type reading struct {
	all usage
	// The percentages of the processors and the memory that may be assort's own work's.
	ownCPU, ownMemory float64
	queries           float64 // the percentage of the processors that other queries would fill, at one each
}

// others returns what is left without assort's own work, with or without the queries beside it.
func (r reading) others(withQueries bool) usage {
	used := usage{cpu: max(0, r.all[cpu]-max(0, r.ownCPU)), memory: max(0, r.all[memory]-r.ownMemory), load: r.all[load]}
	if r.all[cpu] > 0 {
		// Nothing says whose threads are waiting, so they go by whose are running.
		used[load] *= used[cpu] / r.all[cpu]
	}
	if withQueries {
		used[cpu], used[load] = min(r.all[cpu], used[cpu]+r.queries), min(r.all[load], used[load]+r.queries)
	}
	return used
}

// gauge takes readings. A server that gives none holds nothing up.
type gauge struct {
	db      *clickhouse.DB
	metrics string   // the table of a server's figures
	machine *machine // stands in for that table on the embedded engine, which lacks it
}

func (g *gauge) read(ctx context.Context) map[string]reading {
	var (
		all      sync.WaitGroup
		mu       sync.Mutex
		readings = map[string]reading{}
	)
	ctx, cancel := context.WithTimeout(ctx, gaugePatience)
	defer cancel()
	for _, cluster := range g.db.Clusters() {
		all.Go(func() {
			nodes, err := cluster.Nodes(ctx)
			if err != nil { // the work itself will report an outage
				return
			}
			for _, node := range nodes {
				all.Go(func() {
					if r, err := g.readNode(ctx, node.DB); err == nil {
						mu.Lock()
						defer mu.Unlock()
						readings[node.Address] = r
					}
				})
			}
		})
	}
	all.Wait()
	return readings
}

func (g *gauge) readNode(ctx context.Context, db *clickhouse.DB) (r reading, err error) {
	var ours, theirs, ourBytes float64
	err = db.Row(ctx, `WITH position(Settings['log_comment'], '`+ownMark+`') > 0 AS own
		SELECT toFloat64(countIf(own)), toFloat64(countIf(NOT own)), toFloat64(sumIf(memory_usage, own))
		FROM system.processes WHERE query_id != queryID()`, &ours, &theirs, &ourBytes)
	if err != nil {
		return r, err
	}
	if g.machine != nil {
		return g.machine.read(theirs)
	}
	var (
		name              string
		value, processors float64
		m                 = map[string]float64{}
	)
	err = db.Each(ctx, "SELECT metric, value FROM "+g.metrics+" WHERE match(metric, '^(OS|CGroup|LoadAverage1$)')", func() error {
		if m[name] = value; processorMetric.MatchString(name) {
			processors++
		}
		return nil
	}, &name, &value)
	total, used := m["OSMemoryTotal"], m["OSMemoryTotal"]-m["OSMemoryAvailable"]
	if err != nil || total == 0 || processors == 0 {
		return r, err
	}
	if limit := m["CGroupMemoryTotal"]; limit > 0 && limit < total {
		total, used = limit, m["CGroupMemoryUsed"]
	}
	r.all = usage{
		cpu:    100 * min(1, m["OSUserTimeNormalized"]+m["OSNiceTimeNormalized"]+m["OSSystemTimeNormalized"]),
		memory: 100 * used / total,
		load:   loadOf(m["LoadAverage1"], m["OSProcessesRunning"], processors),
	}
	r.queries, r.ownMemory = 100*theirs/processors, 100*ourBytes/total
	if ours > 0 {
		r.ownCPU = r.all[cpu]
	}
	return r, nil
}

// loadOf counts load only while it lasts: the minute's average still holds work's
// own last step. One of the running threads is the one that counted them.
func loadOf(average, running, processors float64) float64 {
	return 100 * max(0, min(average, running-1)) / processors
}
