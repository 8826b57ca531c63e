package records

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/assort-dev/assort/internal/fault"
)

// Copy saves an upload as a file that can be opened. The caller removes it.
func Copy(upload io.Reader) (path string, err error) {
	file, err := os.CreateTemp("", "assort-upload-")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, upload)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", fmt.Errorf("copy the file: %w", errors.Join(err, os.Remove(file.Name())))
	}
	return file.Name(), nil
}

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
