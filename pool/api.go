package pool

import (
	"time"

	"github.com/assort-dev/assort/snapshot"
)

// Definition says which products a pool holds. Snapshots store it too.
type Definition = snapshot.Definition

// Cap limits the members that share a tag's value.
type Cap = snapshot.Cap

// Draft is an edit of a pool.
type Draft struct {
	Definition
	Description *string `json:"description,omitempty" required:"false" doc:"Left out, it stays as it was."`
	Team        *string `json:"team,omitempty" required:"false" doc:"The team that may edit the pool. Left out, it stays as it was; a new pool goes to its author's team."`
	Note        string  `json:"note,omitempty" required:"false" doc:"Why this version was made."`
	Base        *int    `json:"base,omitempty" required:"false" doc:"The version that was edited, or 0 for a new pool. If it is no longer the latest, the answer is 409."`
}

// VersionInfo says who made a version, when and why.
type VersionInfo struct {
	Version int       `json:"version"`
	Author  string    `json:"author"`
	Saved   time.Time `json:"saved"`
	Note    string    `json:"note,omitempty"`
}

// Version is a pool as one edit left it.
type Version struct {
	Name string `json:"name"`
	VersionInfo
	Description string `json:"description,omitempty"`
	Team        string `json:"team,omitempty"`
	Definition
}

// Pool is a pool's latest version, and what is published of it.
type Pool struct {
	Version
	Published *Publication `json:"published,omitempty" doc:"Absent if consumers cannot see the pool."`
	Request   *Approval    `json:"request,omitempty" doc:"The request to publish that awaits a decision."`
	Uses      []string     `json:"uses,omitempty" doc:"The pools that the latest version names."`
	UsedBy    []string     `json:"used_by,omitempty" doc:"The pools that name this one."`
	Unknown   Unknown      `json:"unknown,omitzero" required:"false"`
	Unfilled  *Unfilled    `json:"unfilled,omitempty" doc:"The places that the published members leave over, under the limit and caps. Only a read of the pool gives it."`

	NeedsApproval bool `json:"needs_approval,omitempty" doc:"Whether a second person has to approve each publish."`
}

// Unknown is the pinned and blocked keys that are not in the catalogue.
type Unknown struct {
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
}

// Publication is what consumers see of a pool.
type Publication struct {
	Version int       `json:"version"`
	Count   int       `json:"count"`
	Day     string    `json:"day" format:"date"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
	Active  bool      `json:"active" doc:"False outside starts and ends."`
	Frozen  bool      `json:"frozen,omitempty" doc:"Whether it keeps its list through builds and live updates."`
	Flag    *Flag     `json:"flag,omitempty"`
}

// The kinds of Flag.
const (
	Broken     = "broken"     // the definition no longer fits the catalogue
	Shrunk     = "shrunk"     // the definition now gives no members, or sharply fewer
	Unverified = "unverified" // a require cannot be evaluated, so no product is known to pass it
)

// Flag says why a pool does not hold what its definition gives.
type Flag struct {
	Kind   string    `json:"kind" enum:"broken,shrunk,unverified"`
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
}

// Summary is one pool in a list.
type Summary struct {
	Name        string       `json:"name"`
	Description string       `json:"description,omitempty"`
	Team        string       `json:"team,omitempty"`
	Version     int          `json:"version" doc:"The latest version."`
	Published   *Publication `json:"published,omitempty"`
	Author      string       `json:"author,omitempty" doc:"With overview: who saved the latest version."`
	Tags        []string     `json:"tags,omitempty" doc:"With overview: the served tags that its latest or published version uses."`
	Trend       []int        `json:"trend,omitempty" doc:"With overview: its size on each of the last 14 days that has a snapshot, oldest first."`
}

// ListRequest narrows a list of pools.
type ListRequest struct {
	Tag      string // only those whose latest or published version uses this tag
	Team     string
	Flagged  bool
	Overview bool // adds each pool's author and trend
}

// Comparison is how two versions differ.
type Comparison struct {
	From    int           `json:"from"`
	To      int           `json:"to"`
	Changes []FieldChange `json:"changes"`
}

// FieldChange is one field that differs. Lists of keys give Added and Removed
// in place of From and To; if neither is there, only their order changed.
type FieldChange struct {
	Field   string   `json:"field"`
	From    any      `json:"from,omitempty"`
	To      any      `json:"to,omitempty"`
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
}

// RestoreRequest saves an earlier version again, as the latest.
type RestoreRequest struct {
	Version int    `json:"version"`
	Base    *int   `json:"base,omitempty" required:"false" doc:"The version believed to be the latest."`
	Note    string `json:"note,omitempty" required:"false"`
}

// Effect is what a publish does to one pool.
type Effect struct {
	Pool      string   `json:"pool"`
	Before    int      `json:"before"`
	Count     int      `json:"count"`
	Join      int      `json:"join"`
	Leave     int      `json:"leave"`
	Joining   []string `json:"joining" doc:"The first keys that join, in rank order: 20, unless a preview asks for more."`
	Leaving   []string `json:"leaving" doc:"The first keys that leave, likewise."`
	Reordered bool     `json:"reordered,omitempty" doc:"Whether members that stay change places."`
	Warning   string   `json:"warning,omitempty" doc:"Why publishing needs force."`
}

// Preview is what publishing a version would do.
type Preview struct {
	Version int `json:"version"`
	Effect
	Matched    int          `json:"matched" doc:"Products that meet the rule, before caps and limit."`
	Active     bool         `json:"active" doc:"False outside starts and ends, when the pool is empty."`
	AtStart    *Effect      `json:"at_start,omitempty" doc:"Before starts: who would join then, on today's data."`
	Frozen     bool         `json:"frozen,omitempty" doc:"Whether the pool would be frozen."`
	Proposals  *OfferEffect `json:"proposals,omitempty" doc:"For a pool that takes proposals: the candidates and fields that would be published."`
	Unknown    Unknown      `json:"unknown,omitzero" required:"false"`
	Unfilled   *Unfilled    `json:"unfilled,omitempty" doc:"The places left over, under the limit and caps. Before starts: those that would be left then."`
	Dependants []Effect     `json:"dependants,omitempty" doc:"The pools that would change with it."`
	Token      string       `json:"token" doc:"Send it with the publish to be sure of publishing this very diff."`
}

// PublishRequest asks to publish a pool's latest version.
type PublishRequest struct {
	Force   bool   `json:"force,omitempty" required:"false" doc:"Publish even if that empties or sharply shrinks the pool."`
	Version int    `json:"version,omitempty" required:"false" doc:"409 unless this is the latest version."`
	Token   string `json:"token,omitempty" required:"false" doc:"From a preview. 409 if the diff is no longer that one."`
}

// Outcome answers a publish or an approval.
type Outcome struct {
	State string `json:"state" enum:"published,pending" doc:"pending means that nothing changes until someone approves."`
	Preview
	Request *Approval `json:"request,omitempty"`
}

// The states of an Outcome or an Approval.
const (
	Published = "published"
	Pending   = "pending"
	Approved  = "approved"
	Rejected  = "rejected"
	Lapsed    = "lapsed"
)

// Approval is a request to publish, and what became of it.
type Approval struct {
	ID        int64      `json:"id"`
	Pool      string     `json:"pool"`
	State     string     `json:"state" enum:"pending,approved,rejected,lapsed"`
	Preview   Preview    `json:"preview" doc:"The version and diff to be approved."`
	Force     bool       `json:"force,omitempty"`
	Requester string     `json:"requester"`
	Requested time.Time  `json:"requested"`
	Decider   string     `json:"decider,omitempty"`
	Decided   *time.Time `json:"decided,omitempty"`
	Note      string     `json:"note,omitempty" doc:"The decider's words, or why the request lapsed."`
}

// Decision approves or rejects a pool's pending request.
type Decision struct {
	Request int64  `json:"request" doc:"The id of the request that was reviewed."`
	Note    string `json:"note,omitempty" required:"false"`
}

// MembersRequest asks for a page of a pool's members.
type MembersRequest struct {
	Pool     string
	Day      string // YYYY-MM-DD; "" for the current members
	Revision int    // of that day or the one being served; 0 for the latest
	Columns  []string
	Limit    *int // DefaultPage if nil; 0 for the count alone
	Cursor   string
}

// Members is a page of a pool's members, in the pool's order.
type Members struct {
	Count        int      `json:"count"`
	Keys         []string `json:"keys"`
	Items        []Item   `json:"items,omitzero" required:"false" doc:"With columns, and for a pool that takes proposals."`
	Next         string   `json:"next,omitempty" doc:"The cursor of the next page, which stays on these members. Absent on the last."`
	Version      int      `json:"version"`
	Day          string   `json:"day" format:"date"`
	ChangesAfter string   `json:"changes_after,omitempty" doc:"Where the change feed takes up from these members."`
	Flag         *Flag    `json:"flag,omitempty"`

	// ETag is a strong entity tag of this page, with its quotes.
	ETag string `json:"-"`
}

// Item is a member and its tags.
type Item struct {
	Key  string         `json:"key"`
	Tags map[string]any `json:"tags" doc:"A missing value is null."`

	Merchant string         `json:"merchant,omitempty" doc:"Whose proposal was accepted for it."`
	Fields   map[string]any `json:"fields,omitempty" doc:"The fields of that proposal, as they were published."`
}

// ChangesRequest asks for a page of a pool's change feed.
type ChangesRequest struct {
	Pool  string
	After string // "" to start from the empty pool
	Limit *int   // DefaultPage if nil
}

// Changes is a page of a pool's change feed.
type Changes struct {
	Changes   []Change `json:"changes"`
	Next      string   `json:"next" doc:"Send it as after, now if more is true and later if not."`
	More      bool     `json:"more" doc:"Whether further changes are waiting."`
	Reordered bool     `json:"reordered" doc:"Whether members that stayed have changed places. Changes carry no ranks: for the order, read the members again."`
}

// Change is a product joining or leaving.
type Change struct {
	Key    string `json:"key"`
	Member bool   `json:"member"`
}

// MembershipRequest asks which pools hold some products.
type MembershipRequest struct {
	Keys  []string `json:"keys"`
	Pools []string `json:"pools,omitempty" required:"false" doc:"Every published pool if left out."`
}

// Membership is the shape of the JSON that AppendMembership writes.
type Membership struct {
	Members map[string][]string `json:"members" doc:"The pools of each key that was asked for, by name; [] if it is in none."`
}
