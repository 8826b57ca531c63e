package webhook

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
)

const (
	// mostTargets bounds the work that one event adds to its change.
	mostTargets = 200
	// secretOverlap is how long a replaced secret goes on signing.
	secretOverlap = 24 * time.Hour
)

var targetName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// Subscription is what an administrator sets for a target.
type Subscription struct {
	URL string `json:"url,omitempty" maxLength:"4000" doc:"Never shown again. Leave it out to keep the present one."`
	Filter
}

// Target is a receiver of events, and how its deliveries stand.
type Target struct {
	Name string `json:"name"`
	Host string `json:"host" doc:"The URL's host. The rest may hold a secret, and is not shown."`
	Filter
	Secret      string     `json:"secret,omitempty" doc:"Shown only when it is made."`
	Created     time.Time  `json:"created"`
	Pending     int64      `json:"pending" doc:"Deliveries that wait."`
	Failures    int        `json:"failures" doc:"Attempts that have failed in a row."`
	NextAttempt *time.Time `json:"next_attempt,omitempty" doc:"Present while the target waits after a failure."`
}

func findTarget(db *gorm.DB, name string) (*targetRow, error) {
	var row targetRow
	found := db.Where("name = ?", name).Find(&row)
	if found.Error == nil && found.RowsAffected == 0 {
		return nil, noTarget(name)
	}
	return &row, found.Error
}

func (s *Service) target(db *gorm.DB, row *targetRow) (*Target, error) {
	target := &Target{Name: row.Name, Filter: row.Filter, Created: time.UnixMilli(row.CreatedMs).UTC(), Failures: row.Failures}
	address, _ := s.receiver(row)
	if parsed, err := url.Parse(address); err == nil {
		target.Host = parsed.Host
	}
	err := db.Model(&deliveryRow{}).Where("target = ? AND "+isPending, row.Name).Count(&target.Pending).Error
	if target.Pending > 0 && row.Failures > 0 {
		target.NextAttempt = new(time.UnixMilli(max(row.DueMs, time.Now().UnixMilli())).UTC())
	}
	return target, err
}

// Targets lists the targets by name.
func (s *Service) Targets(ctx context.Context) ([]*Target, error) {
	var rows []*targetRow
	err := s.store.DB(ctx).Order("name").Find(&rows).Error
	targets := make([]*Target, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		targets[i], err = s.target(s.store.DB(ctx), rows[i])
	}
	if err != nil {
		return nil, fmt.Errorf("list webhooks: %w", err)
	}
	return targets, nil
}

// Set makes a target, and returns it with its secret, or changes one, whose
// waiting deliveries are then tried at once.
func (s *Service) Set(ctx context.Context, name string, wanted Subscription) (target *Target, err error) {
	if err := wanted.check(name); err != nil {
		return nil, err
	}
	err = s.edit(ctx, name, func(tx *gorm.DB) error {
		var rows []targetRow
		if err := tx.Find(&rows).Error; err != nil {
			return err
		}
		row, action, secret := targetRow{}, "webhook.update", ""
		switch i := slices.IndexFunc(rows, func(r targetRow) bool { return r.Name == name }); {
		case i >= 0:
			row = rows[i]
		case wanted.URL == "":
			return fault.Invalid("there is no webhook %q yet, so it needs a url", name)
		case len(rows) >= mostTargets:
			return fault.Conflict("there are %d webhooks, which is the limit; delete one, or widen one's filter", mostTargets)
		default:
			action, secret = "webhook.create", newSecret()
			row = targetRow{Name: name, Secret: secret, CreatedMs: time.Now().UnixMilli()}
		}
		detail := fmt.Sprintf("events %v, pools %v, teams %v", wanted.Events, wanted.Pools, wanted.Teams)
		if wanted.URL != "" && wanted.URL != row.URL {
			row.URL, detail = wanted.URL, "a new URL; "+detail
		}
		row.Filter = wanted.Filter
		target, err = s.save(ctx, tx, &row, secret, action, detail)
		return err
	})
	return target, err
}

func (w Subscription) check(name string) error {
	if !targetName.MatchString(name) {
		// It is not repeated, for it may be a URL in the wrong place.
		return fault.Invalid("a webhook's name is up to 64 lower-case letters, digits, - and _")
	}
	if err := CheckURL(w.URL); err != nil && w.URL != "" {
		return fault.Invalid("url: %v", err)
	}
	for _, event := range w.Events {
		if !slices.Contains(types, event) {
			return fault.Invalid("events: there is no event %.100q; use any of %v", event, types)
		}
		if (event == BuildHeld || event == BuildFailed) && len(w.Pools)+len(w.Teams) > 0 {
			return fault.Invalid("events: %s belongs to no pool or team, so this filter would never pass it; give it a webhook of its own", event)
		}
	}
	if slices.Contains(w.Pools, "") || slices.Contains(w.Teams, "") {
		return fault.Invalid("a name under pools or teams is empty")
	}
	return nil
}

// RenewSecret returns the target with a new secret. The old one signs beside
// it for a day, so that the receiver can change over without a gap.
func (s *Service) RenewSecret(ctx context.Context, name string) (target *Target, err error) {
	err = s.edit(ctx, name, func(tx *gorm.DB) error {
		row, err := findTarget(tx, name)
		if err != nil {
			return err
		}
		row.Secret, row.OldSecret, row.OldSecretMs = newSecret(), row.Secret, time.Now().Add(secretOverlap).UnixMilli()
		target, err = s.save(ctx, tx, row, row.Secret, "webhook.renew_secret", "")
		return err
	})
	return target, err
}

// Delete removes a target with its log and whatever waits, and returns it as it was.
func (s *Service) Delete(ctx context.Context, name string) (target *Target, err error) {
	err = s.edit(ctx, name, func(tx *gorm.DB) error {
		row, err := findTarget(tx, name)
		if err != nil {
			return err
		}
		if target, err = s.target(tx, row); err != nil {
			return err
		}
		if err := tx.Delete(row).Error; err != nil {
			return err
		}
		return audit.Record(tx, auth.From(ctx), "webhook.delete", name, fmt.Sprintf("%d deliveries were waiting", target.Pending))
	})
	return target, err
}

func (s *Service) edit(ctx context.Context, name string, change func(tx *gorm.DB) error) error {
	if name == configTarget {
		return fault.Conflict("the webhook %q is set by builds.webhook in the config file; change it there", name)
	}
	return s.store.Write(ctx, change)
}

func (s *Service) save(ctx context.Context, tx *gorm.DB, row *targetRow, shownSecret, action, detail string) (*Target, error) {
	row.Failures, row.DueMs = 0, 0
	if err := tx.Save(row).Error; err != nil {
		return nil, err
	}
	target, err := s.target(tx, row)
	if err != nil {
		return nil, err
	}
	target.Secret = shownSecret
	return target, audit.Record(tx, auth.From(ctx), action, row.Name, detail)
}

func newSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}
