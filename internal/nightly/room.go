package nightly

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/assort-dev/assort/internal/fault"
)

// reserveBytes is enough to record that a build has failed.
const reserveBytes = 1 << 20

// makeScratch makes the build's folder, with a file that holds room until the folder
// is removed, so that a build can say that it failed even on a disk that stays full.
func (r *run) makeScratch() (dir string, err error) {
	dir = filepath.Join(r.deps.Scratch, strconv.FormatInt(r.names.Build, 10))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return dir, err
	}
	return dir, os.WriteFile(filepath.Join(dir, "reserve"), make([]byte, reserveBytes), 0o600)
}

// nameFullDisk says which disk failed a build, if one did. It comes before the cleaning up.
func (r *run) nameFullDisk(err error) error {
	if !errors.Is(err, fault.ErrNoRoom) {
		return fault.MarkNoRoom(err)
	}
	ctx, cancel := context.WithTimeout(r.afterlife, 15*time.Second)
	defer cancel()
	if disk := r.deps.DB.FullestDisk(ctx); disk != "" {
		return fmt.Errorf("%w (ClickHouse's fullest disk is %s)", err, disk)
	}
	return err
}
