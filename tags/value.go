package tags

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// Type is what kind of value a tag holds.
type Type string

// The types of tags.
const (
	Bool    Type = "bool"
	Int     Type = "int"
	Decimal Type = "decimal"
	Float   Type = "float"
	String  Type = "string"
	Day     Type = "date"
	Time    Type = "time"
	List    Type = "list"
)

// Types lists every type.
var Types = []Type{Bool, Int, Decimal, Float, String, Day, Time, List}

// MaxScale is the most decimal places that a decimal keeps.
const MaxScale = 9

// Numeric reports whether values of the type can be added up.
func (t Type) Numeric() bool { return t == Int || t == Decimal || t == Float }

// Whole reports whether each value is a whole number of units: 0 or 1, ones,
// the last decimal place, days or microseconds since 1970.
func (t Type) Whole() bool { return t != Float && t != String && t != List }

// Value is nil (missing) or, by type: bool, int64, decimal.Decimal, float64
// (finite), string (never empty), Date, time.Time (to the microsecond) or
// []string (never empty).
type Value = any

// Compare orders two present values of one type, other than lists. Text is in
// byte order.
func Compare(a, b Value) int {
	switch a := a.(type) {
	case bool:
		return cmp.Compare(boolUnits(a), boolUnits(b.(bool)))
	case int64:
		return cmp.Compare(a, b.(int64))
	case decimal.Decimal:
		return a.Cmp(b.(decimal.Decimal))
	case float64:
		return cmp.Compare(a, b.(float64))
	case string:
		return strings.Compare(a, b.(string))
	case Date:
		return cmp.Compare(a, b.(Date))
	case time.Time:
		return a.Compare(b.(time.Time))
	}
	panic(fmt.Sprintf("tags: values of type %T have no order", a))
}

// JSON returns v ready for encoding/json: decimals with their exact digits,
// and times in the given zone.
func JSON(v Value, zone *time.Location) any {
	switch v := v.(type) {
	case decimal.Decimal:
		return json.Number(v.String())
	case Date:
		return v.String()
	case time.Time:
		return v.In(zone).Format(time.RFC3339Nano)
	}
	return v
}

// Units returns a value of a whole type as a number of the tag's units. A
// decimal with more places than the tag has is rounded up.
func (t *Tag) Units(v Value) *big.Int {
	switch v := v.(type) {
	case bool:
		return big.NewInt(boolUnits(v))
	case int64:
		return big.NewInt(v)
	case decimal.Decimal:
		return v.Shift(int32(t.Scale)).Ceil().BigInt()
	case Date:
		return big.NewInt(int64(v))
	case time.Time:
		return big.NewInt(v.UnixMicro())
	}
	panic(fmt.Sprintf("tags: values of type %T have no units", v))
}

// FromUnits is the inverse of Units.
func (t *Tag) FromUnits(units *big.Int) Value {
	if t.Type == Decimal {
		return decimal.NewFromBigInt(units, -int32(t.Scale))
	}
	return t.fromUnits(units.Int64())
}

func (t *Tag) fromUnits(units int64) Value {
	switch t.Type {
	case Bool:
		return units != 0
	case Decimal:
		return decimal.New(units, -int32(t.Scale))
	case Float:
		return float64(units) / math.Pow10(t.Storage.Places) // both are exact, so this is the nearest float
	case Day:
		return Date(units)
	case Time:
		return time.UnixMicro(units).UTC()
	}
	return units
}

// AsDecimal returns a value of a numeric type as a decimal. A float gives its shortest digits.
func AsDecimal(number Value) decimal.Decimal {
	switch number := number.(type) {
	case int64:
		return decimal.NewFromInt(number)
	case float64:
		return decimal.NewFromFloat(number)
	}
	return number.(decimal.Decimal)
}

func boolUnits(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
