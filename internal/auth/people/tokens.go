package people

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
)

// mostTokens is how many one person may have, since all are kept in memory.
const mostTokens = 500

type tokenRow struct {
	ID, Name      string
	Hash          string `gorm:"column:sha256"`
	Person, Owner string
	Role          auth.Role
	Scopes        []auth.Permission `gorm:"serializer:json"`
	Teams         []string          `gorm:"serializer:json"`
	Pools         []string          `gorm:"serializer:json"`
	Rate          int
	CreatedMs     int64
	ExpiresMs     int64
	UsedMs        int64
}

func (tokenRow) TableName() string { return "tokens" }

// mint gives the token a secret, and keeps only its hash.
func (t *tokenRow) mint() string {
	secret := "assort_" + rand.Text()
	t.Hash, t.CreatedMs = digestOf(secret).String(), time.Now().UnixMilli()
	return secret
}

func (t *tokenRow) title() string { return fmt.Sprintf("%s (token %s)", t.Owner, t.Name) }

// TokenTerms is what a token may do.
type TokenTerms struct {
	Name    string            `json:"name" doc:"What it is for."`
	Role    auth.Role         `json:"role,omitempty" doc:"The most that it may do. By default viewer, or the least role that its scopes need."`
	Scopes  []auth.Permission `json:"scopes,omitzero" required:"false" doc:"Narrows the role to some of members:read, catalogue:read, views:edit, pools:read, pools:edit, pools:approve, proposals:submit, builds:run, builds:release and admin."`
	Teams   []string          `json:"teams,omitempty" maxItems:"100" doc:"The teams that it acts for; by default its owner's."`
	Pools   []string          `json:"pools,omitzero" required:"false" maxItems:"1000" doc:"Lets it read the members of these pools, and nothing else."`
	Rate    int               `json:"rate,omitempty" minimum:"0" maximum:"1000000" doc:"Requests a second. Only an admin may give more than the default."`
	Expires *time.Time        `json:"expires,omitempty" doc:"By default never."`
}

// NewToken asks for a token.
type NewToken struct {
	TokenTerms
	User string `json:"user,omitempty" doc:"Its owner, if that is not the caller. Only for the administrator's token and local commands."`
}

// Token is an API token.
type Token struct {
	ID string `json:"id"`
	TokenTerms
	Owner    string     `json:"owner"`
	Created  time.Time  `json:"created"`
	LastUsed *time.Time `json:"last_used,omitempty"`
	Secret   string     `json:"token,omitempty" doc:"Shown only when the token is made."`
}

func (c *credential) public() Token {
	return Token{
		ID: c.ID, Owner: c.Owner, Created: *timeOf(c.CreatedMs), LastUsed: timeOf(c.usage.usedMs.Load()),
		TokenTerms: TokenTerms{c.Name, c.Role, c.Scopes, c.Teams, c.Pools, c.usage.limiter.Burst(), timeOf(c.ExpiresMs)},
	}
}

func (c *credential) managedBy(actor auth.Actor) bool {
	return c.ID != adminTokenID && (actor.Role == auth.Admin || c.Person == actor.Person)
}

// Tokens lists the actor's tokens, or for an admin everyone's, oldest first.
func (d *Directory) Tokens(ctx context.Context) []Token {
	d.learnUsage(ctx)
	all := []Token{}
	for _, token := range d.view.Load().tokens {
		if token.managedBy(auth.From(ctx)) {
			all = append(all, token.public())
		}
	}
	slices.SortFunc(all, func(a, b Token) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name)) })
	return all
}

// AddToken makes a token, and returns it with its secret.
func (d *Directory) AddToken(ctx context.Context, request NewToken) (Token, error) {
	actor := auth.From(ctx)
	row, err := request.row()
	if err != nil {
		return Token{}, err
	}
	if row.Rate > d.Config.TokenRate && actor.Role != auth.Admin {
		return Token{}, fault.Forbidden("only an admin may give a token more than %d requests a second", d.Config.TokenRate)
	}
	secret := row.mint()
	next, err := d.change(ctx, func(tx *gorm.DB, now *view) error {
		owner, err := now.owner(actor, request.User)
		if err != nil {
			return err
		}
		if row.Person, row.Owner = owner.Person, owner.Name; owner.Role == auth.Merchant && request.Role == "" {
			row.Role = auth.Merchant
		}
		if err := now.checkToken(owner, row); err != nil {
			return err
		}
		if err := tx.Create(&row).Error; err != nil {
			return err
		}
		return audit.Record(tx, actor, "token.create", row.title(), row.summary())
	})
	if err != nil {
		return Token{}, err
	}
	token := next.tokensBy[row.ID].public()
	token.Secret = secret
	return token, nil
}

// RevokeToken deletes a token. No request passes with it once this has returned.
func (d *Directory) RevokeToken(ctx context.Context, id string) (revoked Token, err error) {
	_, err = d.change(ctx, func(tx *gorm.DB, now *view) error {
		token := now.tokensBy[id]
		if token == nil || !token.managedBy(auth.From(ctx)) {
			// The id is not quoted, in case the secret was sent in its place.
			return fault.NotFound("you have no token with that id; `assort tokens` lists the ids")
		}
		if err := tx.Delete(&tokenRow{ID: id}).Error; err != nil {
			return err
		}
		revoked = token.public()
		return audit.Record(tx, auth.From(ctx), "token.revoke", token.title(), "id "+id)
	})
	return revoked, err
}

func (t *tokenRow) summary() string {
	parts := []string{"id " + t.ID, "role " + string(t.Role)}
	add := func(given bool, format string, value any) {
		if given {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	add(len(t.Scopes) > 0, "scopes %v", t.Scopes)
	add(len(t.Teams) > 0, "teams %v", t.Teams)
	add(t.Rate > 0, "rate %d", t.Rate)
	add(t.ExpiresMs > 0, "expires %s", time.UnixMilli(t.ExpiresMs).UTC().Format(time.RFC3339))
	add(len(t.Pools) > 0, "pools %v", t.Pools)
	return strings.Join(parts, "; ")
}
