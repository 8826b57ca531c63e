package people

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
)

func (o *office) token(ctx context.Context, terms TokenTerms) Token {
	return must(o.AddToken(ctx, NewToken{TokenTerms: terms}))
}

func TestATokenFollowsItsOwner(t *testing.T) {
	o := newOffice(t)
	ann := o.hire("ann", auth.Approver, "games", "toys")
	secret := o.token(ann, TokenTerms{Name: "ci", Role: auth.Operator, Teams: []string{"toys"}}).Secret
	expect := func(change UserChange, role auth.Role, teams ...string) {
		t.Helper()
		must(o.ChangeUser(o.root, "ann", change))
		got := must(o.ByToken(secret))
		if got.Role != role || !slices.Equal(got.Teams, teams) || got.Person != auth.From(ann).Person || got.Name != "ann (token ci)" {
			t.Errorf("got %+v; want ann as %s in %v", got, role, teams)
		}
	}
	expect(UserChange{}, auth.Operator, "toys")
	expect(UserChange{Role: new(auth.Viewer), Teams: &[]string{"games"}}, auth.Viewer)
	must(o.ChangeUser(o.root, "ann", UserChange{Disabled: new(true)}))
	o.failing(fault.ErrUnauthorized, "no longer has access")(o.ByToken(secret))
	expect(UserChange{Disabled: new(false), Role: new(auth.Admin)}, auth.Operator, "toys")
}

func TestTokensThatCannotBeMade(t *testing.T) {
	o := newOffice(t)
	ann, bo := o.hire("ann", auth.Operator, "toys"), o.hire("bo", auth.Admin, "games")
	type scopes = []auth.Permission
	for text, terms := range map[string]TokenTerms{
		"has only the role operator": {Role: auth.Approver},
		"would have the role admin":  {Scopes: scopes{auth.Administer}},
		`only the team "games"`:      {Teams: []string{"games"}},
		"only an admin":              {Rate: defaultTokenRate + 1},
	} {
		terms.Name = "ci"
		o.failing(fault.ErrForbidden, text)(o.AddToken(ann, NewToken{TokenTerms: terms}))
	}
	for text, terms := range map[string]TokenTerms{
		"not a scope":             {Scopes: scopes{auth.ManageAccount}},
		"needs the role operator": {Role: auth.Viewer, Scopes: scopes{auth.EditPools}},
		"would reach beyond":      {Pools: []string{"summer"}, Scopes: scopes{auth.ReadCatalogue}},
		"an empty list":           {Pools: []string{}},
		"has passed":              {Expires: new(time.Now())},
	} {
		terms.Name = "ci"
		o.failing(fault.ErrInvalid, text)(o.AddToken(ann, NewToken{TokenTerms: terms}))
	}
	forAnn := NewToken{TokenTerms{Name: "ci"}, "ann"}
	o.failing(fault.ErrForbidden, "only their own")(o.AddToken(bo, forAnn))
	if actor := must(o.ByToken(must(o.AddToken(o.root, forAnn)).Secret)); actor.Person != auth.From(ann).Person {
		t.Errorf("a token made for ann is %+v", actor)
	}
	o.failing(fault.ErrConflict, "already has a token")(o.AddToken(ann, forAnn))
}

func TestOnlyItsOwnerOrAnAdminSeesAndRevokesAToken(t *testing.T) {
	o := newOffice(t)
	ann, bo := o.hire("ann", auth.Viewer), o.hire("bo", auth.Approver)
	must(o.RenewAdminToken(o.root))
	token := o.token(ann, TokenTerms{Name: "ci"})
	if mine, his, all := o.Tokens(ann), o.Tokens(bo), o.Tokens(o.root); len(mine) != 1 || len(his) != 0 || len(all) != 1 || all[0].Secret != "" {
		t.Errorf("ann, bo and the admin see %v, %v, %v", mine, his, all)
	}
	o.failing(fault.ErrNotFound, "no token")(o.RevokeToken(bo, token.ID))
	must(o.ByToken(token.Secret))
	must(o.RevokeToken(o.root, token.ID))
	o.failing(fault.ErrUnauthorized, "not valid")(o.ByToken(token.Secret))
}

func TestATokenInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOffice(t)
		secret := o.token(o.root, TokenTerms{Name: "slow", Rate: 3, Expires: new(time.Now().Add(time.Hour))}).Secret
		for range 3 {
			must(o.ByToken(secret))
		}
		other := o.token(o.root, TokenTerms{Name: "usual"}).Secret // a change must not refill the first
		o.failing(fault.ErrTooMany, "3 requests a second")(o.ByToken(secret))
		for range 10_000 {
			must(o.ByToken(other))
		}
		time.Sleep(time.Second)
		must(o.ByToken(secret))
		used := time.Now()

		time.Sleep(time.Hour)
		o.restart("")
		o.failing(fault.ErrUnauthorized, "expired")(o.ByToken(secret))
		if got := o.Tokens(o.root)[0].LastUsed; got == nil || !got.Equal(used) {
			t.Errorf("last used at %v, not %v", got, used)
		}
	})
}

func TestCheckingATokenNeedsNoStore(t *testing.T) {
	o := newOffice(t)
	secret := o.token(o.hire("ann", auth.Viewer), TokenTerms{Name: "ci"}).Secret
	o.store.Close()
	must(o.ByToken(secret))
}

func TestBuiltInAdministrators(t *testing.T) {
	o := newOffice(t)
	old, fresh := must(o.RenewAdminToken(o.root)), must(o.RenewAdminToken(o.root))
	o.restart("")
	for range 2 * defaultTokenRate {
		must(o.ByToken(fresh))
	}
	if got := must(o.ByToken(LocalToken("local", `CORP\José`))); got.Name != `local:CORP\José` || got.Role != auth.Admin {
		t.Errorf("a local command is %+v", got)
	}
	for _, wrong := range []string{old, "", ":root", LocalToken("loca", "root"), digestOf(fresh).String()} {
		o.failing(fault.ErrUnauthorized, "not valid")(o.ByToken(wrong))
	}

	o.restart("from the environment")
	must(o.ByToken("from the environment"))
	o.failing(fault.ErrUnauthorized, "not valid")(o.ByToken(fresh))
	o.failing(fault.ErrConflict, AdminTokenVariable)(o.RenewAdminToken(o.root))
}

func BenchmarkByToken(b *testing.B) {
	o := newOffice(b)
	secret := o.token(o.root, TokenTerms{Name: "mailer", Rate: 1 << 30}).Secret
	b.ReportAllocs()
	for b.Loop() {
		must(o.ByToken(secret))
	}
}
