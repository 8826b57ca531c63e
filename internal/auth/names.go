package auth

import (
	"regexp"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
)

// No name has a colon or a bracket, which mark the actors that are not password users.
var validName = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{Nd}][\p{Ll}\p{Lo}\p{Lm}\p{M}\p{Nd}._@+-]{0,99}$`)

// CheckName refuses what cannot name a user, team or token; kind says which.
func CheckName(kind, name string) error {
	if !validName.MatchString(name) {
		return fault.Invalid("%.110q cannot name a %s; use up to 100 small letters, digits and . _ @ + -, starting with a letter or digit", name, kind)
	}
	return nil
}

// Check refuses what is not a role.
func (r Role) Check() error {
	if !slices.Contains(Roles, r) {
		return fault.Invalid("%.40q is not a role; use one of %v", r, Roles)
	}
	return nil
}
