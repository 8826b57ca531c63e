package pool

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestOnlyASustainedFlowOfUpdatesIsAFlood(t *testing.T) {
	for name, test := range map[string]struct {
		rounds []int // the values of each, in every second
		floods bool
	}{
		"many values in many rounds":   {[]int{1e6, 1e6, 1e6}, true},
		"one large batch now and then": {[]int{1e6}, false},
		"a trickle":                    {[]int{1, 1, 1, 1}, false},
	} {
		var (
			g      gauge
			floods bool
		)
		for range 2 {
			for i, values := range test.rounds {
				if g.since = time.Now().Add(time.Hour); i == len(test.rounds)-1 {
					g.since = time.Now().Add(-time.Second)
				}
				floods = g.floods(values, 0)
			}
		}
		same(t, name, floods, test.floods)
	}
}

func TestAReaderWaitsLongerForALiveRoundThanForABuild(t *testing.T) {
	t.Parallel()
	s := stockedShop(t, 2)
	s.put("p", Definition{Rule: "stock > 0"})
	s.running.Store(true)
	s.setStock("p00", 0)

	s.working.Store(true)
	ctx, cancel := context.WithTimeout(s.ctx, livePatience+livePatience/2)
	defer cancel()
	if _, err := s.current(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the reader did not wait for the round: %v", err)
	}
	s.working.Store(false)
	s.holds("p", "p00 p01")
}
