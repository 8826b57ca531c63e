package live

// state is what the log adds up to: the newest value of each key and tag. It
// depends on no generation, so every server that has read as far has the same.
type state struct {
	ids     map[string]uint32  // of keys: those with values, and those of generations
	days    []uint16           // by id, when the key was last updated; 0 if it has no values
	columns map[string]*column // by tags.Key
	cells   int
}

// column is one tag's values. It holds no pointers unless they are text.
type column struct {
	places map[uint32]uint32 // in cells, by key id
	cells  []cell
	texts  []string // beside cells, as far as the last that has text
}

type cell struct {
	time     int64
	units    int64
	position uint64
	id       uint32
	kind     kind
}

func newState() *state { return &state{ids: map[string]uint32{}, columns: map[string]*column{}} }

// id returns a key's id, giving it one if it is new.
func (s *state) id(key []byte) uint32 {
	id, known := s.ids[string(key)]
	if !known {
		id, s.days = uint32(len(s.days)), append(s.days, 0)
		s.ids[string(key)] = id
	}
	return id
}

func (s *state) column(name string) *column {
	c := s.columns[name]
	if c == nil {
		c = &column{places: map[uint32]uint32{}}
		s.columns[name] = c
	}
	return c
}

// put keeps a value unless a newer one is there. Values come in the log's order,
// so on equal times the later arrival wins.
func (s *state) put(c *column, fresh cell, text string) (newest bool) {
	place, held := c.places[fresh.id]
	switch {
	case !held:
		place = uint32(len(c.cells))
		c.places[fresh.id], c.cells = place, append(c.cells, fresh)
		s.cells++
	case c.cells[place].time > fresh.time:
		return false
	default:
		c.cells[place] = fresh
	}
	c.setText(place, text)
	return true
}

func (c *column) setText(place uint32, text string) {
	if lack := int(place) + 1 - len(c.texts); lack > 0 {
		if text == "" {
			return
		}
		c.texts = append(c.texts, make([]string, lack)...)
	}
	c.texts[place] = text
}

func (c *column) value(place uint32) value {
	v := value{kind: c.cells[place].kind, units: c.cells[place].units}
	if v.kind.textual() {
		v.text = c.texts[place]
	}
	return v
}

// holds reports whether a value that the log has at a position is still the one that counts.
func (c *column) holds(id uint32, position uint64, time int64, v value) bool {
	place, held := c.places[id]
	return held && c.cells[place].position == position && c.cells[place].time == time && c.value(place) == v
}

// forget drops all of a key's values.
func (s *state) forget(id uint32) {
	s.days[id] = 0
	for _, c := range s.columns {
		place, held := c.places[id]
		if !held {
			continue
		}
		last := uint32(len(c.cells) - 1)
		c.setText(place, c.value(last).text)
		c.cells[place], c.places[c.cells[last].id] = c.cells[last], place
		c.cells, c.texts = c.cells[:last], c.texts[:min(int(last), len(c.texts))]
		delete(c.places, id)
		s.cells--
	}
}
