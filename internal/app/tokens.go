package app

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
)

// TokenVariable names the environment variable that sets the administrator's token.
const TokenVariable = "ASSORT_ADMIN_TOKEN"

// Tokens are compared by digest, so that not even their length shows in the time taken.
type digest = [sha256.Size]byte

// tokens knows the administrator's token, and the private one that commands
// read from the data folder.
type tokens struct {
	store           *meta.Store
	private         digest
	fromEnvironment bool

	// admin spares requests the store, once one has shown the stored token.
	admin    atomic.Pointer[digest]
	renewing sync.RWMutex
}

func newTokens(store *meta.Store, private string) *tokens {
	t := &tokens{store: store, private: sha256.Sum256([]byte(private))}
	if token := strings.TrimSpace(os.Getenv(TokenVariable)); token != "" {
		t.fromEnvironment = true
		t.admin.Store(new(sha256.Sum256([]byte(token))))
	}
	return t
}

// Valid reports whether a request may pass with this token.
func (t *tokens) Valid(ctx context.Context, token string) (bool, error) {
	given := sha256.Sum256([]byte(token))
	if subtle.ConstantTimeCompare(given[:], t.private[:]) == 1 {
		return true, nil
	}
	if admin := t.admin.Load(); admin != nil {
		return subtle.ConstantTimeCompare(given[:], admin[:]) == 1, nil
	}
	t.renewing.RLock()
	defer t.renewing.RUnlock()
	valid, err := t.store.CheckToken(ctx, token)
	if valid {
		t.admin.Store(new(given))
	}
	return valid, err
}

// Renew replaces the administrator's token and returns the new one.
func (t *tokens) Renew(ctx context.Context) (string, error) {
	if t.fromEnvironment {
		return "", fault.Conflict("%s sets the token; change that variable, or unset it to let assort make one", TokenVariable)
	}
	t.renewing.Lock()
	defer t.renewing.Unlock()
	t.admin.Store(nil)
	return t.store.NewAdminToken(ctx)
}
