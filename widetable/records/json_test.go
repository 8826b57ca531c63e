package records

import (
	"strings"
	"testing"
)

func TestJSON(t *testing.T) {
	items := []string{
		`{"id": 12345678901234567890, "name": {"en": "a\"\u00e9}"}, "price": 1.10}`,
		`{"ID":2,"name":null,"tags":["x", 1, null, true],"parts":[{"a":1}],"none":{}}`,
		`{"id": 3, "price": oops}`,
		`7`,
		`{"id": 4, "Id": 5}`,
		strings.Repeat(`{"a":`, MaxDepth+1) + "1" + strings.Repeat("}", MaxDepth+1),
		`{"tags": [], "id": "6"}`,
	}
	for name, content := range map[string]string{
		"lines":    "\n" + strings.Join(items, "\r\n") + "\n \n",
		"an array": "[\n" + strings.Join(items, ",\r\n") + ",\n]\n",
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, save(t, "a.json", content), Options{Key: "id"},
				"id|name.en|price|tags|parts",
				`2: 12345678901234567890|a"é}|1.10`,
				"3: 2|||\x1fx\x1f1\x1ftrue|[{\"a\":1}]",
				"4! not valid JSON: invalid character 'o' looking for beginning of value",
				"5! not a JSON object",
				`6! the field "id" is given twice (letter case does not count)`,
				"7! objects are nested more than 32 deep",
				"8: 6||||")
		})
	}
}

func TestIndentedArrayGivesEachItemItsFirstLine(t *testing.T) {
	expect(t, save(t, "a.json", "[\n  {\n    \"id\": 1\n  },\n  {\n    \"id\": 2\n  }\n]"), Options{}, "id", "2: 1", "5: 2")
}

func BenchmarkJSONLines(b *testing.B) {
	benchmarkRows(b, "a.jsonl", "", `{"id":"A1","name":{"en":"Plate, big"},"price":19.99,"stock":1200,"sale":true,"listed":"2026-03-14"}`+"\n")
}
