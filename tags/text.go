package tags

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// MaxKeyBytes bounds a product's key. It is the longest document id that the search engine takes.
const MaxKeyBytes = 512

// Clean returns text as it is stored: without outer spaces, in Unicode NFC.
func Clean(s string) string { return norm.NFC.String(strings.TrimSpace(s)) }

// CleanSQL is Clean over a ClickHouse expression. The spaces are those of
// unicode.IsSpace. Bytes that are no UTF-8 are left for the caller to find.
func CleanSQL(expr string) string {
	const spaces = `\\t-\\r \\x85\\xA0\\x{1680}\\x{2000}-\\x{200A}\\x{2028}\\x{2029}\\x{202F}\\x{205F}\\x{3000}`
	return fmt.Sprintf(`if(isASCII(%s) OR NOT isValidUTF8(%[1]s), trimBoth(%[1]s, ' \t\n\v\f\r'), `+
		`normalizeUTF8NFC(replaceRegexpAll(toValidUTF8(%[1]s), '^[%[2]s]+|[%[2]s]+$', '')))`, expr, spaces)
}

// Key returns the form in which names of tags and columns are matched.
func Key(name string) string { return Fold(Clean(name)) }

// Fold removes letter case, for the tests that ignore it. Its result never
// holds an ASCII capital.
func Fold(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	// A sigma's small form depends on its place in the word, which part of a word does not know.
	return strings.ReplaceAll(cases.Lower(language.Und).String(s), "ς", "σ")
}

// FoldSQL is Fold over a ClickHouse expression.
func FoldSQL(expr string) string { return "replaceAll(lowerUTF8(" + expr + "), 'ς', 'σ')" }

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
