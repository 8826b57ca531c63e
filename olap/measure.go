package olap

import (
	"fmt"
	"strings"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/olap/internal/floatsum"
	"github.com/assort-dev/assort/olap/internal/opentext"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// measureSQL is one measure's part in a statement.
type measureSQL struct {
	read func(block []vector.Vector, row int) selection.Cell
	// value is the figure as its figureTag describes it, or "" if ClickHouse does not know it.
	value     string
	estimated bool // the value's last digits may be wrong
}

// aggregator writes the aggregates of one measure.
type aggregator struct {
	*statement
	measure
	field  *tags.Tag     // as the relation stores it; nil for a count of rows
	states rollup.States // of the field, if the relation has any
	cond   string        // holds for the rows to take in
}

func (s *statement) measure(m measure) measureSQL {
	a := aggregator{statement: s, measure: m, field: s.bind(m.Of), cond: s.test(m.where)}
	if s.rollup != nil && m.Of != nil {
		a.states = s.rollup.StatesOf(m.Of)
	}
	if number := s.numbered[m.Of]; number != "" && (m.Fn == selection.Count || m.Fn == selection.CountDistinct) {
		a.field = &tags.Tag{Type: tags.Int, Storage: tags.Storage{Column: number, Form: tags.Steps, Bits: 32}}
	}
	if m.Of != nil && a.states == (rollup.States{}) {
		a.cond += " AND NOT " + a.field.MissingSQL()
	}
	switch {
	case m.Fn == selection.Count:
		return a.counted(a.count())
	case m.Fn == selection.CountDistinct:
		return a.distinct()
	case m.Fn == selection.Min, m.Fn == selection.Max:
		return a.extreme()
	case m.Fn == selection.Percentile:
		return a.percentile()
	case binary(a.field):
		return a.floatSum()
	}
	return a.wholeSum()
}

// call names an aggregate over the measure's rows.
func (a aggregator) call(function string, args ...string) string {
	switch {
	case a.once:
		products := a.aggregate(fmt.Sprintf("groupUniqArrayIf(tuple(%s), %s)", strings.Join(append([]string{generation.NumberColumn}, args...), ", "), a.cond))
		columns := make([]string, max(len(args), 1))
		for i := range columns {
			columns[i] = fmt.Sprintf("%s.%d", products, min(i+2, len(args)+1))
		}
		return fmt.Sprintf("tuple(arrayReduce('%s', %s)).1", function, strings.Join(columns, ", "))
	case a.cond != "1":
		function, args = function+"If", append(args, a.cond)
	}
	return a.aggregate(function + "(" + strings.Join(args, ", ") + ")")
}

// present is the field's stored value in the rows that are taken in, never NULL.
func (a aggregator) present() string {
	if a.field.Storage.Form == tags.Open {
		return "assumeNotNull(" + a.field.Storage.Column + ")"
	}
	return a.field.Storage.Column
}

func (a aggregator) count() string {
	switch {
	case a.states.Count != "":
		return a.call("sum", a.states.Count)
	case a.rollup != nil:
		return a.call("sum", rollup.RowsColumn)
	}
	return a.call("count")
}

func (a aggregator) counted(count string) measureSQL {
	at := a.output(count)
	return measureSQL{value: count, read: func(block []vector.Vector, row int) selection.Cell {
		return selection.Cell{Count: block[at].Uint(row)}
	}}
}

func (a aggregator) distinct() measureSQL {
	if a.states.Set != "" {
		return a.counted(a.call("groupBitmapMerge", a.states.Set))
	}
	function := "uniqExact"
	if a.question.approximate && a.rollup == nil {
		function, a.approximate = "uniqCombined64", true
	}
	if a.field.Type == tags.List {
		function += "Array"
	}
	return a.counted(a.call(function, a.present()))
}

func (a aggregator) extreme() measureSQL {
	values := a.field.Storage.Column
	if state := map[selection.Func]string{selection.Min: a.states.Min, selection.Max: a.states.Max}[a.Fn]; state != "" {
		values = state
	} else if a.field.Storage.Form == tags.Open {
		values = "toNullable(" + values + ")"
	}
	found := at(a.field, a.call(string(a.Fn), values))
	position := a.output(readable(found))
	return measureSQL{value: found.OpenSQL(), read: func(block []vector.Vector, row int) selection.Cell {
		stored := selection.StoredAt(found, &block[position], row)
		return selection.Cell{Low: stored, High: stored}
	}}
}

// storedNumber makes a whole field's stored value a number, wide enough that
// a sum cannot overflow.
func storedNumber(field *tags.Tag, expr string) string {
	switch {
	case field.Storage.Form == tags.Digits:
		return "toUInt256OrZero(" + expr + ")"
	case field.Storage.Form == tags.Open:
		return "toInt128(" + expr + ")"
	case field.Storage.Bits == 64:
		return "toUInt128(" + expr + ")"
	}
	return expr
}

// unitsSQL returns the units that a sum of so many stored numbers stands for.
func unitsSQL(field *tags.Tag, count, sum string) string {
	origin, step := line(field)
	return fmt.Sprintf("(toInt256('%d') * %s + toInt256('%d') * toInt256(%s))", origin, count, step, sum)
}

// wholeValue gives a figure that is known in the units of a Steps float its value.
func (a aggregator) wholeValue(units string, places int) (value string, estimated bool) {
	if a.field.Type != tags.Float {
		return units, false
	}
	return fmt.Sprintf("(toFloat64(%s) / 1e%d)", units, a.field.Storage.Places+places), true
}

func (a aggregator) wholeSum() (m measureSQL) {
	terms := a.states.Sum
	if terms == "" {
		terms = storedNumber(a.field, a.present())
	}
	count, sum := a.count(), a.call("sum", terms)
	countAt, sumAt := a.output(count), a.output("toString("+sum+")")
	m.read = func(block []vector.Vector, row int) selection.Cell {
		return selection.Cell{Count: block[countAt].Uint(row), Sum: opentext.Int(block[sumAt].Text(row))}
	}
	units := unitsSQL(a.field, count, sum)
	if m.value, m.estimated = a.wholeValue(units, 0); a.Fn == selection.Sum {
		return m
	}
	mean := fmt.Sprintf("%s / %s", m.value, count)
	if !m.estimated { // rounded half away from zero
		mean = fmt.Sprintf("intDiv(%s * 2%s + sign(%[1]s) * toInt256(%[3]s), toInt256(greatest(%[3]s, 1)) * 2)", units, strings.Repeat("0", avgPlaces), count)
	}
	m.value = unlessEmpty(count, mean)
	return m
}

func unlessEmpty(count, value string) string {
	return fmt.Sprintf("if(%s = 0, NULL, %s)", count, value)
}

func (a aggregator) floatSum() measureSQL {
	terms := floatsum.Terms(a.field.OpenSQL())
	if a.states.Sum != "" {
		terms = []string{a.states.Sum + ".1", a.states.Sum + ".2"}
	}
	count, bands := a.count(), a.call("sumMap", terms...)
	parts := floatsum.Readable(bands)
	countAt, bandsAt, sumsAt := a.output(count), a.output(parts[0]), a.output(parts[1])
	estimate := func(divisor string) string {
		return fmt.Sprintf("arraySum((band, sum) -> toFloat64(sum) / %s * exp2(band * %d + (%d)), (%s).1, (%[4]s).2)", divisor, floatsum.Band, selection.FloatUnit, bands)
	}
	value := estimate("1")
	if a.Fn == selection.Avg {
		value = unlessEmpty(count, estimate("greatest("+count+", 1)"))
	}
	return measureSQL{value: value, estimated: true, read: func(block []vector.Vector, row int) selection.Cell {
		return selection.Cell{Count: block[countAt].Uint(row), Sum: floatsum.Read(&block[bandsAt], &block[sumsAt], row)}
	}}
}

// maxArray is the most values that ClickHouse lets an aggregate gather in an array.
const maxArray = 1<<24 - 1

// nth returns the stored value at a position, from 0, among a group's in order.
func (a aggregator) nth(position string) string {
	if a.size <= maxArray {
		return fmt.Sprintf("arrayElement(arraySort(%s), %s + 1)", a.call("groupArray", a.present()), position)
	}
	// Several times slower, but it grows only with the number of different values.
	counts := a.call("sumMap", "["+a.present()+"]", "[toUInt64(1)]")
	return fmt.Sprintf("arrayElement((%s).1, arrayFirstIndex(seen -> seen > %s, arrayCumSum((%[1]s).2)))", counts, position)
}

// percentile finds the stored values on either side of the rank, because
// ClickHouse's own quantiles work in floats.
func (a aggregator) percentile() (m measureSQL) {
	const one = 1_000_000_000_000_000_000 // a rank of 1, in units of the last of percentilePlaces
	count := a.count()
	rank := fmt.Sprintf("toUInt128(greatest(%s, 1) - 1) * %s", count, a.P.Shift(percentilePlaces))
	valueAt := func(roundUp uint64) *tags.Tag {
		return at(a.field, a.nth(fmt.Sprintf("toUInt64(intDiv(%s + %d, %d))", rank, roundUp, uint64(one))))
	}
	low, high := valueAt(0), valueAt(one-1)
	countAt, lowAt, highAt := a.output(count), a.output(readable(low)), a.output(readable(high))
	m.read = func(block []vector.Vector, row int) selection.Cell {
		return selection.Cell{Count: block[countAt].Uint(row), Low: selection.StoredAt(low, &block[lowAt], row), High: selection.StoredAt(high, &block[highAt], row)}
	}

	share := fmt.Sprintf("toUInt64((%s) %% %d)", rank, uint64(one))
	if binary(a.field) {
		m.value, m.estimated = fmt.Sprintf("%s + (%s / 2 - %[1]s / 2) * (%[3]s / %d) * 2", low.OpenSQL(), high.OpenSQL(), share, uint64(one)), true
	} else {
		between := fmt.Sprintf("toInt256(%s) * toUInt64(%d - %s) + toInt256(%s) * %[3]s",
			storedNumber(low, low.Storage.Column), uint64(one), share, storedNumber(high, high.Storage.Column))
		m.value, m.estimated = a.wholeValue(unitsSQL(a.field, fmt.Sprint(uint64(one)), between), percentilePlaces)
	}
	m.value = unlessEmpty(count, m.value)
	return m
}

// ratio divides once, so that it rounds as the exact figure does unless the numbers are huge.
func (s *statement) ratio(m measure) measureSQL {
	over, per := s.measures[m.over].value, s.measures[m.per].value
	if over == "" || per == "" {
		return measureSQL{}
	}
	places := s.question.measures[m.per].figure.Scale - s.question.measures[m.over].figure.Scale
	quotient := fmt.Sprintf("(toFloat64(%s) * 1e%d) / (toFloat64(%s) * 1e%d)", over, max(places, 0), per, max(-places, 0))
	return measureSQL{value: fmt.Sprintf("if(isFinite(%s), %[1]s, NULL)", quotient), estimated: true}
}
