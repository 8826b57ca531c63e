package people

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
)

func TestWhatEndsASession(t *testing.T) {
	change := func(request UserChange) func(*office, context.Context, string) {
		return func(o *office, _ context.Context, _ string) { must(o.ChangeUser(o.root, "ann", request)) }
	}
	for name, test := range map[string]struct {
		event func(o *office, ann context.Context, session string)
		want  auth.Role // "" once it has ended
	}{
		"a restart does not":          {func(o *office, _ context.Context, _ string) { o.restart("") }, auth.Operator},
		"a new role applies at once":  {change(UserChange{Role: new(auth.Viewer)}), auth.Viewer},
		"eleven hours do not":         {func(*office, context.Context, string) { time.Sleep(11 * time.Hour) }, auth.Operator},
		"twelve hours do":             {func(*office, context.Context, string) { time.Sleep(12 * time.Hour) }, ""},
		"a password set by an admin":  {change(UserChange{Password: new("other plain words")}), ""},
		"signing out":                 {func(o *office, ann context.Context, session string) { must(0, o.SignOut(ann, session)) }, ""},
		"changing one's own password": {func(o *office, ann context.Context, _ string) { must(0, o.ChangePassword(ann, words, words+"!", here)) }, ""},
		"being disabled, however briefly": {func(o *office, ann context.Context, session string) {
			change(UserChange{Disabled: new(true)})(o, ann, session)
			change(UserChange{Disabled: new(false)})(o, ann, session)
		}, ""},
		"twenty newer sessions": {func(o *office, ann context.Context, _ string) {
			for range mostSessions {
				time.Sleep(time.Second)
				must(o.SignIn(ann, "ann", words, here))
			}
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				o := newOffice(t)
				ann := o.hire("ann", auth.Operator)
				session := must(o.SignIn(t.Context(), " Ann", words, here))
				test.event(o, ann, session.Secret)
				if actor, err := o.BySession(t.Context(), session.Secret); actor.Role != test.want || (err == nil) != (test.want != "") {
					t.Errorf("got %+v, %v", actor, err)
				}
			})
		})
	}
}

func TestSignInDoesNotTellWhoHasAnAccount(t *testing.T) {
	o := newOffice(t)
	o.hire("ann", auth.Viewer)
	o.hire("gone", auth.Viewer)
	must(o.ChangeUser(o.root, "gone", UserChange{Disabled: new(true)}))
	for name, password := range map[string]string{"ann": "wrong", "gone": words, "nobody": ""} {
		for range 5 {
			o.failing(errWrongPassword, "")(o.SignIn(o.root, name, password, here))
		}
		o.failing(fault.ErrTooMany, "try again")(o.SignIn(o.root, name, words, here))
	}
}

func TestChangingAPasswordNeedsTheCurrentOne(t *testing.T) {
	o := newOffice(t)
	ann := o.hire("ann", auth.Viewer)
	o.failing(fault.ErrInvalid, "current password")(nil, o.ChangePassword(ann, "wrong", "other plain words", here))
	o.failing(fault.ErrConflict, "no password")(nil, o.ChangePassword(o.root, words, "other plain words", here))
	must(0, o.ChangePassword(ann, words, "other plain words", here))
	o.failing(errWrongPassword, "")(o.SignIn(ann, "ann", words, here))
	must(o.SignIn(ann, "ann", "other plain words", here))
}
