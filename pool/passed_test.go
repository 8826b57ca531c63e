package pool

import (
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/members"
)

func TestReadersOfFirstPagesDoNotPushOutAListThatIsBeingPaged(t *testing.T) {
	var p passed
	list := members.NewList(make([]uint32, passedMembers/4))
	for seq := range int64(3) {
		p.keep(cursor{seq: seq}, list)
	}
	p.find(cursor{seq: 0})
	for key, kept := range p.lists {
		kept.used = time.Now().Add(time.Duration(key[1]-5) * time.Minute)
	}
	p.keep(cursor{seq: 3}, list)
	for seq, want := range []bool{true, false, true, true} {
		same(t, "whether a list is kept", p.find(cursor{seq: int64(seq)}) != nil, want)
	}
}
