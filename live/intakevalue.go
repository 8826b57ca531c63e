package live

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
)

// maxTextBytes bounds text and lists, which every server holds in memory.
const maxTextBytes = 64 << 10

var expected = map[tags.Type]string{
	tags.Bool: "true or false", tags.Int: "a whole number", tags.Decimal: "a number", tags.Float: "a number",
	tags.String: "text in quotes", tags.List: `a list of text, such as ["red"]`,
	tags.Day: `a date such as "2026-03-01"`, tags.Time: `a time such as "2026-03-01T12:00:00Z"`,
}

var errType = errors.New("a value of the wrong type")

// rawValue returns the next value as it is written.
func rawValue(d *jx.Decoder) ([]byte, error) {
	d.Next() // passes the spaces before it
	raw, err := d.Raw()
	return bytes.TrimRight(raw, " \t\r\n"), err
}

// readValue reads the next value, which must be one that the tag can hold.
func (in *intake) readValue(d *jx.Decoder, tag *tags.Tag) (value, error) {
	given := d.Next()
	raw, err := rawValue(d)
	if err != nil || given == jx.Null {
		return value{}, err
	}
	v, ok := value{}, true
	switch {
	case given == jx.Bool && tag.Type == tags.Bool:
		if v.kind = kindBool; raw[0] == 't' {
			v.units = 1
		}
	case given == jx.Number && tag.Type.Numeric():
		v, err = numberFor(raw, tag)
	case given == jx.String && tag.Type == tags.String:
		v, err = in.textValue(raw)
	case given == jx.Array && tag.Type == tags.List:
		v, err = in.listValue(raw)
	case tag.Type == tags.Day:
		v.kind = kindDate
		v.units, ok = in.moment(raw, in.days)
	case tag.Type == tags.Time:
		v.kind = kindTime
		v.units, ok = in.moment(raw, in.times)
	default:
		ok = false
	}
	switch {
	case !ok || errors.Is(err, errType):
		return v, fmt.Errorf("%s is of type %s, and takes %s, not %s", tag.Name, tag.Type, expected[tag.Type], cite(raw))
	case err != nil:
		return v, fmt.Errorf("%s cannot be %s: %w", tag.Name, cite(raw), err)
	}
	return v, nil
}

func numberFor(raw []byte, tag *tags.Tag) (value, error) {
	if tag.Type == tags.Float {
		number, err := strconv.ParseFloat(string(raw), 64)
		if err != nil {
			return value{}, errors.New("that is too large for a float")
		}
		return value{kind: kindFloat, units: int64(math.Float64bits(number))}, nil
	}
	v, ok := readNumber(raw)
	switch places := int(v.kind - kindNumber); {
	case ok && places > 0 && tag.Type == tags.Int:
		return v, fmt.Errorf("it is of type int, and takes a whole number; for fractions, put `%s: {type: decimal, live: true}` under `tags` in the config, "+
			"run `assort build`, and send this again", tag.Name)
	case ok && places > tag.Scale:
		return v, fmt.Errorf("it keeps %d decimal places; round the value, or give the tag `type: float`", tag.Scale)
	case !ok || v.numberCode(tag) == 0:
		return v, fmt.Errorf("it holds up to ±%v, with %d decimal places", tag.Decode(tag.Storage.Top), tag.Scale)
	}
	return v, nil
}

// moment reads a JSON string as a file's cell of dates or times.
func (in *intake) moment(raw []byte, parser *cells.Parser) (units int64, ok bool) {
	in.part.ResetBytes(raw)
	text, err := in.part.StrBytes()
	if err != nil {
		return 0, false
	}
	units, present, err := parser.Whole(string(text))
	return units, present && err == nil
}

func (in *intake) textValue(raw []byte) (value, error) {
	in.part.ResetBytes(raw)
	text, err := in.part.Str()
	if err == nil && !utf8.ValidString(text) {
		err = errors.New("that is not UTF-8")
	}
	if err != nil {
		return value{}, err
	}
	return textual(kindText, tags.Clean(text))
}

// listValue leaves out blanks and repeats, as a build does.
func (in *intake) listValue(raw []byte) (value, error) {
	var items []string
	seen := map[string]bool{"": true}
	d := jx.DecodeBytes(raw)
	elements, err := d.ArrIter()
	for err == nil && elements.Next() {
		if d.Next() != jx.String {
			return value{}, errType
		}
		var item value
		if raw, err = rawValue(d); err == nil {
			item, err = in.textValue(raw)
		}
		if !seen[item.text] {
			items, seen[item.text] = append(items, item.text), true
		}
	}
	if err != nil {
		return value{}, err
	}
	return textual(kindList, strings.Join(items, itemMark))
}

func textual(k kind, text string) (value, error) {
	switch {
	case len(text) > maxTextBytes:
		return value{}, fmt.Errorf("that is longer than the limit of %d KiB", maxTextBytes>>10)
	case text == "":
		return value{}, nil
	}
	return value{kind: k, text: text}, nil
}
