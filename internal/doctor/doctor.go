// Package doctor examines an installation: its config, stores, engines, disk and
// inputs. Each finding that is not well says how to mend it.
//
// It changes nothing and starts no engine, and it goes on past whatever is broken.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/assort-dev/assort/ingest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/config"
	"github.com/assort-dev/assort/internal/fleet"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/selection/upkeep"
)

// Patience is how long the checks, which run side by side, may take.
const Patience = 15 * time.Second

// Verdict is how a check came out.
type Verdict string

// The verdicts, from best to worst.
const (
	OK      Verdict = "ok"
	Warning Verdict = "warning"
	Failure Verdict = "failure"
)

// Finding is one thing that a check saw.
type Finding struct {
	Check  string  `json:"check" enum:"config,metadata,clickhouse,search,disk,inputs,generation,live,streams,kafka,redis,server" doc:"What was examined. A check may have several findings, or none if it does not apply."`
	Status Verdict `json:"status" enum:"ok,warning,failure" doc:"A failure stops builds, answers or updates. A warning costs speed, or may become a failure."`
	Detail string  `json:"detail" doc:"What was found."`
	Fix    string  `json:"fix,omitempty" doc:"What to do about a warning or a failure."`
}

// Diagnosis is all that was found.
type Diagnosis struct {
	Status   Verdict   `json:"status" enum:"ok,warning,failure" doc:"The worst status of any finding."`
	Findings []Finding `json:"findings" nullable:"false" doc:"In a fixed order of checks."`
}

// Subject is the installation to examine.
type Subject struct {
	Config string   // the file
	Data   string   // the folder
	Store  string   // the SQLite file, unless the config names a database
	Server *Running // nil if no process has the folder
}

// Running is what the process that has the folder is using.
type Running struct {
	Settings *config.Config // as it read them at its start
	Store    *meta.Store
	DB       *clickhouse.DB
	// Search returns nil if the engine is off, or embedded and not up.
	Search  func(ctx context.Context, wait bool) (*search.Client, error)
	Live    *live.Service
	Upkeep  *upkeep.Keeper // nil in a command
	Streams *ingest.Service
	Fleet   *fleet.Member // nil in a process that is alone
}

// exam is one examination. What could not be reached stays nil.
type exam struct {
	Subject
	settings *config.Config
	now      time.Time
	store    func() (*meta.Store, error)
}

// notes collects one check's findings.
type notes struct {
	check    string
	findings []Finding
}

func (n *notes) add(status Verdict, fix, format string, args ...any) {
	n.findings = append(n.findings, Finding{Check: n.check, Status: status, Detail: fmt.Sprintf(format, args...), Fix: fix})
}

func (n *notes) well(format string, args ...any) { n.add(OK, "", format, args...) }

// Examine runs every check that applies.
func (s Subject) Examine(ctx context.Context) *Diagnosis {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	e, first := &exam{Subject: s, now: time.Now()}, &notes{check: "config"}
	e.readConfig(first)

	type check struct {
		name string
		run  func(context.Context, *notes)
	}
	checks := []check{{"disk", e.disk}}
	if e.settings != nil {
		e.store = sync.OnceValues(func() (*meta.Store, error) { return e.openStore(ctx) })
		defer e.closeStore()
		checks = []check{
			{"metadata", e.metadata}, {"clickhouse", e.clickHouse}, {"search", e.search}, {"disk", e.disk}, {"inputs", e.inputs},
			{"generation", e.generation}, {"live", e.live}, {"streams", e.streams}, {"kafka", e.kafka}, {"redis", e.redis}, {"server", e.servers},
		}
	}
	results := make([]chan []Finding, len(checks))
	for i, c := range checks {
		results[i] = make(chan []Finding, 1)
		go func() {
			n := &notes{check: c.name}
			c.run(ctx, n)
			results[i] <- n.findings
		}()
	}
	// A check that hangs on a disk or in a driver is left behind.
	late, stop := context.WithTimeout(context.WithoutCancel(ctx), Patience+time.Second)
	defer stop()
	d := &Diagnosis{Status: OK, Findings: first.findings}
	for i, result := range results {
		found := []Finding{{checks[i].name, Failure, fmt.Sprintf("no answer within %v", Patience), "look at the load of the machine that it runs on, and at the network to it"}}
		select {
		case found = <-result:
		case <-late.Done():
			if len(result) > 0 {
				found = <-result
			}
		}
		d.Findings = append(d.Findings, found...)
	}
	for _, status := range []Verdict{Warning, Failure} {
		if slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Status == status }) {
			d.Status = status
		}
	}
	return d
}

func (e *exam) readConfig(n *notes) {
	settings, err := config.Load(e.Config)
	if e.settings = settings; e.Server != nil {
		e.settings = e.Server.Settings
	}
	if _, faulty := errors.AsType[*config.Faults](err); faulty {
		n.add(Failure, "mend those lines; until then nothing builds, and no server starts", "%v", err)
	} else if err != nil {
		n.add(Failure, "name a file that this user can read with --config", "%v", err)
	} else {
		n.well("%s has no faults", e.Config)
	}
}

func (e *exam) openStore(ctx context.Context) (*meta.Store, error) {
	if e.Server != nil {
		return e.Server.Store, nil
	}
	return meta.Peek(ctx, cmp.Or(e.settings.Metadata.URL, e.Store))
}

func (e *exam) closeStore() {
	if e.Server != nil {
		return
	}
	if store, err := e.store(); err == nil {
		store.Close()
	}
}
