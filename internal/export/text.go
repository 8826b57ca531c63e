package export

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
)

var signedNumber = regexp.MustCompile(`^[+-]\d+(\.\d+)?$`)

func writeSeparated(w io.Writer, separator rune, columns []string, rows Rows) error {
	out := csv.NewWriter(w)
	out.Comma = separator
	record := make([]string, len(columns))
	emit := func(row []any) error {
		for i, value := range row {
			record[i] = Text(value)
			if _, number := value.(json.Number); !number && startsFormula(record[i]) {
				record[i] = "'" + record[i]
			}
		}
		return out.Write(record)
	}
	if err := emit(header(columns)); err != nil {
		return err
	}
	if err := rows(emit); err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

// startsFormula reports whether a spreadsheet might run the text. East Asian
// editions also take the full-width signs.
func startsFormula(text string) bool {
	text = strings.TrimLeft(text, " ")
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune("=+-@＝＋－＠\t\r\n", first) && !signedNumber.MatchString(text)
}

// writeJSONLines builds each object itself, to keep the columns' order.
func writeJSONLines(w io.Writer, columns []string, rows Rows) error {
	out := bufio.NewWriter(w)
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	put := func(value any, then byte) error {
		if err := encoder.Encode(value); err != nil {
			return err
		}
		line.Bytes()[line.Len()-1] = then // over the encoder's newline
		return nil
	}
	err := rows(func(row []any) error {
		line.Reset()
		line.WriteByte('{')
		for i, value := range row {
			if err := put(columns[i], ':'); err != nil {
				return err
			}
			if err := put(value, ','); err != nil {
				return err
			}
		}
		line.Truncate(line.Len() - 1)
		line.WriteString("}\n")
		_, err := out.Write(line.Bytes())
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
