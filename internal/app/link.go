package app

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/fault"
)

// EndpointAs is Endpoint for changes that are to be recorded under another name than that of the process's user.
func (a *App) EndpointAs(name string) client.Endpoint {
	return client.Endpoint{URL: a.Endpoint.URL, Token: people.LocalToken(a.secret, name)}
}

// SignInPath returns the path that signs a browser in as an admin of this
// name, who is added if need be. The code is in the fragment, which no proxy logs.
func (a *App) SignInPath(ctx context.Context, name string) (string, error) {
	_, err := a.people.AddUser(auth.With(ctx, auth.System), people.NewUser{Name: name, Password: rand.Text(), Role: auth.Admin})
	if err != nil && !errors.Is(err, fault.ErrConflict) {
		return "", err
	}
	code, err := a.people.Link(ctx, name)
	return "/#link=" + code, err
}
