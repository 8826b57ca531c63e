package formula

import (
	"math/big"

	"github.com/assort-dev/assort/rule/internal/lex"
)

// Read takes a formula from within a longer text, and leaves any fault in the scanner.
func Read(scanner *lex.Scanner) *Formula {
	p := parser{Scanner: *scanner, positions: map[string]int{}}
	root := p.sum()
	*scanner = p.Scanner
	return &Formula{root: root, tags: p.tags}
}

// Alone returns the tag that is the whole formula, or "".
func (f *Formula) Alone() string { return f.root.tag }

// Exact works the formula out in fractions, so that 10 * 0.8 is 8. It returns nil if
// input does for a name from Tags, and on division by zero. The result is not to be changed.
func (f *Formula) Exact(input func(name string) *big.Rat) *big.Rat { return f.root.value(input) }

func (n *node) value(input func(name string) *big.Rat) *big.Rat {
	if n.tag != "" {
		return input(n.tag)
	}
	if n.operator == "" {
		return n.exact
	}
	left, right := new(big.Rat), n.right.value(input)
	if n.left != nil {
		left = n.left.value(input)
	}
	if left == nil || right == nil || n.operator == "/" && right.Sign() == 0 {
		return nil
	}
	return operations[n.operator](new(big.Rat), left, right)
}

var operations = map[string]func(z, x, y *big.Rat) *big.Rat{"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo}
