// Package opentext carries values of the Open form out of ClickHouse as text,
// which holds numbers of any width, and "" for a missing one.
//
// The other forms are the business of package selection.
package opentext

import (
	"math/big"
	"strconv"

	"github.com/assort-dev/assort/tags"
)

// SQL returns the text of an expression.
func SQL(expr string) string { return "ifNull(toString(" + expr + "), '')" }

// Value returns the value of a field that a text stands for.
func Value(field *tags.Tag, text string) tags.Value {
	switch {
	case text == "":
		return nil
	case field.Type == tags.String:
		return text
	case field.Type == tags.Float:
		value, _ := strconv.ParseFloat(text, 64)
		return value
	}
	return field.FromUnits(Int([]byte(text)))
}

// Int reads a whole number.
func Int(digits []byte) *big.Int {
	if small, err := strconv.ParseInt(string(digits), 10, 64); err == nil {
		return big.NewInt(small)
	}
	number, _ := new(big.Int).SetString(string(digits), 10)
	return number
}
