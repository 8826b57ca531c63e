// Package password hashes passwords with argon2id, a few at a time.
//
// Whose password it is, and how often they may guess, is the caller's business.
package password

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/assort-dev/assort/internal/fault"
)

// The lengths that a password may have, in characters.
const (
	Shortest = 12
	Longest  = 256
)

const (
	saltBytes, keyBytes = 16, 32
	header              = "$argon2id$v=19$m=%d,t=%d,p=%d$%s"
	longestWait         = 5 * time.Second
)

type cost struct {
	kibibytes, passes uint32
	threads           uint8
}

// present is OWASP's advice. Each hash records its own cost, so this can rise.
var present = cost{kibibytes: 19 << 10, passes: 2, threads: 1}

// turns keeps a flood of sign-ins from taking every core and all memory.
var turns = make(chan struct{}, 2)

var encoding = base64.RawStdEncoding

// Hash checks a new password's length, and returns its hash as a PHC string.
func Hash(ctx context.Context, password string) (string, error) {
	if n := utf8.RuneCountInString(password); n < Shortest || n > Longest {
		return "", fault.Invalid("a password needs %d to %d characters; a few unrelated words make a good one", Shortest, Longest)
	}
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // never fails
	key, err := derive(ctx, password, salt, present)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf(header, present.kibibytes, present.passes, present.threads,
		encoding.EncodeToString(salt)+"$"+encoding.EncodeToString(key)), nil
}

// Matches reports whether hash was made from password. The hash "" matches
// nothing, and takes as long, so that the time does not tell who has an account.
func Matches(ctx context.Context, hash, password string) (bool, error) {
	if hash == "" {
		_, err := derive(ctx, password, make([]byte, saltBytes), present)
		return false, err
	}
	var used cost
	var rest string
	_, badHeader := fmt.Sscanf(hash, header, &used.kibibytes, &used.passes, &used.threads, &rest)
	saltText, keyText, _ := strings.Cut(rest, "$")
	salt, badSalt := encoding.DecodeString(saltText)
	want, badKey := encoding.DecodeString(keyText)
	if err := errors.Join(badHeader, badSalt, badKey); err != nil {
		return false, fmt.Errorf("read a stored password hash: %w", err)
	}
	got, err := derive(ctx, password, salt, used)
	return err == nil && subtle.ConstantTimeCompare(got, want) == 1, err
}

func derive(ctx context.Context, password string, salt []byte, c cost) ([]byte, error) {
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-time.After(longestWait):
		return nil, fault.TooMany(longestWait, "too many people are signing in at once; try again shortly")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Keyboards differ in how they compose an accent.
	return argon2.IDKey([]byte(norm.NFC.String(password)), salt, c.passes, c.kibibytes, c.threads, keyBytes), nil
}
