package records

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

// maxWorkbookBytes bounds a workbook once unpacked.
const maxWorkbookBytes = 4 << 30

// workbookPart is the member of an xlsx archive that lists its sheets.
const workbookPart = "xl/workbook.xml"

func openWorkbook(path string, o Options) (*Reader, error) {
	if err := checkWholeParts(path); err != nil {
		return nil, err
	}
	book, err := excelize.OpenFile(path, excelize.Options{UnzipSizeLimit: maxWorkbookBytes})
	if err != nil {
		if book != nil {
			_ = book.Close()
		}
		return nil, fault.Invalid("the workbook cannot be read: %w", err)
	}
	s := &sheet{book: book}
	t, err := s.choose(o)
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return &Reader{rows: t, file: s}, nil
}

// sheet streams the rows of one sheet of a workbook.
type sheet struct {
	book   *excelize.File
	name   string
	rows   *excelize.Rows
	merges *merges
	number int
	width  int // rows are padded to this

	// A flag is shown as TRUE, and so is that word. A second, raw pass tells
	// them apart, and goes only as far as each column's first such cell.
	raw       *excelize.Rows
	rawNumber int
	hasFlags  map[int]bool
}

// choose opens the named sheet, or the first visible one that holds a table with the key.
func (s *sheet) choose(o Options) (*table, error) {
	if err := simplifyFormats(s.book); err != nil {
		return nil, fault.Invalid("the workbook's number formats cannot be read: %w", err)
	}
	var firstErr error
	for _, name := range s.book.GetSheetList() {
		if visible, _ := s.book.GetSheetVisible(name); o.Sheet == "" && !visible || o.Sheet != "" && tags.Key(name) != tags.Key(o.Sheet) {
			continue
		}
		start, err := s.open(name)
		if err != nil {
			return nil, err
		}
		if len(start) == 0 {
			firstErr = cmp.Or(firstErr, ErrEmpty)
			continue
		}
		header, hasKey := start.findHeader(o.Key)
		t, err := newTable(start, header, o.Key)
		if err == nil {
			t.source = replay(start[header+1:], s.next)
			return t, nil
		}
		if err = fmt.Errorf("sheet %q: %w", name, err); hasKey || o.Key == "" {
			return nil, err
		}
		if firstErr == nil || errors.Is(firstErr, ErrEmpty) {
			firstErr = err
		}
	}
	if firstErr == nil {
		return nil, fault.Invalid("no sheet is named %q; the workbook has %q", o.Sheet, s.book.GetSheetList())
	}
	return nil, fault.Invalid("%w", firstErr)
}

// open turns to a sheet and reads its first rows, padded to one width.
func (s *sheet) open(name string) (sample, error) {
	s.closeRows()
	merged, err := readMerges(s.book.Path, name)
	var rows *excelize.Rows
	if err == nil {
		rows, err = s.book.Rows(name)
	}
	if err != nil {
		return nil, fault.Invalid("sheet %q cannot be read: %w", name, err)
	}
	*s = sheet{book: s.book, name: name, rows: rows, merges: merged, hasFlags: map[int]bool{}}
	var start sample
	for len(start) < sampleRows {
		row, err := s.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		start, s.width = start.with(row), max(s.width, len(row.Cells))
	}
	for i := range start {
		start[i].Cells = s.pad(start[i].Cells)
	}
	return start, nil
}

func (s *sheet) next() (Row, error) {
	if !s.rows.Next() {
		if err := s.rows.Error(); err != nil {
			return Row{}, s.damaged(err)
		}
		return Row{}, io.EOF
	}
	s.number++
	cells, err := s.rows.Columns()
	if err == nil {
		err = s.spellFlags(cells)
	}
	if err != nil {
		return Row{}, s.damaged(err)
	}
	cells = s.merges.fill(s.number, cells[:extent(cells)])
	return Row{Line: s.number, Raw: strings.Join(cells, "\t"), Cells: s.pad(cells)}, nil
}

func (s *sheet) spellFlags(cells []string) (err error) {
	var raw []string
	for i, cell := range cells {
		if cell != "TRUE" && cell != "FALSE" {
			continue
		}
		if _, known := s.hasFlags[i]; !known {
			if raw == nil {
				if raw, err = s.rawCells(); err != nil {
					return err
				}
			}
			s.hasFlags[i] = i < len(raw) && raw[i] != cell
		}
		if s.hasFlags[i] {
			cells[i] = strings.ToLower(cell)
		}
	}
	return nil
}

func (s *sheet) rawCells() (cells []string, err error) {
	if s.raw == nil {
		if s.raw, err = s.book.Rows(s.name); err != nil {
			return nil, err
		}
	}
	for ; err == nil && s.rawNumber < s.number && s.raw.Next(); s.rawNumber++ {
		cells, err = s.raw.Columns(excelize.Options{RawCellValue: true})
	}
	return cells, err
}

func (s *sheet) pad(cells []string) []string {
	return append(cells, make([]string, max(0, s.width-len(cells)))...)
}

func (s *sheet) damaged(err error) error {
	return fault.Invalid("sheet %q, row %d cannot be read: %w", s.name, s.number, err)
}

func (s *sheet) closeRows() {
	for _, rows := range slices.DeleteFunc([]*excelize.Rows{s.rows, s.raw}, func(r *excelize.Rows) bool { return r == nil }) {
		_ = rows.Close() // only read from
	}
	s.rows, s.raw = nil, nil
}

func (s *sheet) Close() error {
	s.closeRows()
	return s.book.Close()
}

// replay returns the rows already read, and then the rest.
func replay(read sample, rest func() (Row, error)) func() (Row, error) {
	return func() (Row, error) {
		if len(read) == 0 {
			return rest()
		}
		row := read[0]
		read = read[1:]
		return row, nil
	}
}
