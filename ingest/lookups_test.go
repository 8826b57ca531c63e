package ingest

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/meta/metatest"
)

func TestAFollowerReadsALookupUnaskedAndSparesTheLeadersVersion(t *testing.T) {
	const settings = "lookup: [{path: sites.csv, key: key}]"
	url, leader := metatest.Postgres(t, t.TempDir()), newSite(t, settings)
	follower := new(*leader)
	for _, s := range []*site{leader, follower} {
		store, err := meta.Join(t.Context(), url, meta.Server{TermMs: time.Hour.Milliseconds()})
		must(t, err)
		t.Cleanup(func() { must(t, store.Close()) })
		s.deps.Store = store
		s.restart(settings)
	}
	leader.write("sites.csv", "key,site\na,north\n")
	leader.send("key,at", "a,2026-03-01")
	leader.want("site", "north")

	leader.write("sites.csv", "key,site\na,east\n")
	ctx, stop := context.WithCancel(t.Context())
	var keeping sync.WaitGroup
	keeping.Go(func() { follower.KeepLookups(ctx) })
	for s, loaded := follower.streams[0], false; !loaded && s.problem.Load() == nil; time.Sleep(10 * time.Millisecond) {
		s.lookups.mu.Lock()
		loaded = len(s.lookups.loaded) > 0
		s.lookups.mu.Unlock()
	}
	stop()
	keeping.Wait()

	leader.write("sites.csv", "nothing,useful\n1,2\n")
	leader.want("site", "north")
	follower.want("site", "east")
}
