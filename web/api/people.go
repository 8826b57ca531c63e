package api

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/pool"
)

// Me is the caller.
type Me struct {
	auth.Actor
	Can []auth.Permission `json:"can" nullable:"false" doc:"The scopes that the caller's role and token allow, and account if they may manage their tokens and password."`
}

func meOf(actor auth.Actor) Me {
	all := slices.Concat(auth.Scopes, []auth.Permission{auth.ManageAccount})
	return Me{actor, slices.DeleteFunc(all, func(p auth.Permission) bool { return !actor.Can(p) })}
}

// UserList is every user, by name.
type UserList struct {
	Users []people.User `json:"users" nullable:"false"`
}

// TeamList is every team, by name.
type TeamList struct {
	Teams []people.Team `json:"teams" nullable:"false"`
}

// TokenList is tokens without their secrets, oldest first.
type TokenList struct {
	Tokens []people.Token `json:"tokens" nullable:"false"`
}

// AdminToken is a fresh administrator's token.
type AdminToken struct {
	Token string `json:"token" doc:"Shown only this once."`
}

// PasswordChange replaces the caller's password.
type PasswordChange struct {
	Current string `json:"current"`
	New     string `json:"new" doc:"12 to 256 characters."`
}

// NamePath is the part of a route that names a user or a team.
type NamePath struct {
	Name string `path:"name"`
}

// Resolve unescapes the name, which the router leaves as it came.
func (p *NamePath) Resolve(huma.Context) []error {
	if name, err := url.PathUnescape(p.Name); err == nil {
		p.Name = name
	}
	return nil
}

type changeUserInput struct {
	NamePath
	Body people.UserChange
}

type changePasswordInput struct {
	Browser
	Body PasswordChange
}

type tokenPath struct {
	ID string `path:"id"`
}

func creating(op huma.Operation) huma.Operation {
	op.DefaultStatus = http.StatusCreated
	return op
}

func (s *server) routeUsers() {
	route(s, operation(auth.SignedIn, http.MethodGet, "/me", "get-me", "Say who the caller is"),
		func(ctx context.Context, _ *struct{}) (Me, error) { return meOf(auth.From(ctx)), nil })
	register(s, operation(auth.ManageAccount, http.MethodPost, "/me/password", "change-password", "Change one's password, and end all one's sessions"),
		func(ctx context.Context, in *changePasswordInput) (*struct{}, error) {
			return nil, s.People.ChangePassword(ctx, in.Body.Current, in.Body.New, in.address())
		})
	route(s, operation(auth.Administer, http.MethodGet, "/users", "list-users", "List the users"),
		func(context.Context, *struct{}) (UserList, error) { return UserList{s.People.Users()}, nil })
	route(s, creating(operation(auth.Administer, http.MethodPost, "/users", "add-user", "Add a user")),
		func(ctx context.Context, in *jsonBody[people.NewUser]) (people.User, error) {
			return s.People.AddUser(ctx, in.Body)
		})
	route(s, operation(auth.Administer, http.MethodPatch, "/users/{name}", "change-user", "Change or disable a user"),
		func(ctx context.Context, in *changeUserInput) (people.User, error) {
			return s.People.ChangeUser(ctx, in.Name, in.Body)
		})
	route(s, operation(auth.Administer, http.MethodGet, "/audit", "read-audit-log", "List changes, newest first"),
		func(ctx context.Context, in *audit.Filter) (*audit.Trail, error) {
			return audit.List(s.Store.DB(ctx), *in)
		})
}

func (s *server) routeTeams() {
	route(s, operation(auth.ReadPools, http.MethodGet, "/teams", "list-teams", "List the teams and their members"),
		func(context.Context, *struct{}) (TeamList, error) { return TeamList{s.People.Teams()}, nil })
	route(s, operation(auth.Administer, http.MethodPut, "/teams/{name}", "add-team", "Add a team, unless it exists"),
		func(ctx context.Context, in *NamePath) (people.Team, error) { return s.People.AddTeam(ctx, in.Name) })
	route(s, operation(auth.Administer, http.MethodDelete, "/teams/{name}", "remove-team", "Remove a team with no members or pools, and list the rest"),
		func(ctx context.Context, in *NamePath) (TeamList, error) {
			owned, err := s.Pools.List(ctx, pool.ListRequest{Team: in.Name})
			if err != nil {
				return TeamList{}, err
			}
			if len(owned) > 0 {
				return TeamList{}, fault.Conflict("the team %q still owns pools, such as %q; give them to another team first", in.Name, owned[0].Name)
			}
			err = s.People.RemoveTeam(ctx, in.Name)
			return TeamList{s.People.Teams()}, err
		})
}

func (s *server) routeTokens() {
	route(s, operation(auth.ManageAccount, http.MethodGet, "/tokens", "list-tokens", "List one's tokens, or for an admin everyone's"),
		func(ctx context.Context, _ *struct{}) (TokenList, error) { return TokenList{s.People.Tokens(ctx)}, nil })
	route(s, creating(operation(auth.ManageAccount, http.MethodPost, "/tokens", "add-token", "Make a token")),
		func(ctx context.Context, in *jsonBody[people.NewToken]) (people.Token, error) {
			return s.People.AddToken(ctx, in.Body)
		})
	route(s, operation(auth.ManageAccount, http.MethodDelete, "/tokens/{id}", "revoke-token", "Revoke a token"),
		func(ctx context.Context, in *tokenPath) (people.Token, error) {
			return s.People.RevokeToken(ctx, in.ID)
		})
	route(s, operation(auth.Administer, http.MethodPost, "/token", "renew-token", "Replace the administrator's token"),
		func(ctx context.Context, _ *struct{}) (AdminToken, error) {
			if err := auth.From(ctx).Need(auth.ManageAccount); err != nil { // or a token could trade itself for a lasting one
				return AdminToken{}, err
			}
			token, err := s.People.RenewAdminToken(ctx)
			return AdminToken{token}, err
		})
}
