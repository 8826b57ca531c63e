package records

import (
	"errors"

	"github.com/assort-dev/assort/internal/fault"
)

// OpenByKey opens a file by the first of these names that it has a column for,
// and returns that name. An empty one fits any file. If none fits, the error is the first's.
func OpenByKey(path string, o Options, keys ...string) (r *Reader, key string, first error) {
	for _, o.Key = range keys {
		r, err := Open(path, o)
		if err == nil {
			return r, o.Key, nil
		}
		if first == nil {
			first = err
		}
		if !errors.Is(err, fault.ErrInvalid) {
			break
		}
	}
	return nil, "", first
}
