package meta

import (
	"time"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
)

// State is how far a build has come.
type State string

// The states of a build. Only a held one changes state after it has ended.
const (
	Running   State = "running"
	Published State = "published"
	Held      State = "held"
	Failed    State = "failed"
)

// Build is the record of one build, as the API gives it.
type Build struct {
	ID         int64      `json:"id"`
	State      State      `json:"state" enum:"running,published,held,failed"`
	Day        tags.Date  `json:"day" format:"date" doc:"The business day that the build serves."`
	Serving    bool       `json:"serving" doc:"Whether requests are answered from this build."`
	RolledBack bool       `json:"rolled_back,omitempty" doc:"Whether it was taken out of service by a rollback."`
	Expired    bool       `json:"expired,omitempty" doc:"Whether it was held for too long to be released."`
	Started    time.Time  `json:"started"`
	Finished   *time.Time `json:"finished,omitempty"`
	Report
	Categories []Category `json:"categories,omitempty" doc:"What each engine holds of each leaf of the category tree. Lists of builds leave it out."`

	// Peaks holds the greatest value of each numeric tag, by tags.Key of its
	// name, for later builds to compare with.
	Peaks map[string]float64 `json:"-"`
}

// Report is what a build found. It is stored under these JSON names, which
// therefore never change.
type Report struct {
	Products    uint64                    `json:"products"`
	Error       string                    `json:"error,omitempty" doc:"Why the build failed or is held."`
	Scheduled   bool                      `json:"scheduled,omitempty" doc:"Whether the schedule started it."`
	Forced      bool                      `json:"forced,omitempty" doc:"Whether it was started with force."`
	Interrupted bool                      `json:"interrupted,omitempty" doc:"Whether it failed because its server, or one of a ClickHouse cluster, stopped or died."`
	Stage       string                    `json:"stage,omitempty" doc:"The stage that is running, or in which the build failed."`
	Progress    string                    `json:"progress,omitempty" doc:"How far a running stage has come, in words."`
	Fraction    float64                   `json:"fraction,omitempty" doc:"The same from 0 to 1, where that is known."`
	Stages      []Stage                   `json:"stages,omitempty" doc:"The stages that have ended."`
	Sources     []generation.SourceReport `json:"sources" nullable:"false"`
	Holds       []Hold                    `json:"holds,omitempty" doc:"Why the build is held. They become warnings if it is published."`
	Warnings    []string                  `json:"warnings,omitempty"`
	Drift       Drift                     `json:"drift,omitzero" required:"false" doc:"How the tags differ from those being served when the build began."`
	Unchanged   []string                  `json:"unchanged,omitempty" doc:"Sources whose files are the same as in the build then being served."`
	Repairs     []generation.Repair       `json:"repairs,omitempty" doc:"Categories that an engine first held wrongly."`
	Clusters    []string                  `json:"clusters,omitempty" doc:"The ClickHouse clusters that hold it, where there are several. One that missed it is added once it has caught up."`
	Pools       PoolReport                `json:"pools,omitzero" required:"false" doc:"What publishing the build did to the pools."`
}

// PoolReport is how the pools took a build.
type PoolReport struct {
	Snapshots int      `json:"snapshots" doc:"The pools of which it took a snapshot."`
	Flagged   []string `json:"flagged,omitempty" doc:"Those that kept their last good members. The warnings say why."`
}

// Stage is the time that one stage of a build took.
type Stage struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

// Hold is one reason to keep a build back for a person.
type Hold struct {
	Check  string `json:"check" doc:"empty, late, stale, rejects, fall, missing, past_day or overtaken."`
	Reason string `json:"reason"`
}

// Drift is how the tags of two generations differ.
type Drift struct {
	Added   []string  `json:"added,omitempty"`
	Removed []string  `json:"removed,omitempty"`
	Retyped []Retyped `json:"retyped,omitempty"`
}

// Retyped is a tag whose type has changed.
type Retyped struct {
	Tag  string    `json:"tag"`
	From tags.Type `json:"from"`
	To   tags.Type `json:"to"`
}

// Category counts the products of one leaf of the category tree.
type Category struct {
	Category   string  `json:"category"`
	Source     uint64  `json:"source"`
	ClickHouse uint64  `json:"clickhouse"`
	Search     *uint64 `json:"search" doc:"Null where the search engine does not hold this build."`
}

// waiveHolds keeps the reasons for holding a build as warnings.
func (r *Report) waiveHolds() {
	for _, hold := range r.Holds {
		r.Warnings = append(r.Warnings, hold.Reason)
	}
	r.Holds, r.Error = nil, ""
}
