package scaffold

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assort-dev/assort/tags"
)

// stream is a file of dated readings by things that no other file lists, such as meters.
type stream struct {
	keyed
	name     string
	time     *column
	counters []*column
}

// asStreams returns nil unless every table is such a file. Sales are not: they lack only their products.
func asStreams(tables []*table) (streams []*stream) {
	names := namespace{}
	for _, t := range tables {
		time := t.time()
		key, _ := t.best(func(c *column) float64 {
			named := idName.MatchString(c.words) || deviceName.MatchString(c.words)
			return points(1, named && c != time && c.mayBeKey() && c.repeats() && 10*c.filled >= 9*len(c.Cells))
		})
		if time == nil || key == nil || slices.ContainsFunc(t.columns, func(c *column) bool { return productKeyName.MatchString(c.words) }) {
			return nil
		}
		s := &stream{keyed: keyed{t, key}, name: names.fresh(t.stem), time: time}
		for _, c := range t.columns {
			if (c.Type == tags.Int || c.Type == tags.Decimal) && c != key && !idName.MatchString(c.words) && c.climbs(key) {
				s.counters = append(s.counters, c)
			}
		}
		streams = append(streams, s)
	}
	return streams
}

// climbs reports whether each key's values rise down the file and all but never fall, as a counter's do.
func (c *column) climbs(key *column) bool {
	const fewestRises, risesToAFall = 10, 50
	last, rises, falls := map[string]float64{}, 0, 0
	for i, cell := range c.Cells {
		value, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(cell), ",", ".", 1), 64)
		if err != nil {
			continue
		}
		if before, seen := last[key.Cells[i]]; seen && value > before {
			rises++
		} else if seen && value < before {
			falls++
		}
		last[key.Cells[i]] = value
	}
	return rises >= fewestRises && rises >= risesToAFall*falls
}

func (d *draft) streams(streams []*stream) {
	d.WriteString(`# Drafted by assort init from the first rows of each file.

# Days begin in this zone, and times without a zone are read in it.
timezone: UTC

`)
	d.comment(0, "%sno file lists products, so these rows are taken as a stream, which needs no build", noteMark)
	d.line(0, "streams:")
	for _, s := range streams {
		d.line(1, "- name: %s", scalar(s.name))
		d.line(2, "key: %s   # what reports", scalar(s.key.Name))
		d.line(2, "time: %s", scalar(s.time.Name))
		if len(s.counters) > 0 {
			d.line(2, "cumulative: %s   # counters: a query sees the increase between readings", nameList(namesOf(s.counters)))
		}
		d.columns(2, s.keyed, nil)
	}
}
