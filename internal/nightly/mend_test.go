package nightly

import (
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/widetable"
)

func TestAScheduledBuildThatLosesAShardIsTriedAgainOnItsReplica(t *testing.T) {
	s, cluster := newShop(t), enginetest.StartCluster(t, 2, 2)
	s.deps.DB = must(clickhouse.Open(t.Context(), cluster.Config()))
	t.Cleanup(s.deps.DB.Close)
	cluster.Kill(1, 0)
	tries := 0
	s.deps.Reload = func() (widetable.Config, error) {
		// It is asked before the schedule starts anything, and then by each build.
		if tries++; tries == 2 {
			cluster.Kill(1, 1)
		} else if tries == 3 {
			return s.deps.Sources, cluster.Groups[1][1].Start(t.Context())
		}
		return s.deps.Sources, nil
	}
	check(t, s.open().runScheduled(t.Context(), time.Now()))
	if lost := s.ended(1, meta.Failed); !lost.Interrupted || !strings.Contains(lost.Error, "shard 2") {
		t.Errorf("got %+v", lost)
	}
	if warnings := s.ended(2, meta.Published).Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], cluster.Groups[1][0].Address) {
		t.Errorf("got warnings %q", warnings)
	}
	cluster.Restart(t, 1, 0)
	check(t, s.mendCopies(t.Context()))
	same(t, "copied", s.logged("gave a ClickHouse server its copy"), true)
}
