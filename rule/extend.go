package rule

import (
	"cmp"
	"time"

	"github.com/assort-dev/assort/rule/internal/lex"
)

// Extension reads a kind of condition that rules lack. Where there is none it
// returns nil, and takes no token.
type Extension func(*lex.Scanner) Node

// Comparison returns the operator that a token is, if it is one such as <=.
func Comparison(token lex.Token) (Op, bool) {
	op, found := comparisons[token.Value]
	return op, found && token.Kind == lex.Symbol
}

// CompileTest checks one Test of the rule that was parsed from source.
func CompileTest(source string, test *Test, env Env) (Cond, error) {
	env.Zone = cmp.Or(env.Zone, time.UTC)
	return (&compiler{Env: env, source: source}).node(test)
}
