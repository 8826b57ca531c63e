package people

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
)

const longestPoolName = 200

// row checks the terms against each other, and fills in what they leave open.
func (t TokenTerms) row() (tokenRow, error) {
	row := tokenRow{
		ID: strings.ToLower(rand.Text()[:10]), Name: folded(t.Name), Role: cmp.Or(t.Role, auth.Viewer),
		Scopes: set(t.Scopes), Teams: set(t.Teams), Pools: set(t.Pools), Rate: t.Rate,
	}
	if err := cmp.Or(auth.CheckName("token", row.Name), row.Role.Check()); err != nil {
		return row, err
	}
	// A script whose list came out empty must not get a token for everything.
	if (t.Pools != nil && len(t.Pools) == 0) || (t.Scopes != nil && len(t.Scopes) == 0) {
		return row, fault.Invalid("an empty list of pools or scopes would allow nothing; name some, or leave the list out")
	}
	if t.Expires != nil {
		if row.ExpiresMs = t.Expires.UnixMilli(); !t.Expires.After(time.Now()) {
			return row, fault.Invalid("expires is %s, which has passed", t.Expires.Format(time.RFC3339))
		}
	}
	for _, scope := range row.Scopes {
		switch {
		case !slices.Contains(auth.Scopes, scope):
			return row, fault.Invalid("%.40q is not a scope; use some of %v", scope, auth.Scopes)
		case len(row.Pools) > 0 && scope != auth.ReadMembers:
			return row, fault.Invalid("a token for named pools can have only the scope %s, since %s would reach beyond them", auth.ReadMembers, scope)
		case row.Role.Allows(scope):
		case t.Role != "":
			return row, fault.Invalid("the scope %s needs the role %s, not %s", scope, scope.LeastRole(), t.Role)
		default:
			row.Role = scope.LeastRole()
		}
	}
	for _, pool := range row.Pools {
		if row.Scopes = []auth.Permission{auth.ReadMembers}; pool == "" || len(pool) > longestPoolName {
			return row, fault.Invalid("%.40q cannot name a pool", pool)
		}
	}
	return row, nil
}

// owner returns whose token the actor is making. No user can make another's,
// with which they could approve their own work.
func (v *view) owner(actor auth.Actor, name string) (auth.Actor, error) {
	if name == "" || folded(name) == actor.Name {
		return actor, nil
	}
	if v.usersBy[actor.Person] != nil {
		return auth.Actor{}, fault.Forbidden("users make only their own tokens; `assort tokens create --user` on the server makes another's")
	}
	user, err := v.user(name)
	if err != nil {
		return auth.Actor{}, err
	}
	if user.actor().Role == "" {
		return auth.Actor{}, fault.Conflict("%s has no access, so neither would their token", user.Name)
	}
	return user.actor(), nil
}

// checkToken refuses a token that is more than its owner may have.
func (v *view) checkToken(owner auth.Actor, token tokenRow) error {
	if !owner.Role.AtLeast(token.Role) {
		return fault.Forbidden("the token would have the role %s, and %s has only the role %s", token.Role, owner.Name, owner.Role)
	}
	if token.Role == auth.Merchant && owner.Role != auth.Merchant && owner.Role != auth.Admin {
		return fault.Forbidden("only a merchant or an admin can have a token with the role merchant")
	}
	if token.Role == auth.Merchant && len(token.Teams) > 0 {
		return fault.Invalid("a merchant's token has no teams")
	}
	if err := v.checkTeams(token.Teams); err != nil {
		return err
	}
	for _, team := range token.Teams {
		if err := owner.NeedTeam(team); err != nil {
			return err
		}
	}
	held := 0
	for _, other := range v.tokens {
		if other.Person != owner.Person {
			continue
		}
		if other.Name == token.Name {
			return fault.Conflict("%s already has a token %q; choose another name, or revoke %s", owner.Name, token.Name, other.ID)
		}
		if held++; held >= mostTokens {
			return fault.Conflict("%s has %d tokens, which is the most; revoke one", owner.Name, mostTokens)
		}
	}
	return nil
}
