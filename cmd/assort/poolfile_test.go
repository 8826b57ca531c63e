package main

import (
	"encoding/json"
	"testing"
)

func TestPoolFile(t *testing.T) {
	for _, test := range []struct{ name, file, want string }{
		{"keys stay as they were written", "include: [007, 1.50, 1e3, true, 2026-03-01]", `{"include":["007","1.50","1e3","true","2026-03-01"]}`},
		{"a cap's values are text and its limits numbers", "limit: 5\ncaps: [{per: max, max: 1, overrides: {007: 2, limit: 3}}]",
			`{"caps":[{"max":1,"overrides":{"007":2,"limit":3},"per":"max"}],"limit":5}`},
		{"a time keeps its offset", "starts: 2026-03-01T09:00:00+08:00", `{"starts":"2026-03-01T09:00:00+08:00"}`},
		{"a time may have spaces, as YAML allows", "starts: 2026-03-01 09:00:00 +08:00", `{"starts":"2026-03-01T09:00:00+08:00"}`},
		{"what show printed is an edit of that version", `{"name": "p", "version": 3, "saved": "x", "note": "old", "rule": "a", "uses": ["q"]}`,
			`{"base":3,"rule":"a"}`},
		{"what show printed of another pool is a copy", `{"name": "q", "version": 3, "rule": "a"}`, `{"rule":"a"}`},
		{"a repeated field is refused", "rule: a\nrule: b", ""},
		{"an empty file is not every product", "# nothing\n", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			read, err := parseDraft([]byte(test.file))
			var got []byte
			if err == nil {
				got, err = json.Marshal(read.editable("p"))
			}
			if string(got) != test.want {
				t.Errorf("got %s, %v; want %s", got, err, test.want)
			}
		})
	}
}
