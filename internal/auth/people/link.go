package people

import (
	"context"
	"crypto/rand"
	"errors"
	"net/netip"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
)

// linkMark keeps a session's own secret from serving as a link, with which a
// user could sign someone else's browser in to their account.
const linkMark = "link:"

// Link returns a code that signs a browser in as the user, for as long as a session lasts.
func (d *Directory) Link(ctx context.Context, name string) (string, error) {
	user, err := d.view.Load().user(name)
	if err != nil {
		return "", err
	}
	code := rand.Text()
	row := sessionRow{Hash: digestOf(linkMark + code).String(), UserID: user.ID, ExpiresMs: time.Now().Add(d.Config.SessionLifetime).UnixMilli()}
	return code, d.store.Write(ctx, func(tx *gorm.DB) error { return tx.Create(&row).Error })
}

// SignInByLink starts a session for whoever has a code from Link.
func (d *Directory) SignInByLink(ctx context.Context, code string, from netip.Addr) (session Session, err error) {
	d.changing.Lock()
	defer d.changing.Unlock()
	actor, err := d.BySession(ctx, linkMark+code)
	if errors.Is(err, fault.ErrUnauthorized) {
		return Session{}, fault.Unauthorized("the link has expired; `assort demo` prints a fresh one")
	} else if err != nil {
		return Session{}, err
	}
	err = d.store.Write(ctx, func(tx *gorm.DB) error {
		session, err = d.startSession(tx, d.view.Load().usersBy[actor.Person], from)
		return err
	})
	return session, err
}
