package people

import (
	"sync"
	"testing"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
)

func TestUsersThatCannotBeAdded(t *testing.T) {
	o := newOffice(t)
	o.hire("ann", auth.Viewer, "toys")
	o.failing(fault.ErrConflict, `already a user "ann"`)(o.AddUser(o.root, NewUser{Name: " ANN", Password: words}))
	for text, user := range map[string]NewUser{
		"12 to 256":           {Name: "bo", Password: "short"},
		"not a role":          {Name: "bo", Password: words, Role: "boss"},
		`did you mean "toys"`: {Name: "bo", Password: words, Teams: []string{"toyz"}},
		`"local:root" cannot`: {Name: "local:root", Password: words},
		`"" cannot`:           {Password: words},
	} {
		o.failing(fault.ErrInvalid, text)(o.AddUser(o.root, user))
	}
}

func TestTheLastAdminStays(t *testing.T) {
	o := newOffice(t)
	o.hire("ann", auth.Admin)
	o.failing(fault.ErrConflict, "last admin")(o.ChangeUser(o.root, "ann", UserChange{Role: new(auth.Approver)}))
	o.failing(fault.ErrConflict, "last admin")(o.ChangeUser(o.root, "ann", UserChange{Disabled: new(true)}))

	o.hire("bo", auth.Admin)
	var both sync.WaitGroup
	for _, name := range []string{"ann", "bo"} {
		both.Go(func() { _, _ = o.ChangeUser(o.root, name, UserChange{Disabled: new(true)}) })
	}
	both.Wait()
	if users := o.Users(); users[0].Disabled == users[1].Disabled {
		t.Errorf("of two admins disabled at once, one must stay: %+v", users)
	}
}

func TestATeamWithMembersCannotBeRemoved(t *testing.T) {
	o := newOffice(t)
	o.hire("ann", auth.Viewer, "toys")
	must(o.AddToken(o.root, NewToken{TokenTerms: TokenTerms{Name: "ci", Teams: []string{"toys"}}}))
	o.failing(fault.ErrConflict, "ann, token:admin (token ci)")(nil, o.RemoveTeam(o.root, "toys"))
}
