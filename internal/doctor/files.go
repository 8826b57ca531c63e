package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/assort-dev/assort/widetable"
	"github.com/assort-dev/assort/widetable/locate"
)

const freeSpace = "free some space or enlarge the disk; a shorter snapshots.keep, or `keep` on a source or stream, stores less"

func judgeSpace(free, total uint64) Verdict {
	switch {
	case free < 512<<20:
		return Failure
	case free < 5<<30, free < total/10 && free < 100<<30:
		return Warning
	}
	return OK
}

func describeSpace(free, total uint64) string {
	return fmt.Sprintf("%s free of %s", humanize.IBytes(free), humanize.IBytes(total))
}

// Space returns the bytes that are free to this user on a folder's disk, and its size.
func Space(dir string) (free, total uint64, err error) {
	var disk unix.Statfs_t
	err = unix.Statfs(dir, &disk)
	return disk.Bavail * uint64(disk.Bsize), disk.Blocks * uint64(disk.Bsize), err
}

func (e *exam) disk(_ context.Context, n *notes) {
	dir := e.Data
	info, err := os.Stat(dir)
	for errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) { // it will be made there
		dir = filepath.Dir(dir)
		info, err = os.Stat(dir)
	}
	if err == nil && !info.IsDir() {
		err = unix.ENOTDIR
	}
	if err == nil {
		err = unix.Access(dir, unix.W_OK|unix.X_OK)
	}
	var free, total uint64
	if err == nil {
		free, total, err = Space(dir)
	}
	if err != nil {
		n.add(Failure, "let this user write there, or choose another folder with --data", "%s cannot hold data: %v", dir, err)
	} else if status := judgeSpace(free, total); status != OK {
		n.add(status, freeSpace, "%s has %s", e.Data, describeSpace(free, total))
	} else {
		n.well("%s has %s", e.Data, describeSpace(free, total))
	}
}

func (e *exam) inputs(ctx context.Context, n *notes) {
	table := e.settings.Table
	if e.settings.HasProducts() {
		e.input(ctx, n, widetable.ProductsSource, table.Products.Input)
	}
	lookups := func(of string, inputs []widetable.Input) {
		for _, input := range inputs {
			e.input(ctx, n, "a lookup of "+of, input)
		}
	}
	for _, source := range table.Sources {
		e.input(ctx, n, source.Name, source.Input)
		lookups(source.Name, source.Lookup)
	}
	for _, stream := range e.settings.Streams {
		lookups(stream.Name, stream.Lookup)
	}
}

// input looks for the files that a build of today would read.
func (e *exam) input(ctx context.Context, n *notes, name string, input widetable.Input) {
	const fix = "put the files there and let this user read them, or mend `path` or `s3`"
	finder := locate.Finder{Base: e.settings.Base, S3: e.settings.Table.S3}
	pattern, _ := locate.Expand(input.Path, e.today()) // the config's check has passed it
	files, err := finder.List(ctx, pattern)
	if errors.Is(err, locate.ErrNoFiles) && pattern != input.Path {
		n.add(Warning, "wait for today's export, or mend `path`", "%s: %v", name, err)
		return
	}
	var size int64
	for _, file := range files {
		if size += file.Size; err == nil && !strings.HasPrefix(file.Name, "s3://") {
			path, _ := finder.Fetch(ctx, file) // only a download can fail
			if err = unix.Access(path, unix.R_OK); err != nil {
				err = fmt.Errorf("read %s: %w", file.Name, err)
			}
		}
	}
	ready := true
	if err == nil && input.Ready != "" {
		ready, err = finder.Ready(ctx, pattern, input.Ready)
	}
	if err != nil {
		n.add(Failure, fix, "%s: %v", name, err)
		return
	}
	newest := slices.MaxFunc(files, func(a, b locate.File) int { return a.Modified.Compare(b.Modified) }).Modified
	switch written := humanize.RelTime(newest, e.now, "ago", "from now"); {
	case !ready:
		n.add(Warning, "have the export write that file when it is done", "%s has no marker %s", name, input.Ready)
	case input.MaxAge > 0 && e.now.Sub(newest) > time.Duration(input.MaxAge):
		n.add(Warning, "export it again, or raise max_age; a build would be held", "%s was written %s, which is past its max_age", name, written)
	default:
		n.well("%s: %s, written %s", name, humanize.IBytes(uint64(size)), written)
	}
}
