// Package people keeps users, teams, browser sessions and API tokens, and turns
// a credential into an auth.Actor.
//
// Changes are made, and audited, as the actor in their context. Whether that
// actor may call a method at all is for package api to check. Users and tokens
// are answered from memory, which a server that follows another keeps up by Refresh.
package people

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/auth/sso"
	"github.com/assort-dev/assort/internal/auth/throttle"
)

// usageInterval is how much of the tokens' last-used times a crash can lose.
const usageInterval = time.Minute

// Store is the metadata store.
type Store interface {
	DB(ctx context.Context) *gorm.DB
	Read(ctx context.Context, read func(tx *gorm.DB) error) error
	Write(ctx context.Context, edit func(tx *gorm.DB) error) error
	Leading() bool
}

// Deps is what a Directory works with.
type Deps struct {
	Store Store
	// AdminToken, if set, is the administrator's token, in place of a stored one.
	AdminToken string
	// LocalSecret, if set, admits commands on this machine: see LocalToken.
	LocalSecret string
	Log         *slog.Logger // default slog.Default()
}

// Directory knows everyone who may call. It is safe for concurrent use.
type Directory struct {
	Config   Config        // with its defaults filled in
	Provider *sso.Provider // nil for none

	store        Store
	log          *slog.Logger
	admin, local *digest // nil if not set
	attempts     *throttle.Attempts

	changing sync.Mutex // so that views replace each other in the order of their commits
	view     atomic.Pointer[view]

	closing chan struct{}
	work    sync.WaitGroup
}

// digest needs neither salt nor stretching, since the secrets are 128 random bits.
type digest [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

func (d digest) String() string { return hex.EncodeToString(d[:]) }

// Open reads the users and tokens. The caller closes the Directory before the store.
func Open(ctx context.Context, config Config, deps Deps) (*Directory, error) {
	config.SessionLifetime = cmp.Or(config.SessionLifetime, defaultSessionLifetime)
	config.TokenRate = cmp.Or(config.TokenRate, defaultTokenRate)
	d := &Directory{
		Config: config, store: deps.Store, log: cmp.Or(deps.Log, slog.Default()),
		attempts: throttle.New(), closing: make(chan struct{}),
	}
	if deps.AdminToken != "" {
		d.admin = new(digestOf(deps.AdminToken))
	}
	if deps.LocalSecret != "" {
		d.local = new(digestOf(deps.LocalSecret))
	}
	first, err := d.load(d.store.DB(ctx), &view{})
	if err != nil {
		return nil, fmt.Errorf("read users and tokens: %w", err)
	}
	d.view.Store(first)
	if config.OIDC.Issuer != "" {
		if d.Provider, err = sso.New(config.OIDC, config.Origin()+CallbackPath); err != nil {
			return nil, err
		}
	}
	d.work.Go(d.keepUsage)
	return d, nil
}

// Close records when each token was last used.
func (d *Directory) Close() {
	close(d.closing)
	d.work.Wait()
}

// change runs edit in one transaction, and gives it the view that the
// transaction starts from. Every later request sees the result.
func (d *Directory) change(ctx context.Context, edit func(tx *gorm.DB, now *view) error) (next *view, err error) {
	d.changing.Lock()
	defer d.changing.Unlock()
	err = d.store.Write(ctx, func(tx *gorm.DB) (err error) {
		if err = edit(tx, d.view.Load()); err == nil {
			err = tx.Exec("UPDATE instances SET people_revision = people_revision + 1").Error
		}
		if err == nil {
			next, err = d.load(tx, d.view.Load())
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	d.view.Store(next)
	return next, nil
}

func timeOf(ms int64) *time.Time {
	if ms == 0 {
		return nil
	}
	return new(time.UnixMilli(ms).UTC())
}
