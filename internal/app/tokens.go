package app

import (
	"context"
	"os"
	"os/user"
	"strconv"
	"strings"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/meta"
)

// TokenVariable names the environment variable that sets the administrator's token.
const TokenVariable = people.AdminTokenVariable

func (a *App) openPeople(ctx context.Context, settings people.Config, store *meta.Store) (err error) {
	a.people, err = people.Open(ctx, settings, people.Deps{
		Store: store, AdminToken: strings.TrimSpace(os.Getenv(TokenVariable)), LocalSecret: a.secret, Log: a.log,
	})
	if err == nil {
		a.onStop(a.people.Close)
	}
	return err
}

// Token makes an administrator's token if there has never been one, or if
// fresh asks for it. It returns "" if it made none, as when the environment sets it.
func (a *App) Token(ctx context.Context, fresh bool) (string, error) {
	if exists, fixed := a.people.HasAdminToken(); fixed || (exists && !fresh) || !a.store.Leading() {
		return "", nil
	}
	return a.people.RenewAdminToken(auth.With(ctx, auth.System))
}

// localEndpoint is how this process calls the owner of a data folder, as an
// admin named after its user.
func localEndpoint(url, secret string) client.Endpoint {
	name := strconv.Itoa(os.Getuid()) // a container's user may have no name
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	return client.Endpoint{URL: url, Token: people.LocalToken(secret, name)}
}
