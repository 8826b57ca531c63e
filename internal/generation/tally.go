package generation

import "hash/crc32"

// Tally counts a category's products and sums a hash of their keys, since one
// lost product and one doubled make a matching count.
type Tally struct {
	Products uint64 `json:"products"`
	Keys     uint64 `json:"keys"`
}

// KeyHashSQL is KeyHash of the key column, in ClickHouse.
const KeyHashSQL = "bitAnd(CRC32(" + KeyColumn + "), 0xFFFFFF)"

// KeyHash is what a key adds to Tally.Keys. It has 24 bits because the search
// engine sums in floats, which stay exact up to 500 million such products.
func KeyHash(key []byte) uint64 { return uint64(crc32.ChecksumIEEE(key) & 0xFFFFFF) }

// Reconciliation is what an engine was found to hold, once it was repaired.
type Reconciliation struct {
	Counts  []uint64 // by leaf
	Repairs []Repair
	// Warnings tell of copies that were left out or made again.
	Warnings []string
}

// Repair records a category that an engine first held wrongly.
type Repair struct {
	Engine   string `json:"engine"`
	Leaf     uint32 `json:"-"`
	Category string `json:"category"`
	Expected uint64 `json:"expected"`
	Found    uint64 `json:"found"`
	Action   string `json:"action"` // Optimized or Pushed
}

// The actions of a Repair.
const (
	Optimized = "optimized"
	Pushed    = "pushed again"
)
