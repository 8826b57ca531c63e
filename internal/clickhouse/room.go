package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/ClickHouse/ch-go"
	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
)

// notEnoughSpace is the Code of a write for which the server could reserve no room.
const notEnoughSpace = 243

// fileFailures are the Codes of failing to write, open, sync or close a file, and of the
// libraries' own exceptions. Other messages may quote a user's text.
var fileFailures = []int{75, 76, 77, 94, 425, 1000, 1001}

func lacksRoom(err error) bool {
	return Code(err) == notEnoughSpace || slices.Contains(fileFailures, Code(err)) && fault.SaysNoRoom(err)
}

const (
	// leastRoom is the free space below which the embedded server is given no definition to write.
	leastRoom = 16 << 20
	// trialBytes is more than the definition of a table with the most tags.
	trialBytes = 1 << 20
)

var defines = regexp.MustCompile(`^\s*(CREATE |ALTER TABLE \S+ (ADD|MODIFY|DROP COLUMN) )`)

// FailedWrites is the event by which a server counts its writes that fail. The
// embedded one does no more about them: it leaves the file short, and reports success.
const FailedWrites = "WriteBufferFromFileDescriptorWriteFailed"

// checkRoom comes first, because a definition that is cut short has replaced the whole one.
func (db *DB) checkRoom(sql string) error {
	folder := db.config.Folder
	if folder == "" || !defines.MatchString(sql) {
		return nil
	}
	var disk unix.Statfs_t
	if unix.Statfs(folder, &disk) == nil && disk.Bavail < leastRoom/uint64(max(disk.Bsize, 1)) {
		return fault.NoRoom(folder, fmt.Errorf("under %s is free", humanize.IBytes(leastRoom)))
	}
	// Only a write shows a quota.
	trial := filepath.Join(folder, "room")
	defer os.Remove(trial)
	return fault.MarkNoRoom(os.WriteFile(trial, make([]byte, trialBytes), 0o600))
}

// writeCheck learns from a statement's profile whether all that it wrote is on the embedded server's disk.
type writeCheck struct{ failed bool }

func (w *writeCheck) ofRows() chgo.QueryOption {
	return chgo.WithProfileEvents(func(events []chgo.ProfileEvent) {
		w.failed = w.failed || slices.ContainsFunc(events, func(e chgo.ProfileEvent) bool { return e.Name == FailedWrites })
	})
}

func (w *writeCheck) ofBlocks(_ context.Context, events []ch.ProfileEvent) error {
	w.failed = w.failed || slices.ContainsFunc(events, func(e ch.ProfileEvent) bool { return e.Name == FailedWrites })
	return nil
}

func (w *writeCheck) err() error {
	if !w.failed {
		return nil
	}
	return fault.NoRoom("ClickHouse", errors.New("a write failed"))
}

// markCramped goes by a ratio, since nothing says how much the next write needs. A
// server that does not tell its room is taken to have enough.
func (g Group) markCramped(ctx context.Context) {
	const nearlyAsMuch = 0.9
	if len(g.Up()) < 2 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	rooms, most := map[int]float64{}, 0.0
	for i, node := range g.Nodes {
		var room float64
		// Tables are defined on the default disk, wherever their rows are.
		query := `SELECT least(sumIf(toFloat64(free_space), name = 'default'), sumIf(toFloat64(free_space), name IN
			(SELECT arrayJoin(disks) FROM system.storage_policies WHERE policy_name = ` + sqltext.String(cmp.Or(node.config.StoragePolicy, "default")) + "))) FROM system.disks"
		if node.Down == nil && node.Row(ctx, query, &room) == nil {
			rooms[i], most = room, max(most, room)
		}
	}
	for i, room := range rooms {
		g.Nodes[i].cramped = room < nearlyAsMuch*most
	}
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
