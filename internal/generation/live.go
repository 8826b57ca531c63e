package generation

// DatesRole is the role of the table that says as of when the sources gave each
// product the values of its live tags. Its columns are:
//
//	origin   UInt16        a position in LivePlan.Origins
//	number   UInt32        the product
//	time     UInt64        the bits of an Int64: microseconds since 1970
//	position UInt64        of the live log, when the row's file was first read
//	given    Array(UInt8)  for each of the origin's tags, 0 if it is empty or a default
const DatesRole = "dates"

// LivePlan is what it takes to lay updates over a generation.
type LivePlan struct {
	// Origins lists the live tags that files give, by name, in groups that are dated alike.
	Origins [][]string `json:"origins,omitempty"`
	// Derived lists the live tags that are worked out from others, each after its inputs.
	Derived []Derivation `json:"derived,omitempty"`
}

// Derivation says how a live tag is worked out.
type Derivation struct {
	Tag     string `json:"tag"`
	Formula string `json:"formula,omitempty"`

	// Or a feature over siblings.
	Fn    string `json:"fn,omitempty"`
	Of    string `json:"of,omitempty"`
	Where string `json:"where,omitempty"`

	// What it has in place of no value, in its stored form.
	Default     uint64 `json:"default,omitempty"`
	DefaultText string `json:"default_text,omitempty"`
}
