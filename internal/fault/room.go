package fault

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"
)

// ErrNoRoom marks the outage of a disk that is full.
var ErrNoRoom = errors.New("a disk is full")

// NoRoom reports that a write was refused for want of space, at a place such as "ClickHouse at host:9000".
func NoRoom(place string, cause error) error {
	return Unavailable("%w for %s; free some space, and try again: %w", ErrNoRoom, place, cause)
}

// MarkNoRoom turns this process's own failure to write to a full disk into NoRoom, and returns any other error as it is.
func MarkNoRoom(err error) error {
	if failed, own := errors.AsType[*fs.PathError](err); own && SaysNoRoom(failed.Err) {
		return NoRoom(filepath.Dir(failed.Path), err)
	}
	return err
}

// SaysNoRoom reports whether an error, ours or an engine's, has the system's words for a full disk or quota.
func SaysNoRoom(err error) bool {
	text := strings.ToLower(err.Error())
	for _, errno := range []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG} {
		if strings.Contains(text, errno.Error()) {
			return true
		}
	}
	return false
}
