// Package snapshot keeps what each pool held at each build and publish, and
// answers questions about it: who joined or left and why, why one product was
// in or out, how a pool grew, and how pools overlap.
//
// A snapshot is a list of product numbers, a generation and the live values of
// its moment, so taking one copies no rows, and it never changes once written. Choosing the members is
// the job of package pool.
package snapshot

import (
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/tags"
)

// Record is a pool's members at one moment, and how they were chosen. Callers
// share it, and must not change one that they did not make.
type Record struct {
	// Take sets these three. They are zero in a record that lives only in memory.
	ID       int64 // grows with each snapshot, and is never used again
	Revision int   // from 1 within a pool's day
	Taken    time.Time

	Pool       string
	Day        tags.Date // the generation's
	Build      int64
	Version    int
	Definition Definition
	Require    string // the configuration's rule for all pools, as it stood

	Members *members.List
	Cut     Cut
	Uses    []Use
	Offers  *Offers // nil unless Definition.Proposals is set

	// Position is the last entry of the live log that the record reflects.
	Position uint64
	// Current is set where the record stands for a pool's present members, and not
	// for a snapshot. It is the generation, under live values, to read them from.
	Current *generation.Generation
	// Since is then the members of the snapshot that they have moved on from.
	Since *members.List

	live, scores string // the hashes of what Freeze made; "" for nothing
	unsaved      *unsaved

	Held   string // why the pool kept its last good members; "" if it chose afresh
	Closed bool   // the moment lay outside Starts and Ends, so Members is empty
}

// kept reports whether the members were chosen earlier, by other values than the record's.
func (r *Record) kept() bool { return r.Held != "" || r.Definition.Frozen }

// Cut says why products were left out. A nil bitmap is an empty one. A match
// that is no member, not blocked and in no other bitmap fell to the limit.
type Cut struct {
	Matched *roaring.Bitmap   // all that pass Definition.Rule, whatever came of them
	Unfit   *roaring.Bitmap   // the matches, pins and held members that fail either require
	Capped  []*roaring.Bitmap // by position in Definition.Caps: those whom it was the first to turn away
}

// Use is the members that an `in pool` test of the rule or of either require
// was judged by. They share storage with that pool's own snapshot, and outlive it.
type Use struct {
	Pool    string
	Day     *tags.Date // of `on`; nil for the pool's members of the moment
	Members *members.List
}
