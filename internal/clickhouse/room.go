package clickhouse

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/assort-dev/assort/internal/fault"
)

// notEnoughSpace is the Code of a write for which the server could reserve no room.
const notEnoughSpace = 243

// fileFailures are the Codes of failing to write, open, sync or close a file, and of the
// libraries' own exceptions. Other messages may quote a user's text.
var fileFailures = []int{75, 76, 77, 94, 425, 1000, 1001}

func lacksRoom(err error) bool {
	return Code(err) == notEnoughSpace || slices.Contains(fileFailures, Code(err)) && fault.SaysNoRoom(err)
}

// leastRoom is the free space below which the embedded server is given no definition to write.
const leastRoom = 16 << 20

var defines = regexp.MustCompile(`^\s*(CREATE |ALTER TABLE \S+ (ADD|MODIFY|DROP COLUMN) )`)

// checkRoom comes first because the embedded server does not notice a write that fails: it would
// leave a table's definition empty, and report success. For rows it reserves room beforehand.
func (db *DB) checkRoom(sql string) error {
	var disk unix.Statfs_t
	if db.config.Folder != "" && defines.MatchString(sql) && unix.Statfs(db.config.Folder, &disk) == nil && disk.Bavail < leastRoom/uint64(max(disk.Bsize, 1)) {
		return fault.NoRoom(db.config.Folder, fmt.Errorf("under %s is free", humanize.IBytes(leastRoom)))
	}
	return nil
}

// FullestDisk describes the disk with the least room of all that answer, or returns "".
func (db *DB) FullestDisk(ctx context.Context) (description string) {
	var least uint64
	visit := func(node Node) error {
		var (
			path string
			free uint64
		)
		err := node.Row(ctx, "SELECT path, free_space FROM system.disks ORDER BY free_space LIMIT 1", &path, &free)
		if err == nil && (description == "" || free < least) {
			least, description = free, fmt.Sprintf("%s on %s, with %s free", path, node.Address, humanize.IBytes(free))
		}
		return err
	}
	for _, cluster := range db.Clusters() {
		_ = cluster.EachNode(ctx, visit) // whoever asks has a failure to report already
	}
	return description
}
