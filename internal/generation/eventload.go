package generation

import "github.com/assort-dev/assort/tags"

// EventLoad records how a stored source came to be, for the next build to carry on from.
type EventLoad struct {
	Settings string        `json:"settings"`          // a hash of all that decides how files become rows
	History  string        `json:"history,omitempty"` // as the config had it
	Table    string        `json:"table"`
	Shape    string        `json:"shape"`    // a hash of the table's definition
	OrderBy  []string      `json:"order_by"` // the names of the columns that a day's rows are sorted by
	Indexed  []string      `json:"indexed,omitempty"`
	Columns  []EventColumn `json:"columns"` // the source's own
	Since    tags.Date     `json:"since"`   // earlier days have expired

	Files    []EventFile   `json:"files"`
	NextFile uint32        `json:"next_file"`
	Restated []Restatement `json:"restated,omitempty"`

	Daily DailyRollup `json:"daily"`
}

// EventColumn is a column of a stored source.
type EventColumn struct {
	Name  string    `json:"name"`
	Type  tags.Type `json:"type"`
	Scale int       `json:"scale,omitempty"`
	// Stored is its type in ClickHouse, or "" while it has had no value to give it a type.
	Stored string `json:"stored,omitempty"`
	Folder bool   `json:"folder,omitempty"` // it comes from name=value folders
	Hidden bool   `json:"hidden,omitempty"` // it is dropped, and kept only for the settings that use it
}

// EventFile is a file that has been read.
type EventFile struct {
	ID          uint32    `json:"id"`
	Name        string    `json:"name"`
	Fingerprint string    `json:"fingerprint"`
	Export      tags.Date `json:"export"` // the build day for which a path with {day} named it; otherwise 0
	Loaded      uint64    `json:"loaded"`
	Rejected    uint64    `json:"rejected,omitempty"`
	Kept        uint64    `json:"kept"` // of the loaded rows: those neither expired nor restated
	// The first and last day that its rows are of.
	First tags.Date `json:"first"`
	Last  tags.Date `json:"last"`
}

// Restatement says that one day's export takes the place of earlier ones for a
// span of the time column's units, both ends included.
type Restatement struct {
	Export tags.Date `json:"export"`
	Since  tags.Date `json:"since,omitempty"` // exports before this one keep their rows
	From   int64     `json:"from"`
	To     int64     `json:"to"`
}

// DailyRollup is what features need of a source's rows, by product and day.
type DailyRollup struct {
	Table  string     `json:"table"`
	Shape  string     `json:"shape"`  // a hash of what it sums up
	Folded tags.Date  `json:"folded"` // it holds all days before this as one
	Days   []EventDay `json:"days"`
	// Revised says that the source has replaced rows of a folded day, so more days are kept apart.
	Revised bool `json:"revised,omitempty"`
}
