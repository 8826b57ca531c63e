// Package sheet lays a selection's answers out as rows, and writes all its
// pages to one file. Who answers each page is the caller's choice.
package sheet

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/selection"
)

// Layout puts the key before the tags, unless it is one of them, and a score's shares after them.
type Layout struct {
	Headings []string
	addsKey  bool
}

// LayoutOf returns the layout of an answer. The key is that tag's name, or "" to add no column for it.
func LayoutOf(answer *selection.Answer, key string) Layout {
	l := Layout{Headings: slices.Clone(answer.Columns), addsKey: key != "" && !slices.Contains(answer.Columns, key)}
	if l.addsKey {
		l.Headings = slices.Insert(l.Headings, 0, key)
	}
	if len(answer.Items) > 0 {
		for _, share := range answer.Items[0].Shares {
			l.Headings = append(l.Headings, "share of "+share.Tag)
		}
	}
	return l
}

// Row returns an item's cells, as a JSON decoder would give them.
func (l Layout) Row(item selection.Item) []any {
	row := make([]any, len(l.Headings))
	for i, name := range l.Headings {
		row[i] = export.Cell(item.Tags[name])
	}
	if l.addsKey {
		row[0] = item.Key
	}
	for i, share := range item.Shares {
		row[len(row)-len(item.Shares)+i] = json.Number(strconv.FormatFloat(share.Share, 'f', 6, 64))
	}
	return row
}

// Sheet is a selection whose first page has been answered, and so is known to have no fault.
type Sheet struct {
	First *selection.Answer

	rows    int // that Write writes
	format  export.Format
	layout  Layout
	request selection.Request
	ask     func(selection.Request) (*selection.Answer, error)
}

// Begin asks for the first page. Without a limit in the request, the sheet has every match.
func Begin(request selection.Request, key string, format export.Format, ask func(selection.Request) (*selection.Answer, error)) (_ *Sheet, err error) {
	s, wanted := &Sheet{format: format, request: request, ask: ask}, request.Limit
	// The first page is small, since only its answer says how wide a row is.
	size := selection.DefaultLimit
	if wanted != nil {
		size = min(size, *wanted)
	}
	if s.First, err = s.page("", size); err != nil {
		return nil, err
	}
	if s.layout, s.rows = LayoutOf(s.First, key), int(s.First.Count); wanted != nil {
		s.rows = min(s.rows, *wanted)
	}
	return s, format.Check(s.rows)
}

func (s *Sheet) page(cursor string, size int) (*selection.Answer, error) {
	request := s.request
	request.Cursor, request.Limit, request.Cache, request.Funnel = cursor, &size, new(false), false
	return s.ask(request)
}

// Write follows the cursor, so the file is of one generation even if a build is published meanwhile.
// Each page is answered while the one before it is written.
func (s *Sheet) Write(w io.Writer) error {
	const cellsPerPage = selection.MaxCells / 4
	return export.Write(w, s.format, s.layout.Headings, func(emit func([]any) error) error {
		for page, left := s.First, s.rows; page != nil; {
			var (
				writing errgroup.Group
				next    *selection.Answer
				err     error
			)
			writing.Go(func() error { return s.emitPage(page, emit) })
			if left -= len(page.Items); page.Next != "" && left > 0 {
				next, err = s.page(page.Next, min(left, selection.MaxLimit, cellsPerPage/len(s.layout.Headings)))
			}
			if err := cmp.Or(writing.Wait(), err); err != nil {
				return err
			}
			page = next
		}
		return nil
	})
}

func (s *Sheet) emitPage(page *selection.Answer, emit func([]any) error) error {
	for _, item := range page.Items {
		if err := emit(s.layout.Row(item)); err != nil {
			return err
		}
	}
	return nil
}
