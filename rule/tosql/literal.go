package tosql

import (
	"math/big"
	"strconv"

	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// beyondUnits is greater in size than any stored number of units.
var beyondUnits = new(big.Int).Lsh(big.NewInt(1), 128)

// operands returns the tag's column and literals that compare exactly with it.
func operands(tag *tags.Tag, values ...tags.Value) (subject string, literals []string) {
	subject, literals = tag.Storage.Column, make([]string, len(values))
	wide := false
	for i, value := range values {
		switch v := value.(type) {
		case string:
			literals[i] = sqltext.String(v)
		case float64:
			literals[i] = strconv.FormatFloat(v, 'e', -1, 64)
		default:
			units := tag.Units(v)
			if units.CmpAbs(beyondUnits) > 0 {
				units.Mul(beyondUnits, big.NewInt(int64(units.Sign())))
			}
			literals[i], wide = units.String(), wide || !units.IsInt64()
		}
	}
	// ClickHouse reads a bare number past 64 bits as a float, but reads text as
	// the type that it is compared with.
	if wide {
		subject = "toInt256(" + subject + ")"
		for i, literal := range literals {
			literals[i] = sqltext.String(literal)
		}
	}
	return subject, literals
}
