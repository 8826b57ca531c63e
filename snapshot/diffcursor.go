package snapshot

import (
	"encoding/base64"
	"encoding/json"

	"github.com/assort-dev/assort/internal/fault"
)

var errForeignCursor = fault.Invalid("cursor is not from this diff; send the next of the page before, with the same pool and days")

// diffCursor holds two snapshots' ids, and how far each one's members have been read.
type diffCursor struct {
	From, To       int64
	Removed, Added int
}

func (c diffCursor) String() string {
	text, _ := json.Marshal(c) // it is only numbers
	return base64.RawURLEncoding.EncodeToString(text)
}

func parseDiffCursor(encoded string) (c diffCursor, err error) {
	text, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || json.Unmarshal(text, &c) != nil || c.From <= 0 || c.To <= 0 || c.Removed < 0 || c.Added < 0 {
		return diffCursor{}, errForeignCursor
	}
	return c, nil
}
