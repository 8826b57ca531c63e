package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"

	"github.com/assort-dev/assort/internal/export"
)

// widestCell keeps one long text from pushing a table off the screen.
const widestCell = 60

// commandsTerminal reports whether a terminal would obey r, or reorder the line for it.
func commandsTerminal(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

// harmless replaces what a terminal would obey, but for line breaks and tabs.
func harmless(r rune) rune {
	if commandsTerminal(r) && r != '\n' && r != '\t' {
		return unicode.ReplacementChar
	}
	return r
}

// oneLine makes text from the data fit to show within a line.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\r' || r == '\t' {
			return ' '
		}
		return harmless(r)
	}, text)
}

// say prints a line for a person. A reader who has left is no failure of the command's.
func say(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(w, strings.Map(harmless, fmt.Sprintf(format, args...)))
}

// printJSON prints the API's answer with the same meaning, and escapes the few
// control characters that JSON lets through.
func printJSON(w io.Writer, answer []byte) error {
	out := bufio.NewWriter(w)
	for _, r := range string(bytes.TrimSpace(answer)) {
		if r > unicode.MaxASCII-1 && commandsTerminal(r) {
			_, _ = fmt.Fprintf(out, `\u%04x`, r)
		} else {
			_, _ = out.WriteRune(r)
		}
	}
	_ = out.WriteByte('\n') // Flush reports any failure
	return out.Flush()
}

// count is a number of things, shown with separators.
type count uint64

func (c count) String() string { return humanize.Comma(int64(c)) }

// of words the count with its noun, which is given in the singular.
func (c count) of(noun string) string {
	if c != 1 {
		noun += "s"
	}
	return c.String() + " " + noun
}

// printTable aligns rows under their headings, by the width that each
// character takes on screen. Numbers go to the right.
func printTable(w io.Writer, headings []string, rows [][]any) {
	widths, numeric := make([]int, len(headings)), make([]bool, len(headings))
	lines := make([][]string, 0, len(rows)+1)
	add := func(cell func(column int) string) {
		line := make([]string, len(headings))
		for i := range line {
			line[i] = oneLine(cell(i))
			if i > 0 && i < len(line)-1 { // the first names the row, and the last pushes nothing aside
				line[i] = runewidth.Truncate(line[i], widestCell, "…")
			}
			widths[i] = max(widths[i], runewidth.StringWidth(line[i]))
		}
		lines = append(lines, line)
	}
	add(func(i int) string { return headings[i] })
	for _, row := range rows {
		add(func(i int) string {
			switch row[i].(type) {
			case json.Number, count:
				numeric[i] = true
			}
			return export.Text(row[i])
		})
	}
	for _, line := range lines {
		for i, cell := range line {
			if numeric[i] {
				line[i] = runewidth.FillLeft(cell, widths[i])
			} else {
				line[i] = runewidth.FillRight(cell, widths[i])
			}
		}
		say(w, "%s", strings.TrimRight(strings.Join(line, "  "), " "))
	}
}

func localTime(t *time.Time) string {
	if t == nil {
		return "never"
	}
	return t.Local().Format(time.DateTime)
}

// someOf lists the first few of total names, and counts the rest.
func someOf(names []string, total int) string {
	names = names[:min(len(names), shownNames)]
	list := oneLine(strings.Join(names, ", "))
	if total > len(names) {
		list += fmt.Sprintf(", and %s more", count(total-len(names)))
	}
	return list
}
