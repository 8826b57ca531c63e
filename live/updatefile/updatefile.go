// Package updatefile reads files of live updates, and sends them in batches.
//
// It only reads cells as a build would. Judging values is left to package live, so
// that a file is held to the same rules as any caller.
package updatefile

import (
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
	Catalogue       *tags.Catalogue
	Key, Time       string // columns; "" for the usual ones
	Separator       string
	Encoding, Sheet string
	Formats         map[string]string // by column, as in the config
	Drop            []string          // columns to leave out
}

// Update is a live.Update whose time is yet to be read.
type Update struct {
	Key  string         `json:"key"`
	Tags map[string]any `json:"tags"`
	Time string         `json:"time,omitempty"`
}

// Value returns a lone cell as the JSON value that a tag takes. One that it cannot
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
	reader, encode, err := options.open(path)
	if err != nil {
		return total, fmt.Errorf("%s: %w", path, err)
	}
	defer reader.Close()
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
		case row.Aside():
			index--
		case row.Problem != "":
			reject(place{index, row.Line}, row.Problem)
		default:
			update, err := encode(row)
			if err != nil {
				reject(place{index, row.Line}, err.Error())
				break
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

// open returns a file's rows, and what makes each an update. JSON is sent as it is.
func (o Options) open(path string) (*records.Reader, func(records.Row) ([]byte, error), error) {
	settings := records.Options{Encoding: o.Encoding, Sheet: o.Sheet}
	if format, _ := records.Detect(path); format == records.JSONLines || format == records.JSONArray {
		reader, err := records.Open(path, settings)
		return reader, func(row records.Row) ([]byte, error) { return []byte(row.Raw), nil }, err // a table's row can fail
	}
	keys := []string{o.Key}
	if o.Key == "" {
		keys = []string{o.Catalogue.Key, "key", ""}
	}
	reader, key, err := records.OpenByKey(path, settings, keys...)
	if err != nil {
		return nil, nil, err
	}
	defer reader.Close()
	if settings.Key = key; key == "" {
		return nil, nil, fault.Invalid("there is no column %q of keys among %q; name it with --key", o.Catalogue.Key, reader.Columns())
	}
	t, err := o.survey(reader, key)
	if err != nil {
		return nil, nil, err
	}
	again, err := records.Open(path, settings)
	if err == nil && !slices.Equal(again.Columns(), reader.Columns()) {
		return nil, nil, errors.Join(fault.Conflict("the file changed while it was read"), again.Close())
	}
	return again, t.encode, err
}
