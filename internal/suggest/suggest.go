// Package suggest finds the known name that a misspelt one most likely meant.
package suggest

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// longestName bounds the work: nothing longer is a slip of the fingers.
const longestName = 256

// Nearest returns the known name closest to name, ignoring letter case, or ""
// if none is close.
func Nearest(name string, known []string) string {
	if len(name) > longestName {
		return ""
	}
	name = strings.ToLower(name)
	tolerance := max(2, utf8.RuneCountInString(name)/3)
	best, bestDistance := "", tolerance+2
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(name, lower)
		if distance > tolerance && len(name) >= 3 && strings.Contains(lower, name) {
			distance = tolerance + 1 // a part of a longer name, behind any true slip
		} else if distance > tolerance || distance >= utf8.RuneCountInString(name) {
			continue
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

const hintFormat = "; did you mean %q?"

// Hint is Nearest as the end of an error message: `; did you mean "x"?`, or "".
func Hint(name string, known []string) string {
	if nearest := Nearest(name, known); nearest != "" {
		return fmt.Sprintf(hintFormat, nearest)
	}
	return ""
}

// Hinted returns the name in a Hint, or "" if the text is none.
func Hinted(hint string) (name string) {
	if _, err := fmt.Sscanf(hint, hintFormat, &name); err != nil {
		return ""
	}
	return name
}
