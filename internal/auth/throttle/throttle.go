// Package throttle limits failed attempts to sign in, in fixed memory.
//
// It does not know which accounts exist, so its refusals cannot tell.
package throttle

import (
	"hash/maphash"
	"net/netip"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/fault"
)

// Keys share slots by a secret hash, and none is ever evicted, so a flood of
// new names cannot wipe out the record of an old one.
const slots = 1 << 16

// limit allows burst failures at once, and then one for each interval.
type limit struct {
	burst    int
	interval time.Duration
}

// One address cannot use up an account's allowance, and so cannot lock its owner out.
var limits = [...]limit{
	{5, time.Minute},       // an account from one address
	{30, 10 * time.Second}, // an account
	{30, 2 * time.Second},  // an address
}

// Attempts counts failures. It is safe for concurrent use.
type Attempts struct {
	seed  maphash.Seed
	began time.Time

	mu sync.Mutex
	// forgiven is when, after began, a slot's failures will all have run out.
	forgiven [len(limits)][slots]time.Duration
}

// New returns Attempts with no failures.
func New() *Attempts { return &Attempts{seed: maphash.MakeSeed(), began: time.Now()} }

// Begin counts an attempt as failed until succeeded is called, so that guesses
// made all at once are limited too. Past a limit the error is fault.ErrTooMany.
func (a *Attempts) Begin(account string, from netip.Addr) (succeeded func(), err error) {
	client := clientOf(from)
	var at [len(limits)]*time.Duration
	for i, key := range [len(limits)]string{client + " " + account, account, client} {
		at[i] = &a.forgiven[i][maphash.String(a.seed, key)%slots]
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Since(a.began)
	var wait time.Duration
	for i, l := range limits {
		wait = max(wait, *at[i]-now-time.Duration(l.burst-1)*l.interval)
	}
	if wait > 0 {
		wait = (wait + time.Second - 1).Truncate(time.Second)
		return nil, fault.TooMany(wait, "too many failed attempts to sign in; try again in %v", wait)
	}
	for i, l := range limits {
		*at[i] = max(*at[i], now) + l.interval
	}
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		for i, l := range limits {
			*at[i] -= l.interval
		}
	}, nil
}

// clientOf takes an IPv6 network for one client, since each is given a whole /64.
func clientOf(address netip.Addr) string {
	if address = address.Unmap(); address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}
