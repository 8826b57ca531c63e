package generation

import (
	"fmt"
	"strconv"
	"strings"
)

// The roles of the tables that outlive their build. A role that starts with
// DayRole or KeptRole is part of that table; all others are staging.
const (
	DayRole     = "day"
	KeptRole    = "kept" // the day table's rows that snapshots need
	RejectsRole = "rejects"
)

// Names names what one build keeps in the engines. The instance sets apart
// data folders that share an engine, so that none cleans up after another.
type Names struct {
	Instance string `json:"instance"` // lower-case letters and digits
	Build    int64  `json:"build"`
}

// Table returns the name, which needs no quoting, of the build's table in a role.
func (n Names) Table(role string) string {
	return fmt.Sprintf("b%d_%s_%s", n.Build, n.Instance, role)
}

// ParseTable is the inverse of Names.Table for the tables of one instance.
func ParseTable(instance, table string) (build int64, role string, ok bool) {
	head, role, found := strings.Cut(table, "_"+instance+"_")
	number, named := strings.CutPrefix(head, "b")
	build, err := strconv.ParseInt(number, 10, 64)
	return build, role, found && named && err == nil
}

// NumbersTable returns the name of the instance's map from keys to product
// numbers, which all builds share.
func (n Names) NumbersTable() string { return "numbers_" + n.Instance }

// VisitorsTable returns the name of the instance's map from one column's values
// to their numbers, which all builds share.
func (n Names) VisitorsTable(column string) string { return "visitors_" + n.Instance + "_" + column }
