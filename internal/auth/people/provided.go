package people

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/netip"
	"regexp"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/auth/sso"
	"github.com/assort-dev/assort/internal/fault"
)

// providedPrefix begins the names of a provider's users, as no other name can.
const providedPrefix = "sso:"

var notInName = regexp.MustCompile(`[^\p{L}\p{M}\p{Nd}._@+-]+`)

// FinishSignIn starts a session for whoever the provider has sent back, with
// the role and teams that their groups now give them.
func (d *Directory) FinishSignIn(ctx context.Context, flow sso.Flow, state, code string, from netip.Addr) (session Session, err error) {
	// No account is known yet, so the flow stands in for one.
	succeeded, err := d.attempts.Begin(providedPrefix+flow.State, from)
	if err != nil {
		return Session{}, err
	}
	identity, err := d.Provider.Finish(ctx, flow, state, code)
	if err != nil {
		return Session{}, err
	}
	// A refusal commits too: the tokens of someone who has lost their groups must stop.
	_, err = d.change(ctx, func(tx *gorm.DB, now *view) error {
		user, err := now.follow(tx, identity)
		if err == nil && user.actor().Role != "" {
			session, err = d.startSession(tx, &user, from)
		}
		return err
	})
	if err != nil {
		return Session{}, err
	}
	if session.Secret == "" {
		return Session{}, fault.Forbidden("%.110q has no access to assort; an administrator can give their group a role, or enable them", identity.Name)
	}
	succeeded()
	return session, nil
}

// follow makes the identity's user agree with it. It stores no stranger who is not admitted.
func (v *view) follow(tx *gorm.DB, identity sso.Identity) (userRow, error) {
	var before *userRow
	for _, user := range v.users {
		if user.Issuer == identity.Issuer && user.Subject == identity.Subject {
			before = user
		}
	}
	var after userRow
	switch {
	case before != nil:
		after = *before
	case identity.Role == "":
		return after, nil
	default:
		after = userRow{
			ID: rand.Text(), Name: v.freeName(identity.Name),
			Issuer: identity.Issuer, Subject: identity.Subject, CreatedMs: time.Now().UnixMilli(),
		}
	}
	after.Role, after.Teams = identity.Role, set(identity.Teams)
	for _, team := range after.Teams {
		if err := v.addTeam(tx, auth.System, team); err != nil {
			return after, err
		}
	}
	return after, saveUser(tx, auth.System, before, after)
}

func (v *view) freeName(wanted string) string {
	plain := fmt.Sprintf("%s%.100s", providedPrefix, notInName.ReplaceAllString(folded(wanted), "-"))
	name := plain
	for n := 2; v.users[name] != nil; n++ {
		name = fmt.Sprintf("%s-%d", plain, n)
	}
	return name
}
