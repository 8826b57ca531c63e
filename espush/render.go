package espush

import (
	"fmt"
	"strconv"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/tags/searchdoc"
)

// The positions of the columns that every block starts with.
const (
	numberAt = iota
	leafAt
	keyAt
)

// renderer turns rows of a day table into the items of a bulk request.
type renderer struct {
	columns []string // to read, in this order
	actions []string // by leaf: the start of an item, up to its _id
	packed  []packedColumn
	fields  []fieldColumn
}

type packedColumn struct {
	at    int
	terms []term // by code
}

// term is a packed term and its space, in a size that is copied in one move:
// a document has hundreds. The term that is not written has no length.
type term struct {
	text   [7]byte
	length uint8
}

type fieldColumn struct {
	at    int
	label string // the comma, name and colon before the value
	write func(out []byte, column *vector.Vector, i int) []byte
}

func newRenderer(gen *generation.Generation) *renderer {
	r := &renderer{columns: []string{generation.NumberColumn, generation.LeafColumn, generation.KeyColumn}}
	// The request's path names the first index.
	actions := []string{`{"index":{"_id":`}
	for _, name := range gen.Indices[1:] {
		actions = append(actions, `{"index":{"_index":"`+name+`","_id":`)
	}
	for _, leaf := range gen.Leaves {
		r.actions = append(r.actions, actions[leaf.Index])
	}
	packing := searchdoc.Packing(gen.Catalogue)
	for _, tag := range gen.Catalogue.Tags {
		if tag.Search == (tags.Indexing{}) {
			continue
		}
		at := keyAt
		if tag.Storage.Column != generation.KeyColumn {
			at = len(r.columns)
			r.columns = append(r.columns, tag.Storage.Column)
		}
		if tag.Search.Packed {
			r.packed = append(r.packed, packedColumn{at, spell(packing[searchdoc.Field(tag)])})
		}
		if tag.Search.Field {
			r.fields = append(r.fields, fieldColumn{at, label(searchdoc.Field(tag)), valueWriter(tag)})
		}
		if tag.Search.Text {
			r.fields = append(r.fields, fieldColumn{at, label(searchdoc.TextField(tag)), appendFolded})
		}
	}
	return r
}

func label(field string) string { return `,"` + field + `":` }

func spell(terms searchdoc.Terms) []term {
	spelt := make([]term, terms.Last+1)
	for code := range spelt {
		spelt[code].length = uint8(copy(spelt[code].text[:], terms.Term(uint64(code))+" "))
	}
	if code, ok := terms.Omitted(); ok {
		spelt[code].length = 0
	}
	return spelt
}

func valueWriter(tag *tags.Tag) func([]byte, *vector.Vector, int) []byte {
	if !tag.Storage.Coded() {
		return func(out []byte, column *vector.Vector, i int) []byte {
			return appendString(out, searchdoc.Keyword(column.Text(i)))
		}
	}
	numbers := searchdoc.NumbersOf(tag)
	return func(out []byte, column *vector.Vector, i int) []byte {
		return strconv.AppendInt(out, numbers.Of(column.Uint(i)), 10)
	}
}

// item appends a row's action line and document.
func (r *renderer) item(out []byte, block []vector.Vector, row int) ([]byte, error) {
	key, leaf := block[keyAt].Text(row), block[leafAt].Uint(row)
	out = append(out, r.actions[leaf]...)
	out = appendString(out, key)
	out = append(out, "}}\n"+`{"`+searchdoc.KindField+`":"`+searchdoc.Product+`","`+searchdoc.NumberField+`":`...)
	out = strconv.AppendUint(out, block[numberAt].Uint(row), 10)
	out = strconv.AppendUint(append(out, `,"`+searchdoc.LeafField+`":`...), leaf, 10)
	out = strconv.AppendUint(append(out, `,"`+searchdoc.HashField+`":`...), generation.KeyHash(key), 10)
	for i := range r.fields {
		field := &r.fields[i]
		out = field.append(out, &block[field.at], row)
	}
	out = append(out, `,"`+searchdoc.PackedField+`":"`...)
	for _, packed := range r.packed {
		column := &block[packed.at]
		first, end := row, row+1
		if column.Ends != nil {
			first, end = column.Items(row)
		}
		for i := first; i < end; i++ {
			code := column.Uint(i)
			if code >= uint64(len(packed.terms)) {
				return nil, fmt.Errorf("product %q has the unknown code %d in column %s", key, code, r.columns[packed.at])
			}
			t := &packed.terms[code]
			out = append(out, t.text[:]...)[:len(out)+int(t.length)]
		}
	}
	return append(out, "\"}\n"...), nil
}

// append writes the field, unless the row has no value for it.
func (f *fieldColumn) append(out []byte, column *vector.Vector, row int) []byte {
	if column.Ends == nil {
		if column.TextEnds != nil && len(column.Text(row)) == 0 || column.TextEnds == nil && column.Uint(row) == 0 {
			return out
		}
		return f.write(append(out, f.label...), column, row)
	}
	first, end := column.Items(row)
	if first == end {
		return out
	}
	out = append(append(out, f.label...), '[')
	for i := first; i < end; i++ {
		out = append(f.write(out, column, i), ',')
	}
	out[len(out)-1] = ']'
	return out
}

func appendFolded(out []byte, column *vector.Vector, i int) []byte {
	return appendFoldedText(out, string(column.Text(i)))
}

func appendFoldedText(out []byte, text string) []byte {
	out = append(out, `"`+searchdoc.TextStart...)
	out = appendEscaped(out, tags.Fold(text))
	return append(out, searchdoc.TextEnd+`"`...)
}

func appendString(out, text []byte) []byte {
	return append(appendEscaped(append(out, '"'), text), '"')
}

// appendEscaped writes the inside of a JSON string. encoding/json would
// allocate for each cell.
func appendEscaped[T string | []byte](out []byte, text T) []byte {
	const hex = "0123456789abcdef"
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '"' || c == '\\' {
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		} else {
			out = append(out, c)
		}
	}
	return out
}
