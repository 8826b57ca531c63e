package tosql

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/sqltext"
)

// listed is the most numbers that are spelt out. A list is slower to parse than
// a bitmap, but lets the primary key skip the rows between its numbers.
const listed = 256

func among(set *members.Set) string {
	numbers := set.Bitmap()
	if set.Len() <= listed {
		return "(" + generation.NumberColumn + " IN (" + sqltext.Join(numbers.ToArray(), func(number uint32) string {
			return strconv.FormatUint(uint64(number), 10)
		}) + "))"
	}
	// A constant, since shards and their caller name a subquery differently, which
	// fails a GROUP BY. This is ClickHouse's own form: a mark, a length, and portable Roaring.
	portable := set.Portable()
	state := append(binary.AppendUvarint([]byte{1}, uint64(len(portable))), portable...)
	return fmt.Sprintf("(%s BETWEEN %d AND %d AND bitmapContains(CAST(base64Decode('%s') AS AggregateFunction(groupBitmap, UInt32)), %[1]s))",
		generation.NumberColumn, numbers.Minimum(), numbers.Maximum(), base64.StdEncoding.EncodeToString(state))
}
