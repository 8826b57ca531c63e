package doctor

import (
	"context"
	"math"
	"strings"

	"github.com/assort-dev/assort/internal/fleet"
)

// mostSkew is in seconds. Undated live updates are ordered by the leader's clock, whichever leads.
const mostSkew = 1

func (e *exam) servers(ctx context.Context, n *notes) {
	store, err := e.store()
	if err != nil || store.Instance() == "" {
		return
	}
	servers, _ := fleet.List(ctx, store) // the check of the metadata reports an outage
	leader, running := "", 0
	for _, server := range servers {
		if server.State == fleet.Silent {
			n.add(Warning, "start it again, or mend its way to PostgreSQL; it leaves the list when any server starts", "%s has gone silent", server.Name)
			continue
		}
		if running++; server.Leader {
			leader = server.Name
		}
		if len(server.Differs) > 0 {
			n.add(Warning, "give every server the same config, and restart those that have the old one",
				"the config of %s differs from the leader's in: %s", server.Name, strings.Join(server.Differs, ", "))
		}
		if math.Abs(server.Skew) > mostSkew {
			n.add(Warning, "keep all machines' clocks in step, as with NTP", "the clock of %s is %+.1f seconds from PostgreSQL's", server.Name, server.Skew)
		}
	}
	if leader != "" {
		n.well("%s leads, of %d running", leader, running)
	} else if running > 0 {
		n.add(Warning, "look again in 10 seconds, and then at the servers' logs", "none of the %d running servers leads", running)
	}
	if e.Server == nil || leader == "" {
		return
	}
	if behind, cutOff := e.Server.Fleet.Check(ctx); behind != nil {
		n.add(Failure, "see the findings on the metadata", "this server cannot keep up with the metadata: %v", behind)
	} else if cutOff != nil {
		n.add(Failure, "open the leader's port to this machine, or set servers.listen and servers.advertise there", "this server cannot reach the leader, %s: %v", leader, cutOff)
	}
}
