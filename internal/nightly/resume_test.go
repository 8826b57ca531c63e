package nightly

import (
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/meta"
)

func TestWhichInterruptedBuildIsTriedAgain(t *testing.T) {
	noon := time.FixedZone("noon", (12-time.Now().UTC().Hour())*3600)
	b := &Builder{deps: Deps{Zone: noon}}
	lost := &meta.Build{Day: b.today(), Report: meta.Report{Scheduled: true, Interrupted: true}}
	for name, c := range map[string]struct {
		latest []*meta.Build
		want   bool
	}{
		"today's scheduled one is":              {[]*meta.Build{lost, lost, {}}, true},
		"one that went down three times is not": {[]*meta.Build{lost, lost, lost}, false},
		"one that another has followed is not":  {[]*meta.Build{{}, lost}, false},
		"an earlier day's is not":               {[]*meta.Build{{Day: lost.Day - 1, Report: lost.Report}}, false},
		"one that someone asked for is not":     {[]*meta.Build{{Day: lost.Day, Report: meta.Report{Interrupted: true}}}, false},
		"one that failed by itself is not":      {[]*meta.Build{{Day: lost.Day, Report: meta.Report{Scheduled: true}}}, false},
	} {
		if got := b.unfinished(c.latest); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
