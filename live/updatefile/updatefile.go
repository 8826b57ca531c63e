// Package updatefile reads files of live updates, and sends them in batches.
//
// It only gives cells their JSON types. Judging them is left to package live, so
// that a file is held to the same rules as any caller.
package updatefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
	"github.com/assort-dev/assort/widetable/records"
)

// Separator is what parts a list's items unless another is given.
const Separator = "|"

const batchBytes = 512 << 10

// Options says how to read a table.
type Options struct {
	Catalogue           *tags.Catalogue
	Key, Time           string // columns; "" for the usual ones
	Separator, Encoding string
}

// Update is a live.Update whose time is yet to be read.
type Update struct {
	Key  string         `json:"key"`
	Tags map[string]any `json:"tags"`
	Time string         `json:"time,omitempty"`
}

// Value returns a cell as the JSON value that a tag takes. One that it cannot
// take, or one for no tag, stays text, to be rejected with the reason.
func Value(tag *tags.Tag, cell, separator string) any {
	if tag == nil {
		return cell
	}
	parser, err := cells.NewParser(cells.Decision{Reading: cells.Reading{Type: tag.Type, Separator: separator}}, nil)
	if err != nil {
		return cell
	}
	value, err := parser.Value(cell)
	switch cell = strings.TrimSpace(cell); {
	case err == nil && (value == nil || tag.Type == tags.Bool || tag.Type == tags.List):
		return value
	case tag.Type.Numeric() && json.Valid([]byte(cell)): // whether 1,234 has a fraction is not for one cell to say
		return json.RawMessage(cell)
	}
	return cell
}

// Send reads a file and accounts for every update in it. A rejection's index is
// among the file's updates, and its reason starts with the line.
func Send(path string, options Options, send func([]json.RawMessage) (live.Result, error)) (live.Result, error) {
	total := live.Result{Rejected: []live.Rejection{}}
	reader, err := records.Open(path, records.Options{Encoding: options.Encoding, Key: options.Key})
	if err != nil {
		return total, fmt.Errorf("%s: %w", path, err)
	}
	defer reader.Close()
	encode := func(row records.Row) ([]byte, error) { return []byte(row.Raw), nil }
	if format, _ := records.Detect(path); format != records.JSONLines && format != records.JSONArray {
		if encode, err = options.tableEncoder(reader.Columns()); err != nil {
			return total, fmt.Errorf("%s: %w", path, err)
		}
	}
	type place struct{ index, line int }
	var (
		batch  []json.RawMessage
		places []place
		size   int
	)
	reject := func(at place, reason string) {
		total.Rejected = append(total.Rejected, live.Rejection{Index: at.index, Reason: fmt.Sprintf("line %d: %s", at.line, reason)})
	}
	for index, ended := 0, false; !ended; index++ {
		row, err := reader.Next()
		switch ended = errors.Is(err, io.EOF); {
		case ended:
		case err != nil:
			return total, fmt.Errorf("%s: %w", path, err)
		case row.Problem != "":
			reject(place{index, row.Line}, row.Problem)
		default:
			update, err := encode(row)
			if err != nil {
				return total, fmt.Errorf("%s, line %d: %w", path, row.Line, err)
			}
			batch, places, size = append(batch, update), append(places, place{index, row.Line}), size+len(update)
		}
		if len(batch) == 0 || size < batchBytes && !ended {
			continue
		}
		result, err := send(batch)
		if err != nil {
			return total, fmt.Errorf("send %s from line %d: %w", path, places[0].line, err)
		}
		total.Applied, total.Stale = total.Applied+result.Applied, total.Stale+result.Stale
		for _, r := range result.Rejected {
			reject(places[r.Index], r.Reason)
		}
		batch, places, size = nil, nil, 0
	}
	slices.SortFunc(total.Rejected, func(a, b live.Rejection) int { return a.Index - b.Index })
	return total, nil
}

// tableEncoder returns what makes a table's row an update. As in a build, an empty cell is a missing value.
func (o Options) tableEncoder(columns []string) (func(records.Row) ([]byte, error), error) {
	find := func(name string) int {
		return slices.IndexFunc(columns, func(column string) bool { return tags.Key(column) == tags.Key(name) })
	}
	key, when := find(cmp.Or(o.Key, o.Catalogue.Key)), find(cmp.Or(o.Time, "time"))
	if key < 0 && o.Key == "" {
		key = find("key")
	}
	if tag := o.Catalogue.Lookup("time"); o.Time == "" && tag != nil && tag.Live {
		when = -1
	}
	if key < 0 {
		return nil, fault.Invalid("there is no column %q of keys among %q; name it with --key", cmp.Or(o.Key, o.Catalogue.Key), columns)
	}
	if when < 0 && o.Time != "" {
		return nil, fault.Invalid("there is no column %q of times among %q", o.Time, columns)
	}
	set := map[int]*tags.Tag{}
	for i, column := range columns {
		if i == key || i == when {
			continue
		}
		tag, err := o.Catalogue.Find(column)
		if err != nil {
			return nil, fault.Invalid("%w", err)
		}
		if set[i] = tag; !tag.Live {
			return nil, fault.Invalid("%s is not a live tag; take its column out, or give it `live: true` in the config and build", tag.Name)
		}
	}
	return func(row records.Row) ([]byte, error) {
		update := Update{Key: row.Cells[key], Tags: make(map[string]any, len(set))}
		if when >= 0 {
			update.Time = strings.TrimSpace(row.Cells[when])
		}
		for i, tag := range set {
			update.Tags[tag.Name] = Value(tag, row.Cells[i], o.Separator)
		}
		return json.Marshal(update)
	}, nil
}
