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

	FilesRead int     `json:"files_read,omitempty" doc:"Of a source with features: the files that were new or changed, and so were read."`
	Latest    *Export `json:"latest,omitempty" doc:"Of a source whose daily exports add up: the rows of this build's."`

	Lookups []SourceReport `json:"lookups,omitempty"`
}

// Export counts the rows that one build was given.
type Export struct {
	Rows     uint64 `json:"rows"`
	Rejected uint64 `json:"rejected"`
}
