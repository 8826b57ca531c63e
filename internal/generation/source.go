package generation

import "time"

// SourceReport accounts for every row of one source: Rows = Loaded + Rejected.
type SourceReport struct {
	Name      string `json:"name"`
	Rows      uint64 `json:"rows" doc:"Rows read, after the source's where."`
	Loaded    uint64 `json:"loaded"`
	Rejected  uint64 `json:"rejected"`
	Unmatched uint64 `json:"unmatched" doc:"Loaded rows whose key is no known product."`

	Files       int       `json:"files"`
	Modified    time.Time `json:"modified" doc:"When the newest file was written."`
	Fingerprint string    `json:"fingerprint" doc:"Changes when the files do."`
	Stale       bool      `json:"stale,omitempty" doc:"The newest file is past the source's max_age."`

	Lookups []SourceReport `json:"lookups,omitempty"`
}
