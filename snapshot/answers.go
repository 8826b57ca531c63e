package snapshot

import (
	"time"

	"github.com/assort-dev/assort/olap"
	"github.com/assort-dev/assort/selection"
)

// Info describes a snapshot.
type Info struct {
	Day      string    `json:"day" format:"date"`
	Revision int       `json:"revision" doc:"From 1 within the day. The day's latest is the one that is read by default."`
	Version  int       `json:"version" doc:"The version of the pool that chose the members."`
	Build    int64     `json:"build"`
	Count    int       `json:"count"`
	Taken    time.Time `json:"taken,omitzero" required:"false"`
	Held     string    `json:"held,omitempty" doc:"Why the pool kept its last good members."`
}

// Cause is what decided a product's place in or out of a pool.
type Cause string

// The causes.
const (
	ByRule      Cause = "rule"
	ByRequire   Cause = "require"
	ByCap       Cause = "cap"
	ByLimit     Cause = "limit"
	ByPin       Cause = "pin"
	ByBlock     Cause = "block"
	ByCatalogue Cause = "catalogue"
	BySchedule  Cause = "schedule" // starts and ends
	ByHold      Cause = "hold"
	ByFreeze    Cause = "freeze"
	ByProposal  Cause = "proposal" // it has no accepted proposal
	ByVersion   Cause = "version"  // only in a diff
)

// Explanation says why a product was in or out of a pool.
type Explanation struct {
	Key        string            `json:"key"`
	Member     bool              `json:"member"`
	Rank       int               `json:"rank,omitempty" doc:"A member's place in the pool, from 1."`
	Cause      Cause             `json:"cause" enum:"rule,require,cap,limit,pin,block,catalogue,schedule,hold,freeze,proposal"`
	Reason     string            `json:"reason"`
	Conditions []Condition       `json:"conditions" nullable:"false" doc:"The rule's top-level conditions. Empty where the product's values are not known."`
	Requires   []Condition       `json:"requires,omitempty" doc:"Those of the pool's require and the configuration's."`
	Cap        *FullCap          `json:"cap,omitempty" doc:"The cap that turned the product away."`
	Proposal   *Proposed         `json:"proposal,omitempty" doc:"The accepted proposal that was published for it."`
	Frozen     bool              `json:"frozen,omitempty" doc:"The pool was frozen, so the conditions did not decide."`
	Score      *selection.Scored `json:"score,omitempty" doc:"Where the pool has a score. Once the day is archived, only members have one, and no shares."`
	Moved      bool              `json:"moved,omitempty" doc:"Without a day: live updates have made it join or leave since the latest snapshot."`
	NotKept    bool              `json:"not_kept,omitempty" doc:"The product was in that day's catalogue, but its values were not kept."`
	Day        string            `json:"day" format:"date"`
	Revision   int               `json:"revision,omitempty"`
	Version    int               `json:"version"`
}

// Condition is one top-level condition, as a product met it.
type Condition struct {
	Condition string `json:"condition"`
	Passed    bool   `json:"passed"`
	Value     any    `json:"value" doc:"The value of its tag, or an object by tag if it names several. Null if missing, or if it names none."`
}

// FullCap is a group that had no room.
type FullCap struct {
	Per   string `json:"per"`
	Value any    `json:"value,omitempty" doc:"Absent, as max is, where the day's values were not kept."`
	Max   *int   `json:"max,omitempty"`
}

// The sizes of a page of a diff, for each of its two lists.
const (
	DefaultDiffPage = 1000
	MaxDiffPage     = 10_000
)

// DiffRequest asks who joined and left a pool between two days.
type DiffRequest struct {
	Pool                     string
	From, To                 string // YYYY-MM-DD; by default the day with a snapshot before To, and the last with one
	FromRevision, ToRevision int    // 0 for the day's latest
	Limit                    *int   // 0 for the counts alone
	Cursor                   string
}

// Diff is a page of who joined and left.
type Diff struct {
	From         Info     `json:"from"`
	To           Info     `json:"to"`
	AddedCount   int      `json:"added_count"`
	RemovedCount int      `json:"removed_count"`
	Added        []string `json:"added" nullable:"false" doc:"In the order of to."`
	Removed      []string `json:"removed" nullable:"false" doc:"In the order of from."`
	Reasons      []Move   `json:"reasons" nullable:"false" doc:"One for each key on this page, the added first."`
	Next         string   `json:"next,omitempty" doc:"The cursor of the next page, which stays on these two snapshots. Absent on the last."`
}

// Move says why a product joined or left.
type Move struct {
	Key     string   `json:"key"`
	Member  bool     `json:"member" doc:"True if it joined."`
	Cause   Cause    `json:"cause" enum:"rule,require,cap,limit,pin,block,catalogue,schedule,hold,freeze,proposal,version"`
	Reason  string   `json:"reason"`
	Flipped []Flip   `json:"flipped,omitempty" doc:"The conditions that it passed on one day and failed on the other."`
	Cap     *FullCap `json:"cap,omitempty"`
	NotKept bool     `json:"not_kept,omitempty" doc:"Its values were not kept for the day on which it was out."`
}

// Flip is a condition, with the value that it tested on each day.
type Flip struct {
	Condition string `json:"condition"`
	From      any    `json:"from"`
	To        any    `json:"to"`
}

// The days that a history covers.
const (
	DefaultHistoryDays = 30
	MaxHistoryDays     = 366
)

// HistoryRequest asks how a pool changed over a range of days.
type HistoryRequest struct {
	Pool     string         `json:"-"`
	From     string         `json:"from,omitempty" required:"false" doc:"The first day. By default the range is 30 days long; it can be 366."`
	To       string         `json:"to,omitempty" required:"false" doc:"The last day; by default the last with a snapshot."`
	Measures []olap.Measure `json:"measures,omitempty" required:"false" doc:"Computed over each day's members, with that day's tags."`
}

// History has a point for each day with a snapshot, oldest first.
type History struct {
	Days []Point `json:"days" nullable:"false"`
}

// Point is a day's latest snapshot.
type Point struct {
	Info
	Joined   int            `json:"joined" doc:"Since the day with a snapshot before, or from nothing if none is kept."`
	Left     int            `json:"left"`
	Measures map[string]any `json:"measures,omitempty"`
	Problem  string         `json:"problem,omitempty" doc:"Why this day has no measures, such as a tag that it lacked."`
}

// MaxOverlapPools is the most pools in one Overlap.
const MaxOverlapPools = 200

// Overlap is how much pools have in common.
type Overlap struct {
	Counts map[string]int `json:"counts" doc:"The size of each pool."`
	Pairs  []Pair         `json:"pairs" nullable:"false" doc:"Every two pools, the most alike first."`
}

// Pair is two pools.
type Pair struct {
	A       string  `json:"a"`
	B       string  `json:"b"`
	Both    int     `json:"both" doc:"The products in both."`
	Jaccard float64 `json:"jaccard" doc:"Those in both over those in either; 0 if both pools are empty."`
}
