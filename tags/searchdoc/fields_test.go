package searchdoc

import (
	"math"
	"testing"

	"github.com/assort-dev/assort/tags"
)

func TestNumbersKeepTheOrderOfCodesAndFitTheirField(t *testing.T) {
	for _, top := range []uint64{2, math.MaxInt32 - 1, math.MaxInt32, math.MaxUint32 - 1, math.MaxUint32, math.MaxUint64 - 2} {
		n := NumbersOf(&tags.Tag{Storage: tags.Storage{Form: tags.Steps, Top: top}})
		below, first, last, above := n.Last(true), n.Of(1), n.Of(top), n.Last(false)
		if below >= first || first >= last || last >= above {
			t.Errorf("codes up to %d are out of order: %d, %d, %d, %d", top, below, first, last, above)
		}
		if n.Type == "integer" && (below < math.MinInt32 || above > math.MaxInt32) {
			t.Errorf("codes up to %d overflow an integer", top)
		}
		if n.Code(below) != 0 || n.Code(first) != 1 || n.Code(last) != top || n.Code(above) != 0 {
			t.Errorf("codes up to %d do not read back", top)
		}
	}
}
