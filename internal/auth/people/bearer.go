package people

import (
	"context"
	"crypto/subtle"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
)

// credential is a stored token, ready to be checked.
type credential struct {
	tokenRow
	actor auth.Actor
	usage *usage
}

// usage outlives the views.
type usage struct {
	limiter *rate.Limiter
	usedMs  atomic.Int64
	savedMs int64 // belongs to keepUsage
}

func newUsage(perSecond int, usedMs int64) *usage {
	u := &usage{limiter: rate.NewLimiter(rate.Limit(perSecond), perSecond), savedMs: usedMs}
	u.usedMs.Store(usedMs)
	return u
}

// LocalToken returns the token of a command that knows Deps.LocalSecret, and
// that the operating system's user of this name runs.
func LocalToken(secret, user string) string { return secret + ":" + url.QueryEscape(user) }

// ByToken returns who a token stands for, and counts a request against its
// rate. It reads only memory.
func (d *Directory) ByToken(secret string) (auth.Actor, error) {
	given := digestOf(secret)
	if d.admin.is(given) {
		return administrator, nil
	}
	token := d.view.Load().tokens[given]
	if token == nil || (token.ID == adminTokenID && d.admin != nil) {
		return d.byLocalToken(secret)
	}
	if token.ID == adminTokenID {
		return token.actor, nil
	}
	now := time.Now()
	switch {
	case token.ExpiresMs != 0 && token.ExpiresMs <= now.UnixMilli():
		return auth.Actor{}, fault.Unauthorized("the token expired at %s; `assort tokens create` makes another", timeOf(token.ExpiresMs).Format(time.RFC3339))
	case token.actor.Role == "":
		return auth.Actor{}, fault.Unauthorized("the token's owner no longer has access")
	case !token.usage.limiter.Allow():
		return auth.Actor{}, fault.TooMany(time.Second, "the token is past its limit of %d requests a second", token.usage.limiter.Burst())
	}
	token.usage.usedMs.Store(now.UnixMilli())
	return token.actor, nil
}

func (d *Directory) byLocalToken(token string) (auth.Actor, error) {
	secret, escaped, _ := strings.Cut(token, ":")
	user, err := url.QueryUnescape(escaped)
	if err != nil || !d.local.is(digestOf(secret)) {
		return auth.Actor{}, fault.Unauthorized("the token is not valid; `assort tokens create` makes one")
	}
	return auth.Actor{Name: "local:" + user, Person: "local:" + user, Role: auth.Admin}, nil
}

func (d *digest) is(given digest) bool {
	return d != nil && subtle.ConstantTimeCompare(d[:], given[:]) == 1
}

// keepUsage stores last-used times now and then, so that no request waits for a write.
func (d *Directory) keepUsage() {
	for open := true; open; {
		select {
		case <-time.After(usageInterval):
		case <-d.closing:
			open = false
		}
		if err := d.saveUsage(); err != nil {
			d.log.Warn("could not record when tokens were last used", "error", err)
		}
	}
}

func (d *Directory) saveUsage() error {
	used := map[*credential]int64{}
	for _, token := range d.view.Load().tokens {
		if ms := token.usage.usedMs.Load(); ms != token.usage.savedMs {
			used[token] = ms
		}
	}
	if len(used) == 0 {
		return nil
	}
	err := d.writeUsage(context.Background(), used)
	if err == nil {
		for token, ms := range used {
			token.usage.savedMs = ms
		}
	}
	return err
}
