package snapshot

import (
	"encoding/base64"
	"errors"
	"testing"

	"github.com/assort-dev/assort/internal/fault"
)

func FuzzParseDiffCursor(f *testing.F) {
	f.Add(`{"From":1,"To":2,"Removed":0,"Added":7}`, int64(1), int64(2), 0, 7)
	f.Add(`{"from":1,"to":1e3,"added":-1}`, int64(1<<62), int64(1), -1, 0)
	f.Add("________________", int64(0), int64(-1), 0, 0)
	f.Fuzz(func(t *testing.T, text string, from, to int64, removed, added int) {
		usable := func(c diffCursor) bool { return min(c.From, c.To) > 0 && min(c.Removed, c.Added) >= 0 }
		// The second gets past the base64, to the JSON.
		for _, encoded := range []string{text, base64.RawURLEncoding.EncodeToString([]byte(text))} {
			if c, err := parseDiffCursor(encoded); err == nil && !usable(c) || err != nil && !errors.Is(err, fault.ErrInvalid) {
				t.Errorf("%q was read as %#v: %v", encoded, c, err)
			}
		}
		sent := diffCursor{From: from, To: to, Removed: removed, Added: added}
		if got, err := parseDiffCursor(sent.String()); (err == nil) != usable(sent) || err == nil && got != sent {
			t.Errorf("%#v came back as %#v: %v", sent, got, err)
		}
	})
}
