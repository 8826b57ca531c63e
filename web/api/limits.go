package api

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

const (
	// maxBody admits the longest rule, or as many pinned keys.
	maxBody = 16 << 20
	// maxBodyValues bounds the memory of a decoded body, where two bytes may become a hundred.
	maxBodyValues = 1_000_000
	// maxDetail keeps a problem short, whatever it quotes from the request.
	maxDetail = 4000
)

var errTooManyValues = fmt.Errorf("the body has more than the limit of %d JSON values; send it in parts", maxBodyValues)

// boundedJSON is huma's JSON, but for the limit on values.
func boundedJSON() map[string]huma.Format {
	format := huma.DefaultJSONFormat
	format.Unmarshal = func(body []byte, into any) error {
		if len(body) > maxBodyValues && countValues(body) > maxBodyValues {
			return errTooManyValues
		}
		return json.Unmarshal(body, into)
	}
	return map[string]huma.Format{"application/json": format, "json": format}
}

// countValues counts the items and fields in JSON, and one for each empty list or object.
func countValues(body []byte) (values int) {
	quoted := false
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == '[' || c == '{'):
			values++
		}
	}
	return values
}

// shortened leaves out the middle of a long detail, since the way out comes last.
func shortened(detail string) string {
	if len(detail) <= maxDetail {
		return detail
	}
	return strings.ToValidUTF8(detail[:maxDetail/2]+"…"+detail[len(detail)-maxDetail/2:], "")
}
