package formula

import (
	"strings"

	"github.com/assort-dev/assort/rule/internal/lex"
)

// Rename returns a formula that parses, with each tag under the name that to gives it.
func Rename(text string, to func(name string) string) string {
	var renamed strings.Builder
	copied := 0
	for scanner := lex.Scan(text); scanner.Token.Kind != lex.End && scanner.Err() == nil; {
		if token := scanner.Take(); token.Kind == lex.Word || token.Kind == lex.Name {
			renamed.WriteString(text[copied:token.Start] + lex.Quote(to(token.Value), "`"))
			copied = token.End
		}
	}
	return renamed.String() + text[copied:]
}
