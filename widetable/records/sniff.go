package records

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assort-dev/assort/internal/fault"
)

// usualDelimiters are tried in this order, and the first wins a tie.
const usualDelimiters = ",;\t|"

// attempt is the start of a file as one delimiter would split it.
type attempt struct {
	delimiter byte
	sample    sample
	header    int // index in sample
	hasKey    bool
	score     float64
	fitting   int // rows as wide as the header
}

// openCSV settles the delimiter and the header, and leaves in at the first row of data.
func openCSV(in *lines, o Options) (*table, rune, error) {
	start, err := readStart(in)
	if err != nil {
		return nil, 0, err
	}
	delimiters := usualDelimiters
	if declared, ok := sepLine(start[0].text); ok {
		delimiters, start = declared, start[1:]
	}
	if o.Delimiter != "" {
		if delimiters, err = parseDelimiter(o.Delimiter); err != nil {
			return nil, 0, err
		}
	}
	var attempts []attempt
	for _, delimiter := range []byte(delimiters) {
		attempts = append(attempts, try(start, delimiter, o.Key))
	}
	best := slices.MaxFunc(attempts, compareAttempts)
	t, err := newTable(best.sample, best.header, o.Key)
	if err != nil {
		return nil, 0, err
	}
	header := best.sample[best.header]
	headerEnd := header.Line + strings.Count(header.Raw, "\n")
	in.unread(slices.DeleteFunc(start, func(l line) bool { return l.number <= headerEnd }))
	t.source = (&csvRows{lines: in, delimiter: best.delimiter, width: max(t.headerWidth, t.usualWidth)}).next
	return t, rune(best.delimiter), nil
}

// readStart returns the first lines, from the first that is not blank.
func readStart(in *lines) ([]line, error) {
	var start []line
	for size := 0; len(start) < sampleRows && size < sampleBytes; {
		l, err := in.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(start) > 0 || !isBlank(l.text) {
			start, size = append(start, l), size+len(l.text)
		}
	}
	if len(start) == 0 {
		return nil, fault.Invalid("%w", ErrEmpty)
	}
	if strings.Contains(start[0].text, "\x00") {
		return nil, encodingError(start[0].number)
	}
	return start, nil
}

// sepLine reads the line that tells Excel the delimiter.
func sepLine(text string) (string, bool) {
	text = strings.Trim(text, `" `)
	if len(text) < 5 || !strings.EqualFold(text[:4], "sep=") || strings.Trim(text[5:], usualDelimiters) != "" {
		return "", false
	}
	return text[4:5], true
}

func parseDelimiter(setting string) (string, error) {
	if setting == `\t` || strings.EqualFold(setting, "tab") {
		return "\t", nil
	}
	if len(setting) != 1 || setting[0] >= utf8.RuneSelf || strings.ContainsAny(setting, "\"\r\n") {
		return "", fault.Invalid("the delimiter %q cannot be used; give one ASCII character, or tab", setting)
	}
	return setting, nil
}

func try(start []line, delimiter byte, key string) attempt {
	rows := csvRows{lines: &lines{}, delimiter: delimiter}
	rows.lines.unread(start)
	a := attempt{delimiter: delimiter}
	// Lines in memory fail only by running out.
	for row, err := rows.next(); err == nil; row, err = rows.next() {
		a.sample = a.sample.with(row)
	}
	if len(a.sample) == 0 {
		return a
	}
	a.header, a.hasKey = a.sample.findHeader(key)
	names, body := a.sample[a.header].Cells, a.sample[a.header:]
	if filled(names) < 2 {
		return a
	}
	for _, row := range body {
		if len(row.Cells) >= extent(names) && extent(row.Cells) <= len(names) {
			a.fitting++
		}
	}
	a.score = float64(a.fitting) / float64(len(body))
	// The wrong delimiter leaves the right one inside names, or takes data for the header.
	if slices.ContainsFunc(names, func(name string) bool { return strings.ContainsAny(name, usualDelimiters) || isNumeric(name) }) {
		a.score /= 2
	}
	return a
}

func compareAttempts(a, b attempt) int {
	rank := func(a attempt) (found, width int) {
		if a.hasKey {
			found = 1
		}
		if len(a.sample) > 0 {
			width = len(a.sample[a.header].Cells)
		}
		return found, width
	}
	aFound, aWidth := rank(a)
	bFound, bWidth := rank(b)
	return cmp.Or(cmp.Compare(aFound, bFound), cmp.Compare(a.score, b.score), cmp.Compare(a.fitting, b.fitting), cmp.Compare(aWidth, bWidth))
}
