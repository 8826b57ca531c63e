// Package fault marks the errors that are the caller's to mend, and says of
// which kind they are, so that the API can answer each with the right status.
// An error with no kind is assort's own failure.
package fault

import (
	"errors"
	"fmt"
	"time"
)

// The kinds, to test for with errors.Is.
var (
	ErrInvalid      = errors.New("invalid request")
	ErrNotFound     = errors.New("not found")
	ErrConflict     = errors.New("conflict")
	ErrGone         = errors.New("gone")
	ErrUnavailable  = errors.New("unavailable")
	ErrUnauthorized = errors.New("unauthorized")
	ErrForbidden    = errors.New("forbidden")
	ErrTooMany      = errors.New("too many requests")
)

// Invalid reports a request that can never succeed as it is written.
func Invalid(format string, args ...any) error { return mark(ErrInvalid, format, args) }

// NotFound reports that the thing asked for does not exist.
func NotFound(format string, args ...any) error { return mark(ErrNotFound, format, args) }

// Conflict reports a request that the present state does not allow.
func Conflict(format string, args ...any) error { return mark(ErrConflict, format, args) }

// Gone reports that the thing asked for has expired.
func Gone(format string, args ...any) error { return mark(ErrGone, format, args) }

// Unavailable reports that an engine cannot answer now, and may later.
func Unavailable(format string, args ...any) error { return mark(ErrUnavailable, format, args) }

// Unauthorized reports that the caller has not shown who they are.
func Unauthorized(format string, args ...any) error { return mark(ErrUnauthorized, format, args) }

// Forbidden reports that the caller is known, and may not do this.
func Forbidden(format string, args ...any) error { return mark(ErrForbidden, format, args) }

// TooMany reports that the caller is past a rate limit, and must wait.
func TooMany(wait time.Duration, format string, args ...any) error {
	return &WaitError{mark(ErrTooMany, format, args), wait}
}

// WaitError is an ErrTooMany, with how long to wait.
type WaitError struct {
	error
	Wait time.Duration
}

func (w *WaitError) Unwrap() error { return w.error }

func mark(kind error, format string, args []any) error {
	return &marked{kind: kind, cause: fmt.Errorf(format, args...), phrase: Say(format, args...)}
}

type marked struct {
	kind, cause error
	phrase      *Phrase
}

func (m *marked) Error() string   { return m.cause.Error() }
func (m *marked) Phrase() *Phrase { return m.phrase }
func (m *marked) Unwrap() []error { return []error{m.kind, m.cause} }
