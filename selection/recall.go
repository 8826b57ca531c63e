package selection

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/tags"
)

// pin is the members of one pool that a cursor began on, on their way to another server.
type pin struct {
	Pool    string
	Dated   bool
	Day     int64
	Members []byte
}

// Recollect answers another server's Deps.Recall, with nil if it has nothing under the key.
func (s *Service) Recollect(key string) []byte {
	digest, _ := strconv.ParseUint(key, 10, 64) // 0 names nothing
	pools, known := s.pinned.GetIfPresent(digest)
	if !known {
		return nil
	}
	var pins []pin
	for from, set := range pools {
		pins = append(pins, pin{from.pool, from.dated, int64(from.day), set.Encode()})
	}
	encoded, _ := json.Marshal(pins) // these types always encode
	return encoded
}

// recall returns the members that a cursor began on at another server, or nil.
func (s *Service) recall(ctx context.Context, from *cursor) memberships {
	var pins []pin
	if s.deps.Recall == nil || from == nil || from.members == 0 || json.Unmarshal(s.deps.Recall(ctx, strconv.FormatUint(from.members, 10)), &pins) != nil {
		return nil
	}
	pools := memberships{}
	for _, p := range pins {
		set, err := members.DecodeSet(p.Members)
		if err != nil {
			return nil
		}
		pools[source{p.Pool, p.Dated, tags.Date(p.Day)}] = set
	}
	return pools
}
