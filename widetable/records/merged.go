package records

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/xuri/excelize/v2"
)

// maxMerges bounds the cells of one sheet that are merged down over several rows.
const maxMerges = 1_000_000

var mergeTag = regexp.MustCompile(`^(?:\w+:)?mergeCell\s+ref=["'](\w+):(\w+)`)

// merge is a cell that spans rows. A workbook stores its value in the top one alone.
type merge struct {
	column, top, bottom int
	value               string
}

// merges gives each row of a sheet the values that it is shown with.
type merges struct {
	ahead []merge // by top row
	open  map[int]merge
}

// fill takes the rows in order. One that has nothing of its own stays blank.
func (m *merges) fill(number int, cells []string) []string {
	for ; len(m.ahead) > 0 && m.ahead[0].top <= number; m.ahead = m.ahead[1:] {
		if starting := m.ahead[0]; starting.column < len(cells) {
			starting.value = cells[starting.column]
			m.open[starting.column] = starting
		}
	}
	if len(cells) == 0 {
		return cells
	}
	for column, span := range m.open {
		if span.bottom < number {
			delete(m.open, column)
			continue
		}
		cells = append(cells, make([]string, max(0, column+1-len(cells)))...)
		cells[column] = span.value
	}
	return cells
}

// readMerges goes to the archive itself, as excelize lists merged cells only with the whole sheet in memory.
func readMerges(file, sheet string) (*merges, error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = archive.Close() }() // it was only read
	part, err := openSheetPart(&archive.Reader, sheet)
	if err != nil {
		return nil, err
	}
	defer func() { _ = part.Close() }()
	m := &merges{open: map[int]merge{}}
	for in := bufio.NewReaderSize(part, bufferBytes); !errors.Is(err, io.EOF); {
		var tag []byte
		if tag, err = in.ReadSlice('<'); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		if !bytes.Contains(tag, []byte("mergeCell")) {
			continue
		}
		if corners := mergeTag.FindSubmatch(tag); corners != nil {
			column, top, topErr := excelize.CellNameToCoordinates(string(corners[1]))
			_, bottom, bottomErr := excelize.CellNameToCoordinates(string(corners[2]))
			if topErr == nil && bottomErr == nil && bottom > top {
				m.ahead = append(m.ahead, merge{column: column - 1, top: top, bottom: bottom})
			}
		}
		if len(m.ahead) > maxMerges {
			return nil, fmt.Errorf("it has more than %d merged cells", maxMerges)
		}
	}
	slices.SortFunc(m.ahead, func(a, b merge) int { return a.top - b.top })
	return m, nil
}
