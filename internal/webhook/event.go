package webhook

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
)

// Type says what happened.
type Type string

// The types of event.
const (
	PoolPublished     Type = "pool.published"
	PoolWithdrawn     Type = "pool.withdrawn"       // unpublished, or deleted while published
	MembersChanged    Type = "pool.members_changed" // also when only their order has
	PoolFlagged       Type = "pool.flagged"
	PoolRecovered     Type = "pool.recovered"
	ApprovalRequested Type = "pool.approval_requested"
	PoolStarted       Type = "pool.started"
	PoolEnded         Type = "pool.ended"
	PoolFrozen        Type = "pool.frozen"
	PoolUnfrozen      Type = "pool.unfrozen"
	ProposalsChanged  Type = "proposals.changed" // a merchant submitted or withdrew some
	ProposalsDecided  Type = "proposals.decided"
	BuildHeld         Type = "build.held"
	BuildFailed       Type = "build.failed"
	StreamAlert       Type = "stream.alert"
	StreamRecovered   Type = "stream.recovered"

	testEvent Type = "webhook.test"
)

var types = []Type{
	PoolPublished, PoolWithdrawn, MembersChanged, PoolFlagged, PoolRecovered, ApprovalRequested,
	PoolStarted, PoolEnded, PoolFrozen, PoolUnfrozen, ProposalsChanged, ProposalsDecided, BuildHeld, BuildFailed, StreamAlert, StreamRecovered,
}

// Event is one thing that happened.
type Event struct {
	Type Type   `json:"type"`
	Pool string `json:"pool,omitempty"`
	Team string `json:"team,omitempty"` // that owns the pool
	// Text is the line that chat services show. By default it gives the type and the pool.
	Text string `json:"text"`
	// Data is sent as JSON: for MembersChanged, the counts and the feed's
	// position, and never the keys, which the feed has.
	Data any `json:"data"`
	// Recurring says that an earlier event of this type and pool can speak for this
	// one, so a target that has one waiting does not get it.
	Recurring bool `json:"-"`
}

// Filter picks the events that a target gets. An empty list picks all, and an
// event has to pass each list.
type Filter struct {
	Events []Type   `json:"events,omitempty" maxItems:"100" doc:"Only events of these types."`
	Pools  []string `json:"pools,omitempty" maxItems:"1000" doc:"Only events of these pools."`
	Teams  []string `json:"teams,omitempty" maxItems:"1000" doc:"Only events of the pools that these teams own."`
}

func (f Filter) picks(event Event) bool {
	return admits(f.Events, event.Type) && admits(f.Pools, event.Pool) && admits(f.Teams, event.Team)
}

func admits[T comparable](list []T, value T) bool {
	return len(list) == 0 || slices.Contains(list, value)
}

// Enqueue queues event for each target that wants it. Called inside the
// transaction of a change, it is sent if and only if that change commits.
func Enqueue(tx *gorm.DB, event Event) error {
	if err := enqueue(tx, event); err != nil {
		return fmt.Errorf("queue the webhook %s: %w", event.Type, err)
	}
	return nil
}

func enqueue(tx *gorm.DB, event Event) error {
	var targets []targetRow
	if err := tx.Select("name", "filter").Find(&targets).Error; err != nil {
		return err
	}
	targets = slices.DeleteFunc(targets, func(t targetRow) bool { return !t.Filter.picks(event) })
	if len(targets) == 0 {
		return nil
	}
	delivery, err := event.delivery()
	if err != nil {
		return err
	}
	for _, target := range targets {
		if event.Recurring {
			var waiting int64
			if err := tx.Model(&deliveryRow{}).Where("target = ? AND pool = ? AND type = ? AND "+isPending, target.Name, event.Pool, event.Type).Count(&waiting).Error; err != nil {
				return err
			}
			// The first may be on its way, and acted on already.
			if waiting > 1 {
				continue
			}
		}
		if err := delivery.appendTo(tx, target.Name); err != nil {
			return err
		}
	}
	return nil
}

// chatEscaper keeps a column named <!channel> from being taken for chat markup.
var chatEscaper = strings.NewReplacer("<", "‹", ">", "›")

func (e Event) delivery() (*deliveryRow, error) {
	if e.Text == "" {
		e.Text = strings.TrimSpace(fmt.Sprint("assort: ", e.Type, " ", e.Pool))
	}
	e.Text = chatEscaper.Replace(e.Text)
	if e.Data == nil {
		e.Data = struct{}{}
	}
	now := time.Now()
	body, err := json.Marshal(struct {
		Timestamp time.Time `json:"timestamp"`
		Event
	}{now.UTC().Truncate(time.Millisecond), e})
	return &deliveryRow{Message: "msg_" + rand.Text(), Type: e.Type, Pool: e.Pool, Body: string(body), State: Pending, CreatedMs: now.UnixMilli()}, err
}
