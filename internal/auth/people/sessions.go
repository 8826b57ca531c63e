package people

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/auth/password"
	"github.com/assort-dev/assort/internal/fault"
)

// mostSessions is how many one user has before the oldest ends.
const mostSessions = 20

type sessionRow struct {
	Hash      string `gorm:"column:sha256;primaryKey"`
	UserID    string
	ExpiresMs int64
}

func (sessionRow) TableName() string { return "sessions" }

// Session is a browser that has signed in.
type Session struct {
	Secret string // only its hash is stored
	Actor  auth.Actor
}

// errWrongPassword is also the answer for an unknown or disabled user.
var errWrongPassword = fault.Unauthorized("the name or the password is wrong")

// SignIn starts a session for a user with a password.
func (d *Directory) SignIn(ctx context.Context, name, secret string, from netip.Addr) (session Session, err error) {
	user, err := d.checkPassword(ctx, folded(name), secret, from)
	if err != nil {
		return Session{}, err
	}
	d.changing.Lock()
	defer d.changing.Unlock()
	if user, err = d.view.Load().unchanged(user); err != nil {
		return Session{}, err
	}
	err = d.store.Write(ctx, func(tx *gorm.DB) error {
		session, err = d.startSession(tx, user, from)
		return err
	})
	return session, err
}

func (d *Directory) checkPassword(ctx context.Context, name, secret string, from netip.Addr) (*userRow, error) {
	succeeded, err := d.attempts.Begin(name, from)
	if err != nil {
		return nil, err
	}
	user := cmp.Or(d.view.Load().users[name], &userRow{})
	right, err := password.Matches(ctx, user.Password, secret)
	if err != nil {
		return nil, err
	}
	if !right || user.Disabled {
		// What was typed as an unknown name may be a password.
		d.log.Warn("a sign-in failed", "user", user.Name, "from", from)
		return nil, errWrongPassword
	}
	succeeded()
	return user, nil
}

// ChangePassword changes the actor's own password, and ends all their sessions.
func (d *Directory) ChangePassword(ctx context.Context, current, fresh string, from netip.Addr) error {
	actor := auth.From(ctx)
	if user := d.view.Load().usersBy[actor.Person]; user == nil || user.Password == "" {
		return fault.Conflict("%s has no password here", actor.Name)
	}
	known, err := d.checkPassword(ctx, actor.Name, current, from)
	if errors.Is(err, errWrongPassword) {
		return fault.Invalid("the current password is wrong") // their session is still good
	}
	if err != nil {
		return err
	}
	hash, err := password.Hash(ctx, fresh)
	if err != nil {
		return err
	}
	_, err = d.change(ctx, func(tx *gorm.DB, now *view) error {
		before, err := now.unchanged(known)
		if err != nil {
			return err
		}
		after := *before
		after.Password = hash
		return saveUser(tx, actor, before, after)
	})
	return err
}

// unchanged returns the user as they are now, unless they were disabled or
// given another password while theirs was being checked.
func (v *view) unchanged(checked *userRow) (*userRow, error) {
	user := v.usersBy[checked.ID]
	if user.Disabled || user.Password != checked.Password {
		return nil, errWrongPassword
	}
	return user, nil
}

func (d *Directory) startSession(tx *gorm.DB, user *userRow, from netip.Addr) (Session, error) {
	now := time.Now()
	newest := tx.Model(&sessionRow{}).Select("sha256").Where("user_id = ?", user.ID).Order("expires_ms DESC").Limit(mostSessions - 1)
	err := tx.Where("expires_ms <= ? OR (user_id = ? AND sha256 NOT IN (?))", now.UnixMilli(), user.ID, newest).Delete(&sessionRow{}).Error
	if err != nil {
		return Session{}, err
	}
	session := Session{Secret: rand.Text(), Actor: user.actor()}
	row := sessionRow{digestOf(session.Secret).String(), user.ID, now.Add(d.Config.SessionLifetime).UnixMilli()}
	if err := tx.Create(&row).Error; err != nil {
		return Session{}, err
	}
	return session, audit.Record(tx, session.Actor, "user.sign_in", user.Name, "from "+from.String())
}

// BySession returns the user of a session, with the role and teams that they have now.
func (d *Directory) BySession(ctx context.Context, secret string) (auth.Actor, error) {
	var row sessionRow
	err := d.store.DB(ctx).Where("sha256 = ? AND expires_ms > ?", digestOf(secret).String(), time.Now().UnixMilli()).Find(&row).Error
	if err != nil {
		return auth.Actor{}, fmt.Errorf("look up a session: %w", err)
	}
	if user := d.view.Load().usersBy[row.UserID]; user != nil && user.actor().Role != "" {
		return user.actor(), nil
	}
	return auth.Actor{}, fault.Unauthorized("the session has ended; sign in again")
}

// SignOut ends a session, unless it has ended.
func (d *Directory) SignOut(ctx context.Context, secret string) error {
	actor, err := d.BySession(ctx, secret)
	if errors.Is(err, fault.ErrUnauthorized) {
		return nil
	}
	if err != nil {
		return err
	}
	return d.store.Write(ctx, func(tx *gorm.DB) error {
		if err := tx.Delete(&sessionRow{Hash: digestOf(secret).String()}).Error; err != nil {
			return err
		}
		return audit.Record(tx, actor, "user.sign_out", actor.Name, "")
	})
}
