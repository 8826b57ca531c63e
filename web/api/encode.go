package api

import (
	"bytes"
	"encoding/json"
	"strconv"
	"unicode/utf8"

	"github.com/assort-dev/assort/selection"
)

// appendSelection writes an answer as encoding/json would, but for the order
// of fields, and with no garbage for each cell.
func appendSelection(out []byte, answer *selection.Answer) ([]byte, error) {
	out, err := appendJSON(out, struct {
		*selection.Answer
		Items *struct{} `json:"items,omitempty"` // hides the answer's own
	}{Answer: answer})
	if err != nil {
		return nil, err
	}
	out = append(out[:len(out)-1], `,"items":[`...)
	for i, item := range answer.Items {
		out = appendText(append(comma(out, i), `{"key":`...), item.Key)
		out = append(out, `,"tags":{`...)
		for j, name := range answer.Columns {
			out = append(appendText(comma(out, j), name), ':')
			if out, err = appendValue(out, item.Tags[name]); err != nil {
				return nil, err
			}
		}
		if out = append(out, '}'); item.Shares != nil {
			if out, err = appendJSON(append(out, `,"shares":`...), item.Shares); err != nil {
				return nil, err
			}
		}
		out = append(out, '}')
	}
	return append(out, "]}"...), nil
}

// comma goes before every element but the first.
func comma(out []byte, position int) []byte {
	if position == 0 {
		return out
	}
	return append(out, ',')
}

func appendValue(out []byte, value any) ([]byte, error) {
	switch value := value.(type) {
	case nil:
		return append(out, "null"...), nil
	case string:
		return appendText(out, value), nil
	case json.Number:
		return append(out, value...), nil
	case int64:
		return strconv.AppendInt(out, value, 10), nil
	case bool:
		return strconv.AppendBool(out, value), nil
	case []string:
		return appendTexts(out, value), nil
	}
	return appendJSON(out, value)
}

func appendTexts(out []byte, texts []string) []byte {
	out = append(out, '[')
	for i, text := range texts {
		out = appendText(comma(out, i), text)
	}
	return append(out, ']')
}

// appendText leaves whatever needs an escape to encoding/json.
func appendText(out []byte, text string) []byte {
	var bits byte
	plain := true
	for i := 0; plain && i < len(text); i++ {
		plain, bits = text[i] >= ' ' && text[i] != '"' && text[i] != '\\', bits|text[i]
	}
	if plain && (bits < utf8.RuneSelf || utf8.ValidString(text)) {
		return append(append(append(out, '"'), text...), '"')
	}
	out, _ = appendJSON(out, text) // any string can be encoded
	return out
}

func appendJSON(out []byte, value any) ([]byte, error) {
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), err
}
