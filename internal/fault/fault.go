// Package fault marks the errors that are the caller's to mend, and says of
// which kind they are, so that the API can answer each with the right status.
// An error with no kind is assort's own failure.
package fault

import (
	"errors"
	"fmt"
)

// The kinds, to test for with errors.Is.
var (
	ErrInvalid     = errors.New("invalid request")
	ErrNotFound    = errors.New("not found")
	ErrConflict    = errors.New("conflict")
	ErrGone        = errors.New("gone")
	ErrUnavailable = errors.New("unavailable")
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

func mark(kind error, format string, args []any) error {
	return &marked{kind: kind, cause: fmt.Errorf(format, args...)}
}

type marked struct{ kind, cause error }

func (m *marked) Error() string   { return m.cause.Error() }
func (m *marked) Unwrap() []error { return []error{m.kind, m.cause} }
