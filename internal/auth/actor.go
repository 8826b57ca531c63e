// Package auth says who is acting and what they may do.
//
// It holds only the rules. Its sub-packages find out who a caller is, and
// package api applies the rules to each route.
package auth

import (
	"context"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
)

// Actor is whoever makes a request. The zero Actor may do nothing.
type Actor struct {
	// Name is what records show: "ann", "ann (token nightly)", "local:root".
	Name string `json:"name"`
	// Person is the same for a user and for all their tokens, and is never
	// reused. Store and compare it where a second person is needed.
	Person string   `json:"-"`
	Role   Role     `json:"role"`
	Teams  []string `json:"teams,omitempty"`
	// Merchant is whose proposals an actor with that role makes and sees.
	Merchant string `json:"merchant,omitempty" doc:"For the role merchant: whose proposals these credentials make and see."`
	// Scopes narrow what Role allows. None means no narrowing.
	Scopes []Permission `json:"scopes,omitempty"`
	// Pools are the only pools that the actor may read. None means all.
	Pools []string `json:"pools,omitempty"`
}

// System is assort acting unasked, as on a schedule.
var System = Actor{Name: "system:assort", Person: "system", Role: Admin}

type actorKey struct{}

// With returns a context in which actor acts.
func With(ctx context.Context, actor Actor) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// From returns who acts in ctx, or the zero Actor.
func From(ctx context.Context) Actor {
	actor, _ := ctx.Value(actorKey{}).(Actor)
	return actor
}

// Can reports whether both the actor's role and its scopes allow p.
func (a Actor) Can(p Permission) bool {
	if p == Anyone {
		return true
	}
	return a.Role.Allows(p) && (p == SignedIn || len(a.Scopes) == 0 || slices.Contains(a.Scopes, p))
}

// Need is Can, as an error that says what is lacking.
func (a Actor) Need(p Permission) error {
	switch {
	case a.Can(p):
		return nil
	case a.Role.Allows(p) && p == ManageAccount:
		return fault.Forbidden("a token cannot manage tokens or passwords; sign in, or use the administrator's token")
	case a.Role.Allows(p):
		return fault.Forbidden("this needs the scope %s, which the token lacks", p)
	}
	return fault.Forbidden("this needs the role %s, and %s has the role %s", p.LeastRole(), a.Name, a.Role)
}

// InTeam reports whether the actor may change what team owns. An admin may for
// every team, and everyone may for "", which is no team.
func (a Actor) InTeam(team string) bool {
	return team == "" || a.Role == Admin || slices.Contains(a.Teams, team)
}

// NeedTeam is InTeam, as an error.
func (a Actor) NeedTeam(team string) error {
	if a.InTeam(team) {
		return nil
	}
	return fault.Forbidden("only the team %q may do this, and %s is not in it", team, a.Name)
}

// SeesPool reports whether the actor may know of the pool.
func (a Actor) SeesPool(pool string) bool {
	return len(a.Pools) == 0 || slices.Contains(a.Pools, pool)
}

// NeedPool is SeesPool, as an error that is the same whether or not the pool exists.
func (a Actor) NeedPool(pool string) error {
	if a.SeesPool(pool) {
		return nil
	}
	return fault.Forbidden("the token reads only these pools: %s", strings.Join(a.Pools, ", "))
}
