package people

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/meta/metatest"
	"github.com/assort-dev/assort/migrations"
)

const words = "plain old words"

var here = netip.MustParseAddr("192.0.2.1")

// office is a directory over a real store.
type office struct {
	*Directory
	t     testing.TB
	dir   string
	store *meta.Store
	root  context.Context // in which the administrator's token acts
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newOffice(t testing.TB) *office {
	o := &office{t: t, dir: t.TempDir(), root: auth.With(t.Context(), administrator)}
	o.open("")
	t.Cleanup(o.close)
	return o
}

func (o *office) open(adminToken string) {
	o.store = must(meta.Open(o.root, metatest.Location(o.t, o.dir)))
	o.Directory = must(Open(o.root, Config{}, Deps{Store: o.store, AdminToken: adminToken, LocalSecret: "local", Log: slog.New(slog.DiscardHandler)}))
}

func (o *office) close() {
	o.Close()
	o.store.Close()
}

func (o *office) restart(adminToken string) {
	o.close()
	o.open(adminToken)
}

// hire adds a user, and returns a context in which they act.
func (o *office) hire(name string, role auth.Role, teams ...string) context.Context {
	for _, team := range teams {
		must(o.AddTeam(o.root, team))
	}
	must(o.AddUser(o.root, NewUser{Name: name, Password: words, Role: role, Teams: teams}))
	return auth.With(o.root, o.view.Load().users[name].actor())
}

// failing returns a check that a call's error is of a kind, and holds a text.
func (o *office) failing(kind error, text string) func(any, error) {
	return func(_ any, err error) {
		o.t.Helper()
		if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
			o.t.Errorf("got %v; want %v, with %q", err, kind, text)
		}
	}
}

func TestEveryChangeIsAuditedAndNoSecretIsStored(t *testing.T) {
	o := newOffice(t)
	ann := o.hire("ann", auth.Operator, "toys")
	admin := must(o.RenewAdminToken(o.root))
	session := must(o.SignIn(o.root, "ann", words, here))
	token := must(o.AddToken(ann, NewToken{TokenTerms: TokenTerms{Name: "mailer", Pools: []string{"summer"}}}))
	must(o.RevokeToken(ann, token.ID))
	must(0, o.SignOut(o.root, session.Secret))
	must(0, o.ChangePassword(ann, words, "other plain words", here))
	o.failing(fault.ErrInvalid, "no team")(o.ChangeUser(o.root, "ann", UserChange{Teams: &[]string{"none"}}))
	must(o.ChangeUser(o.root, "ann", UserChange{Role: new(auth.Viewer), Teams: &[]string{}, Disabled: new(true)}))
	must(0, o.RemoveTeam(o.root, "toys"))

	var got []string
	for _, e := range must(audit.List(o.store.DB(o.root), audit.Filter{})).Entries {
		got = append(got, strings.Join([]string{e.Actor, e.Action, e.Subject, e.Detail}, "|"))
	}
	want := []string{
		"token:admin|team.delete|toys|",
		"token:admin|user.change|ann|role operator to viewer; teams [toys] to []; disabled",
		"ann|user.change|ann|new password",
		"ann|user.sign_out|ann|",
		"ann|token.revoke|ann (token mailer)|id " + token.ID,
		"ann|token.create|ann (token mailer)|id " + token.ID + "; role viewer; scopes [members:read]; pools [summer]",
		"ann|user.sign_in|ann|from 192.0.2.1",
		"token:admin|token.renew|token:admin|",
		"token:admin|user.create|ann|role operator; teams [toys]",
		"token:admin|team.create|toys|",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	var stored string
	for _, file := range must(filepath.Glob(filepath.Join(o.dir, "meta.db*"))) {
		stored += string(must(os.ReadFile(file)))
	}
	if metatest.OnPostgres() {
		for _, table := range migrations.Tables() {
			var rows []string
			o.store.DB(t.Context()).Raw("SELECT r::text FROM " + table + " r").Scan(&rows)
			stored += strings.Join(rows, "")
		}
	}
	for _, secret := range []string{admin, token.Secret, session.Secret, words, "other plain words"} {
		if strings.Contains(stored, secret) || !strings.Contains(stored, digestOf(admin).String()) {
			t.Errorf("the store should hold hashes, and not %q", secret)
		}
	}
}
