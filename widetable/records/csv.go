package records

import (
	"errors"
	"io"
	"slices"
	"strings"
)

const (
	quoteUnclosed = "a quote is opened and never closed"
	quoteStray    = `text follows a closing quote; inside a quoted cell, write a quote as ""`
)

// csvRows splits lines into cells. Unlike encoding/csv it can go back: when a
// quote turns out to be broken, the lines read to close it are rows again.
type csvRows struct {
	lines     *lines
	delimiter byte
	width     int // cells in a row; 0 until the header is known

	cells   []string
	spanned []line // the lines of this row after its first
	bytes   int    // in those lines
}

func (c *csvRows) next() (Row, error) {
	first, err := c.lines.next()
	if err != nil {
		return Row{}, err
	}
	row := Row{Line: first.number, Raw: first.text}
	if first.tooLong {
		return row.malformed(rowTooLong), nil
	}
	c.cells, c.spanned, c.bytes = c.cells[:0], c.spanned[:0], 0
	problem, err := c.split(first.text)
	if err != nil {
		return Row{}, err
	}
	if len(c.spanned) > 0 && (problem != "" || c.swallowedRows(first)) {
		c.lines.unread(c.spanned)
		problem = quoteUnclosed
	}
	if problem != "" {
		return row.malformed(problem), nil
	}
	if len(c.spanned) > 0 {
		texts := []string{first.text}
		for _, l := range c.spanned {
			texts = append(texts, l.text)
		}
		row.Raw = strings.Join(texts, "\n")
	}
	row.Cells = c.cells
	unwrapCells(row.Cells, row.Raw)
	if len(row.Raw) > MaxCellBytes && slices.ContainsFunc(c.cells, func(cell string) bool { return len(cell) > MaxCellBytes }) {
		return row.malformed(cellTooLong), nil
	}
	return row, nil
}

func (c *csvRows) split(text string) (problem string, err error) {
	for {
		// Up to the next quote, cells are plain slices of the line.
		start, i := 0, 0
		cells, delimiter := c.cells, c.delimiter
		for ; i < len(text); i++ {
			if b := text[i]; b == delimiter {
				cells = append(cells, text[start:i])
				start = i + 1
			} else if b == '"' && onlySpaces(text[start:i]) && !c.quotesAreText(text[i:]) {
				break
			}
		}
		if c.cells = cells; i == len(text) {
			c.cells = append(c.cells, text[start:])
			return "", nil
		}
		if text, problem, err = c.quoted(text[i+1:]); problem != "" || err != nil {
			return problem, err
		}
		for text != "" && text[0] == ' ' && delimiter != ' ' {
			text = text[1:]
		}
		if text == "" {
			return "", nil
		}
		if text[0] != delimiter {
			return quoteStray, nil
		}
		text = text[1:]
	}
}

// quoted adds the cell that starts after an opening quote, and returns what follows the closing one.
func (c *csvRows) quoted(text string) (rest, problem string, err error) {
	var cell []byte // used only if the cell is not one slice of a line
	for {
		i := strings.IndexByte(text, '"')
		switch {
		case i >= 0 && strings.HasPrefix(text[i+1:], `"`):
			cell, text = append(cell, text[:i+1]...), text[i+2:]
			continue
		case i >= 0 && cell == nil:
			c.cells = append(c.cells, text[:i])
			return text[i+1:], "", nil
		case i >= 0:
			c.cells = append(c.cells, string(append(cell, text[:i]...)))
			return text[i+1:], "", nil
		}
		cell = append(append(cell, text...), '\n')
		if len(cell) > MaxCellBytes || c.bytes > MaxRowBytes || c.width > 0 && len(c.cells) >= c.width {
			return "", quoteUnclosed, nil
		}
		more, err := c.lines.next()
		if errors.Is(err, io.EOF) {
			return "", quoteUnclosed, nil
		} else if err != nil {
			return "", "", err
		}
		c.spanned = append(c.spanned, more)
		if more.tooLong {
			return "", quoteUnclosed, nil
		}
		text, c.bytes = more.text, c.bytes+len(more.text)
	}
}

// quotesAreText recognises a cell such as `"Big" mug` in a file with tabs, whose writers seldom quote.
func (c *csvRows) quotesAreText(text string) bool {
	if c.delimiter != '\t' {
		return false
	}
	cell, _, _ := strings.Cut(text, "\t")
	return strings.Count(cell, `"`)%2 == 0 && !strings.HasSuffix(strings.TrimRight(cell, " "), `"`)
}

// swallowedRows reports that a quote left open was closed by chance, by an inch
// mark further down: the cells do not add up, or each line is a whole row.
func (c *csvRows) swallowedRows(first line) bool {
	if c.width == 0 {
		return false
	}
	if len(c.cells) > c.width || len(c.cells) < c.width-1 {
		return true
	}
	// A real cell may well hold a comma or two, so fewer than this prove nothing.
	const convincing = 4
	if c.width < 3 || len(c.spanned)*(c.width-1) < convincing {
		return false
	}
	isPartial := func(l line) bool { return strings.Count(l.text, string(rune(c.delimiter))) != c.width-1 }
	return !isPartial(first) && !slices.ContainsFunc(c.spanned, isPartial)
}

func onlySpaces(s string) bool {
	for i := len(s) - 1; i >= 0; i-- {
		if s[i] != ' ' {
			return false
		}
	}
	return true
}
