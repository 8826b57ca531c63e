package people

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/suggest"
)

// view is everyone as one commit left them. It never changes.
type view struct {
	users    map[string]*userRow // by name
	usersBy  map[string]*userRow // by id
	teams    []string            // sorted
	tokens   map[digest]*credential
	tokensBy map[string]*credential // by id
}

// load reads a view, which takes over the tokens' usage from the one before.
func (d *Directory) load(tx *gorm.DB, before *view) (*view, error) {
	v := &view{
		users: map[string]*userRow{}, usersBy: map[string]*userRow{},
		tokens: map[digest]*credential{}, tokensBy: map[string]*credential{},
	}
	var (
		users   []*userRow
		members []memberRow
		tokens  []tokenRow
	)
	err := errors.Join(tx.Find(&users).Error, tx.Order("team").Find(&members).Error, tx.Find(&tokens).Error,
		tx.Model(&teamRow{}).Order("name").Pluck("name", &v.teams).Error)
	if err != nil {
		return nil, err
	}
	for _, user := range users {
		v.users[user.Name], v.usersBy[user.ID] = user, user
	}
	for _, member := range members {
		user := v.usersBy[member.UserID]
		user.Teams = append(user.Teams, member.Team)
	}
	for _, row := range tokens {
		var key digest
		if _, err := hex.Decode(key[:], []byte(row.Hash)); err != nil {
			return nil, fmt.Errorf("token %s: %w", row.ID, err)
		}
		token := &credential{tokenRow: row, actor: v.actorOf(row)}
		if known := before.tokens[key]; known != nil {
			token.usage = known.usage
		} else {
			token.usage = newUsage(cmp.Or(row.Rate, d.Config.TokenRate), row.UsedMs)
		}
		v.tokens[key], v.tokensBy[row.ID] = token, token
	}
	return v, nil
}

// actorOf narrows a token to what its owner may do now. It has no role if they may do nothing.
func (v *view) actorOf(token tokenRow) auth.Actor {
	if token.ID == adminTokenID {
		return administrator
	}
	owner := auth.Actor{Role: auth.Admin}
	if user := v.usersBy[token.Person]; user != nil {
		owner = user.actor()
	}
	actor := auth.Actor{
		Name: token.title(), Person: token.Person,
		Role: token.Role, Teams: owner.Teams, Scopes: token.Scopes, Pools: token.Pools,
	}
	if !owner.Role.AtLeast(token.Role) {
		actor.Role = owner.Role
	}
	// An admin's token stands for the merchant that it is named after.
	if actor.Merchant = owner.Merchant; token.Role == auth.Merchant && owner.Role == auth.Admin {
		actor.Merchant = token.Name
	}
	if len(token.Teams) > 0 {
		actor.Teams = slices.DeleteFunc(slices.Clone(token.Teams), func(team string) bool { return !owner.InTeam(team) })
	}
	if len(actor.Scopes) == 0 {
		// Having scopes keeps a token from making tokens that would outlive it.
		actor.Scopes = auth.Scopes
	}
	return actor
}

func (v *view) user(name string) (*userRow, error) {
	if user := v.users[folded(name)]; user != nil {
		return user, nil
	}
	return nil, fault.NotFound("there is no user %.110q%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(v.users))))
}

func (v *view) checkTeams(teams []string) error {
	for _, team := range teams {
		if !slices.Contains(v.teams, team) {
			return fault.Invalid("there is no team %.110q%s", team, cmp.Or(suggest.Hint(team, v.teams), "; `assort teams add` makes one"))
		}
	}
	return nil
}

// set returns items sorted, each once.
func set[T cmp.Ordered](items []T) []T { return slices.Compact(slices.Sorted(slices.Values(items))) }
