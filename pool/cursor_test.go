package pool

import (
	"errors"
	"testing"

	"github.com/assort-dev/assort/internal/fault"
)

func FuzzParseCursor(f *testing.F) {
	f.Add(cursor{kind: feedCursor, serial: 1, seq: -1}.String(), int64(1), int64(-1), int64(1<<62))
	f.Add("________________", int64(0), int64(0), int64(-1))
	f.Fuzz(func(t *testing.T, text string, serial, seq, offset int64) {
		if c, err := parseCursor(text, feedCursor); err == nil && c.String() != text || err != nil && !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%q was read as %+v: %v", text, c, err)
		}
		sent := cursor{kind: membersCursor, serial: serial, seq: seq, offset: offset, next: seq ^ serial}
		if got, err := parseCursor(sent.String(), membersCursor); (err == nil) != (offset >= 0) || got != sent {
			t.Errorf("%+v came back as %+v: %v", sent, got, err)
		}
		if _, err := parseCursor(sent.String(), feedCursor); err == nil {
			t.Errorf("%+v passed for a cursor of the feed", sent)
		}
	})
}
