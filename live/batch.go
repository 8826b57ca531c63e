package live

import (
	"encoding/binary"
	"errors"
)

// A row of the log is sections, each after its length, so that the requests of
// one commit are joined without being encoded again. A section is entries:
//
//	how far its position is before the row's; its day; its time less the one before
//	its key; its number of values; for each a tag, a kind and what that kind holds
//
// Numbers are varints, and text follows its length. A tag is its place among
// those that the section has named, with its name after it the first time.

// entry is one update as the log holds it. With no values it forgets the key,
// unless that has been updated after the entry's day.
type entry struct {
	back   uint64
	day    uint16 // of its arrival, since 1970
	time   int64  // in microseconds since 1970
	key    []byte
	values []tagged
}

// tagged is a value with the tags.Key of its tag.
type tagged struct {
	name string
	value
	place int // of the name in the section that it was read from
}

// section is being written.
type section struct {
	data    []byte
	places  map[string]int
	time    int64
	updates int
	values  int
}

func appendText[T string | []byte](data []byte, text T) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

func (s *section) add(e *entry) {
	data := binary.AppendUvarint(binary.AppendUvarint(s.data, e.back), uint64(e.day))
	data = appendText(binary.AppendVarint(data, e.time-s.time), e.key)
	data = binary.AppendUvarint(data, uint64(len(e.values)))
	for _, v := range e.values {
		if place, named := s.places[v.name]; named {
			data = binary.AppendUvarint(data, uint64(place))
		} else {
			if s.places == nil {
				s.places = map[string]int{}
			}
			data = appendText(binary.AppendUvarint(data, uint64(len(s.places))), v.name)
			s.places[v.name] = len(s.places)
		}
		if data = append(data, byte(v.kind)); v.kind.textual() {
			data = appendText(data, v.text)
		} else {
			data = binary.AppendVarint(data, v.units)
		}
	}
	s.data, s.time, s.updates, s.values = data, e.time, s.updates+1, s.values+len(e.values)
}

var errDamaged = errors.New("its data is damaged")

// reader takes numbers and text from the front of its data. Past a fault it gives zeros.
type reader struct {
	data    []byte
	damaged bool
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 {
		*r = reader{damaged: true}
		return 0
	}
	r.data = r.data[size:]
	return n
}

func (r *reader) signed() int64 {
	n := r.number()
	return int64(n>>1) ^ -int64(n&1)
}

func (r *reader) text() []byte {
	size := r.number()
	if size > uint64(len(r.data)) {
		*r = reader{damaged: true}
		return nil
	}
	text := r.data[:size]
	r.data = r.data[size:]
	return text
}

// readRow calls begin for each section of a row, and gives the function that it
// returns that section's entries. An entry is valid only during the call.
func readRow(data []byte, begin func() (visit func(*entry))) error {
	row := reader{data: data}
	for len(row.data) > 0 {
		if err := readSection(row.text(), begin()); err != nil {
			return err
		}
	}
	if row.damaged {
		return errDamaged
	}
	return nil
}

func readSection(data []byte, visit func(*entry)) error {
	var (
		r     = reader{data: data}
		names []string
		e     entry
	)
	for len(r.data) > 0 {
		e.back, e.day = r.number(), uint16(r.number())
		e.time += r.signed()
		e.key, e.values = r.text(), e.values[:0]
		for count := r.number(); count > 0 && !r.damaged; count-- {
			place := r.number()
			if place == uint64(len(names)) {
				names = append(names, string(r.text()))
			}
			if place >= uint64(len(names)) {
				return errDamaged
			}
			v := value{kind: kind(r.number())}
			if v.kind.textual() {
				v.text = string(r.text())
			} else {
				v.units = r.signed()
			}
			e.values = append(e.values, tagged{names[place], v, int(place)})
		}
		if r.damaged {
			return errDamaged
		}
		visit(&e)
	}
	return nil
}
