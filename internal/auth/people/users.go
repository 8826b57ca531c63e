package people

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/auth/password"
	"github.com/assort-dev/assort/internal/fault"
)

type userRow struct {
	ID              string
	Name            string
	Role            auth.Role // "" once an identity provider no longer admits them
	Disabled        bool
	Password        string
	Issuer, Subject string
	CreatedMs       int64
	Teams           []string `gorm:"-"`
}

func (userRow) TableName() string { return "users" }

// actor has no role if the user may do nothing.
func (u *userRow) actor() auth.Actor {
	if u.Disabled {
		return auth.Actor{}
	}
	actor := auth.Actor{Name: u.Name, Person: u.ID, Role: u.Role, Teams: u.Teams}
	if u.Role == auth.Merchant {
		actor.Merchant = u.Name
	}
	return actor
}

// User is a person who can sign in.
type User struct {
	Name     string    `json:"name"`
	Role     auth.Role `json:"role" doc:"Empty for someone whom the identity provider no longer admits."`
	Teams    []string  `json:"teams" nullable:"false"`
	Disabled bool      `json:"disabled"`
	Issuer   string    `json:"issuer,omitempty" doc:"Their identity provider, if they have no password."`
	Created  time.Time `json:"created"`
}

func (u *userRow) public() User {
	return User{u.Name, u.Role, append([]string{}, u.Teams...), u.Disabled, u.Issuer, *timeOf(u.CreatedMs)}
}

// NewUser asks for a user with a password.
type NewUser struct {
	Name     string    `json:"name"`
	Password string    `json:"password" doc:"12 to 256 characters."`
	Role     auth.Role `json:"role,omitempty" doc:"viewer (the default), operator, approver or admin."`
	Teams    []string  `json:"teams,omitempty"`
}

// UserChange changes what it gives, and leaves the rest.
type UserChange struct {
	Role     *auth.Role `json:"role,omitempty"`
	Teams    *[]string  `json:"teams,omitempty" doc:"In place of the present ones."`
	Disabled *bool      `json:"disabled,omitempty" doc:"Ends their sessions, and stops their tokens while it lasts."`
	Password *string    `json:"password,omitempty" doc:"Ends their sessions."`
}

// folded is a user's name however it was typed.
func folded(name string) string { return norm.NFC.String(strings.ToLower(strings.TrimSpace(name))) }

// Users lists the users by name.
func (d *Directory) Users() []User {
	users, all := d.view.Load().users, []User{}
	for _, name := range slices.Sorted(maps.Keys(users)) {
		all = append(all, users[name].public())
	}
	return all
}

// AddUser makes a user.
func (d *Directory) AddUser(ctx context.Context, request NewUser) (User, error) {
	user := userRow{
		ID: rand.Text(), Name: folded(request.Name), Role: cmp.Or(request.Role, auth.Viewer),
		Teams: set(request.Teams), CreatedMs: time.Now().UnixMilli(),
	}
	err := cmp.Or(auth.CheckName("user", user.Name), user.Role.Check())
	if err != nil {
		return User{}, err
	}
	if user.Password, err = password.Hash(ctx, request.Password); err != nil {
		return User{}, err
	}
	_, err = d.change(ctx, func(tx *gorm.DB, now *view) error {
		if now.users[user.Name] != nil {
			return fault.Conflict("there is already a user %q", user.Name)
		}
		if err := now.checkTeams(user.Teams); err != nil {
			return err
		}
		return saveUser(tx, auth.From(ctx), nil, user)
	})
	return user.public(), err
}

// ChangeUser changes a user, with effect from their next request.
func (d *Directory) ChangeUser(ctx context.Context, name string, request UserChange) (User, error) {
	var hash string
	var err error
	if request.Password != nil {
		if hash, err = password.Hash(ctx, *request.Password); err != nil {
			return User{}, err
		}
	}
	next, err := d.change(ctx, func(tx *gorm.DB, now *view) error {
		before, err := now.user(name)
		if err != nil {
			return err
		}
		if before.Issuer != "" && (request.Role != nil || request.Teams != nil || request.Password != nil) {
			return fault.Conflict("%s signs in through %s, which decides their role and teams; here they can only be disabled", before.Name, before.Issuer)
		}
		after := *before
		after.Password = cmp.Or(hash, before.Password)
		after.Disabled = *cmp.Or(request.Disabled, &before.Disabled)
		after.Teams = set(*cmp.Or(request.Teams, &before.Teams))
		if request.Role != nil {
			after.Role = *request.Role
			err = after.Role.Check()
		}
		if err := cmp.Or(err, now.checkTeams(after.Teams)); err != nil {
			return err
		}
		if now.isLastAdmin(before) && after.actor().Role != auth.Admin {
			return fault.Conflict("%s is the last admin; make another user an admin first", before.Name)
		}
		return saveUser(tx, auth.From(ctx), before, after)
	})
	if err != nil {
		return User{}, err
	}
	return next.users[folded(name)].public(), nil
}

func (v *view) isLastAdmin(user *userRow) bool {
	for _, other := range v.users {
		if other != user && other.actor().Role == auth.Admin {
			return false
		}
	}
	return user.actor().Role == auth.Admin
}

// saveUser writes and audits a user, who is new if before is nil, and ends any
// sessions that must not outlast the change.
func saveUser(tx *gorm.DB, by auth.Actor, before *userRow, after userRow) error {
	action, detail := "user.create", fmt.Sprintf("role %s; teams %v", after.Role, after.Teams)
	if before != nil {
		if action, detail = "user.change", differences(*before, after); detail == "" {
			return nil
		}
		if after.Password != before.Password || after.actor().Role == "" {
			if err := tx.Where("user_id = ?", after.ID).Delete(&sessionRow{}).Error; err != nil {
				return err
			}
		}
	}
	if err := tx.Save(&after).Error; err != nil {
		return err
	}
	if err := setTeams(tx, after.ID, after.Teams); err != nil {
		return err
	}
	return audit.Record(tx, by, action, after.Name, detail)
}

func differences(before, after userRow) string {
	var parts []string
	if before.Role != after.Role {
		parts = append(parts, fmt.Sprintf("role %s to %s", cmp.Or(before.Role, "none"), cmp.Or(after.Role, "none")))
	}
	if !slices.Equal(before.Teams, after.Teams) {
		parts = append(parts, fmt.Sprintf("teams %v to %v", before.Teams, after.Teams))
	}
	if after.Disabled && !before.Disabled {
		parts = append(parts, "disabled")
	} else if before.Disabled && !after.Disabled {
		parts = append(parts, "enabled")
	}
	if before.Password != after.Password {
		parts = append(parts, "new password")
	}
	return strings.Join(parts, "; ")
}
