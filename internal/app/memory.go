package app

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// paceCollector fits the room for garbage to the heap, unless the environment
// sets it. Go's default would double a cache of gigabytes, which holds no
// pointers and is cheap to collect, yet collect a small heap many times a second.
func paceCollector() (stop func()) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for current := 0; ; {
			metrics.Read(live)
			if percent := garbagePercent(live[0].Value.Uint64()); percent != current {
				debug.SetGCPercent(percent)
				current = percent
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(250 * time.Millisecond):
			}
		}
	}()
	return stop
}

// garbagePercent allows about 64 MiB of garbage, or a quarter of a large heap.
// It moves in steps, since each change stops the world for a moment.
func garbagePercent(live uint64) int {
	const room, step, most = 64 << 20, 25, 400
	return int(min(max(room*100/max(live, 1)/step*step, step), most))
}
