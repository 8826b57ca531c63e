package throttle

import (
	"errors"
	"fmt"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assort-dev/assort/internal/fault"
)

func TestFailuresAllowedAtOnce(t *testing.T) {
	for _, test := range []struct {
		name, account, address string // formats for the attempt's number
		want                   int
	}{
		{"one account from one address", "ann%.0s", "192.0.2.1%.0s", 5},
		{"one account from many addresses", "ann%.0s", "192.0.2.%s", 30},
		{"many accounts from one address", "user%s", "192.0.2.1%.0s", 30},
		{"an IPv6 network is one address", "ann%.0s", "2001:db8::%s", 5},
		{"strangers do not hinder each other", "user%s", "192.0.2.%s", 100},
	} {
		synctest.Test(t, func(t *testing.T) {
			attempts, got := New(), 0
			for i := range 100 {
				n := fmt.Sprint(i)
				if _, err := attempts.Begin(fmt.Sprintf(test.account, n), netip.MustParseAddr(fmt.Sprintf(test.address, n))); err == nil {
					got++
				}
			}
			if got != test.want {
				t.Errorf("%s: got %d, want %d", test.name, got, test.want)
			}
		})
	}
}

func TestGuessingFromOneAddressNeverLocksTheOwnerOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		attempts, guesser, owner := New(), netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("192.0.2.2")
		guesses := 0
		for range 3600 {
			if _, err := attempts.Begin("ann", guesser); err == nil {
				guesses++
			}
			succeeded, err := attempts.Begin("ann", owner)
			if err != nil {
				t.Fatal(err)
			}
			succeeded()
			time.Sleep(time.Second)
		}
		if guesses != 5+59 {
			t.Errorf("an hour allowed %d guesses", guesses)
		}
	})
}

func TestTheStatedWaitIsEnough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		attempts := New()
		var err error
		for err == nil {
			time.Sleep(130 * time.Millisecond)
			_, err = attempts.Begin("ann", netip.Addr{})
		}
		refusal, _ := errors.AsType[*fault.WaitError](err)
		time.Sleep(refusal.Wait)
		if _, err := attempts.Begin("ann", netip.Addr{}); err != nil || refusal.Wait != time.Minute {
			t.Errorf("after %v: %v", refusal.Wait, err)
		}
	})
}
