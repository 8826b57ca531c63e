package widetable

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/records"
)

// field is a column of a Parquet or ORC file.
type field struct {
	name     string // dotted, for a member of a struct
	readAs   string // its ClickHouse type
	request  request
	value    string // an expression for it, over what was asked for
	kind     tags.Type
	scale    int
	zoneless bool // a time by the wall clock
	nested   bool // a map, or a list of more than plain values: read as its JSON text
	clock    bool // a time of day with no date: read as text
}

// request is a column to ask a file's reader for, by its quoted name.
type request struct{ name, chType string }

var (
	decimalType = regexp.MustCompile(`^Decimal\((\d+), (\d+)\)$`)
	// A member of a tuple: its name, bare or quoted, and then its type.
	tupleMember = regexp.MustCompile("^(?:(\\w+)|`((?:[^`\\\\]|\\\\.)*)`) (.*)$")
	escaped     = regexp.MustCompile(`\\(.)`)
)

// columnFields describes a file's column by the type that ClickHouse gives it.
// A struct has a field for each member.
func columnFields(format records.Format, name, chType string) []field {
	fields := fieldsOf(name, sqltext.Name(name), chType)
	for i, f := range fields {
		if format == records.ORC && f.name != name { // its reader gives structs only whole
			fields[i].request, fields[i].value = request{sqltext.Name(name), chType}, fmt.Sprintf("CAST(%s, %s)", f.value, sqltext.String(f.readAs))
			continue
		}
		if f.readAs == "Nullable(String)" { // NULL is then read as the empty string, for free
			fields[i].readAs = "String"
		}
		fields[i].request, fields[i].value = request{sqltext.Name(f.name), fields[i].readAs}, sqltext.Name(f.name)
	}
	return fields
}

func fieldsOf(name, value, chType string) []field {
	chType = unwrap(unwrap(chType, "LowCardinality"), "Nullable")
	f := field{name: name, value: value, readAs: "Nullable(" + chType + ")", kind: tags.String}
	base, _, _ := strings.Cut(chType, "(")
	switch {
	case base == "Tuple":
		return memberFields(name, value, unwrap(chType, base))
	case base == "Array":
		item := fieldsOf(name, value, unwrap(chType, base))
		f.readAs, f.kind = chType, tags.List
		if chType == "Array(Nullable(String))" && f.value == sqltext.Name(name) {
			f.readAs = "Array(String)"
		}
		if len(item) != 1 || item[0].name != name || item[0].kind == tags.List || item[0].nested {
			f.kind, f.nested = tags.String, true
		}
	case base == "Map" || base == "JSON":
		f.readAs, f.nested = chType, true
	case base == "Bool":
		f.kind = tags.Bool
	case strings.HasPrefix(base, "Int") || strings.HasPrefix(base, "UInt"):
		f.kind = tags.Int
	case strings.Contains(base, "Float"):
		f.kind = tags.Float
	case base == "Decimal":
		digits := decimalType.FindStringSubmatch(chType)
		f.kind = tags.Decimal
		f.scale, _ = strconv.Atoi(digits[2])
		if precision, _ := strconv.Atoi(digits[1]); precision > 18 && f.scale <= tags.MaxScale {
			f.readAs = fmt.Sprintf("Nullable(Decimal(38, %d))", f.scale)
		}
	case base == "Date" || base == "Date32":
		// As plain days, since Date32 ends long before 9999-12-31.
		f.kind, f.readAs = tags.Day, "Nullable(Int32)"
	case strings.HasPrefix(base, "DateTime"):
		f.kind, f.readAs, f.zoneless = tags.Time, "Nullable(DateTime64(6, 'UTC'))", !strings.Contains(chType, "'")
	}
	return []field{f}
}

func unwrap(chType, wrapper string) string {
	if inner, wrapped := strings.CutPrefix(chType, wrapper+"("); wrapped {
		return strings.TrimSuffix(inner, ")")
	}
	return chType
}

func memberFields(parent, value, members string) []field {
	var fields []field
	for i, member := range splitMembers(members) {
		name, chType := strconv.Itoa(i+1), member
		if match := tupleMember.FindStringSubmatch(member); match != nil {
			name, chType = match[1]+escaped.ReplaceAllString(match[2], "$1"), match[3]
		}
		fields = append(fields, fieldsOf(parent+"."+name, fmt.Sprintf("tupleElement(%s, %d)", value, i+1), chType)...)
	}
	return fields
}

// splitMembers parts a tuple's members at the commas that are in no bracket or quote.
func splitMembers(members string) []string {
	var parts []string
	depth, start, quoted := 0, 0, false
	for i := 0; i < len(members); i++ {
		switch c := members[i]; {
		case c == '\\':
			i++
		case c == '`':
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			parts, start = append(parts, strings.TrimSpace(members[start:i])), i+1
		}
	}
	return append(parts, strings.TrimSpace(members[start:]))
}

// mayBeUntyped reports whether the field has the type that pandas and DuckDB
// give to a column of nothing but nulls.
func (f field) mayBeUntyped() bool { return f.kind == tags.Int && f.readAs == "Nullable(Int32)" }

// column returns the field as a column of its own type.
func (f field) column(zone *time.Location) *column {
	c, stored := &column{Tag: tags.Tag{Name: tags.Clean(f.name)}}, f.value
	switch f.kind {
	case tags.String, tags.List:
		c.setRawText(f.kind, f.rawText())
	case tags.Bool:
		c.set(f.kind, 0, "toUInt8("+stored+")")
	case tags.Float:
		finite := fmt.Sprintf("if(isFinite(%s), %[1]s, NULL)", stored)
		if c.set(f.kind, 0, finite); f.readAs != "Nullable(Float64)" {
			c.set(f.kind, 0, tags.WidenFloat32SQL(finite))
			c.raw = stored
		}
	case tags.Decimal:
		c.set(f.kind, min(f.scale, tags.MaxScale), f.decimalUnits())
	case tags.Time:
		micros := "toUnixTimestamp64Micro(" + stored + ")"
		if f.zoneless && zone != time.UTC {
			micros = instantSQL(micros, zone)
		}
		c.set(f.kind, 0, micros)
	default:
		c.set(f.kind, 0, stored)
	}
	return c
}

func (f field) rawText() string {
	stored := f.value
	switch {
	case f.readAs == "String":
		return stored
	case f.clock:
		return fmt.Sprintf(`replaceRegexpOne(substring(ifNull(toString(%s), ''), 12), '\\.?0*$', '')`, stored)
	case f.nested:
		return fmt.Sprintf("if(empty(%s), '', toJSONString(%[1]s))", stored)
	case f.readAs == "Array(String)":
		return stored
	case f.kind == tags.List:
		return "arrayMap(item -> ifNull(toString(item), ''), " + stored + ")"
	}
	return "ifNull(toString(" + stored + "), '')"
}

func (f field) decimalUnits() string {
	stored := f.value
	if f.scale > tags.MaxScale {
		return fmt.Sprintf("reinterpretAsInt128(toDecimal128(round(%s, %d), %[2]d))", stored, tags.MaxScale)
	}
	if strings.Contains(f.readAs, "(38,") {
		return "reinterpretAsInt128(" + stored + ")"
	}
	return fmt.Sprintf("reinterpretAsInt64(toDecimal64(%s, %d))", stored, f.scale)
}
