package tags

import (
	"fmt"

	"github.com/assort-dev/assort/internal/sqltext"
)

// ColumnType returns the ClickHouse type of the tag's column in a day table.
func (t *Tag) ColumnType() string {
	item := "String"
	if t.Storage.Coded() {
		item = fmt.Sprintf("UInt%d", t.Storage.Bits)
	}
	if t.Type == List {
		return "Array(" + item + ")"
	}
	return item
}

// MissingSQL returns a condition that holds where the tag is missing.
func (t *Tag) MissingSQL() string {
	switch s := &t.Storage; {
	case s.Form == Open:
		return "isNull(" + s.Column + ")"
	case s.Coded() && t.Type != List:
		return "(" + s.Column + " = 0)"
	default:
		return "empty(" + s.Column + ")"
	}
}

// EncodeSQL turns an expression in the Open form (or clean text) into the
// tag's stored form. Every value must be one that the storage was chosen for.
func (t *Tag) EncodeSQL(open string) string {
	s := &t.Storage
	switch s.Form {
	case Steps:
		units := "assumeNotNull(" + open + ")"
		if t.Type == Float {
			units = fmt.Sprintf("toInt64(round(ifNull(%s, 0) * 1e%d))", open, s.Places)
		}
		// Unsigned arithmetic wraps around, which is right for any span that fits.
		if s.Base != 0 {
			units = fmt.Sprintf("%s - (%d)", units, s.Base)
		}
		if s.Step != 1 {
			units = fmt.Sprintf("intDiv(toUInt64(%s), %d)", units, s.Step)
		}
		return fmt.Sprintf("toUInt%d((%s + 1) * isNotNull(%s))", s.Bits, units, open)
	case Dictionary:
		return t.RecodeSQL(open, s.Dictionary, s.Dictionary)
	case FloatBits:
		value := fmt.Sprintf("toFloat%d(assumeNotNull(%s))", s.Bits, open)
		bits := fmt.Sprintf("reinterpretAsUInt%d(%s)", s.Bits, value)
		// Setting the sign bit of all that is not below zero also makes -0 into 0.
		return fmt.Sprintf("toUInt%d(if(%s < 0, bitNot(%s), bitOr(%s, %d)) * ifNull(isFinite(%s), 0))",
			s.Bits, value, bits, bits, uint64(1)<<(s.Bits-1), open)
	case Digits:
		return fmt.Sprintf("ifNull(leftPad(toString(toInt256(%s) + toInt256('%d')), %d, '0'), '')", open, digitsOffset, digitsWidth)
	}
	return open
}

// RecodeSQL turns text, or a list of it, into a Dictionary tag's codes:
// spellings[i] becomes the code of values[i], and all else is missing.
func (t *Tag) RecodeSQL(text string, spellings, values []string) string {
	code := func(item string) string {
		if len(spellings) == 0 {
			return "toUInt8(0)"
		}
		codes := sqltext.Join(values, func(v string) string {
			if v == "" {
				return "0"
			}
			return fmt.Sprint(t.Ceiling(v))
		})
		return fmt.Sprintf("toUInt%d(transform(%s, [%s], [%s], 0))", t.Storage.Bits, item, sqltext.Strings(spellings), codes)
	}
	if t.Type == List {
		return fmt.Sprintf("arrayMap(item -> %s, %s)", code("item"), text)
	}
	return code(text)
}

// OpenSQL returns an expression for the tag's value in the Open form, or as
// text, whatever its storage.
func (t *Tag) OpenSQL() string {
	s := &t.Storage
	switch s.Form {
	case Steps:
		units := fmt.Sprintf("toInt64(nullIf(%s, 0) * %d - %[2]d + (%d))", s.Column, s.Step, s.Base)
		if t.Type == Float {
			return fmt.Sprintf("(%s / 1e%d)", units, s.Places)
		}
		return units
	case Dictionary:
		// An index of 0 gives the empty string.
		values := fmt.Sprintf("CAST([%s] AS Array(String))", sqltext.Strings(s.Dictionary))
		if t.Type == List {
			return fmt.Sprintf("arrayMap(code -> %s[code], %s)", values, s.Column)
		}
		return fmt.Sprintf("%s[%s]", values, s.Column)
	case FloatBits:
		value := fmt.Sprintf("reinterpretAsFloat%d(if(%s >= %d, bitXor(%[2]s, %[3]d), bitNot(%[2]s)))", s.Bits, s.Column, uint64(1)<<(s.Bits-1))
		if s.Bits == 32 {
			value = WidenFloat32SQL(value)
		}
		return fmt.Sprintf("if(%s = 0, NULL, %s)", s.Column, value)
	case Digits:
		return fmt.Sprintf("toInt128(toInt256OrNull(%s) - toInt256('%d'))", s.Column, digitsOffset)
	}
	return s.Column
}

// FloatSQL returns a numeric tag's value as a Float64, or NULL.
func (t *Tag) FloatSQL() string {
	if t.Scale == 0 {
		return "toFloat64(" + t.OpenSQL() + ")"
	}
	return fmt.Sprintf("(toFloat64(%s) / 1e%d)", t.OpenSQL(), t.Scale)
}

// WidenFloat32SQL makes a Float32 expression a Float64 by way of its shortest
// digits, as Decode does.
func WidenFloat32SQL(expr string) string { return "toFloat64(toString(" + expr + "))" }
