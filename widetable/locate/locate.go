// Package locate finds the files that a source's path stands for, on disk or
// in S3, and brings them within reach. It never looks inside a file; that is
// the job of package records.
package locate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
)

// ErrNoFiles reports that a path matches nothing that could be read.
var ErrNoFiles = errors.New("no files")

// Finder resolves paths: a file, a folder, a glob, or an s3:// URL of any of these.
type Finder struct {
	Base    string // the folder that relative paths start from
	S3      S3Config
	Scratch string // the folder for downloads
}

// List returns the files of an expanded pattern, in natural order by name.
// Folders are read to any depth, less what tools leave beside their data.
func (f Finder) List(ctx context.Context, pattern string) ([]File, error) {
	tree, matches, err := f.match(ctx, pattern)
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", pattern, err)
	}
	var files []File
	for _, m := range matches {
		if files, err = tree.collect(ctx, files, m); err != nil {
			return nil, fmt.Errorf("list %s: %w", pattern, err)
		}
	}
	if len(files) == 0 {
		return nil, fault.Invalid("%w at %s", ErrNoFiles, f.resolve(pattern))
	}
	slices.SortFunc(files, func(a, b File) int { return compareNaturally(a.Name, b.Name) })
	// A glob can match both a folder and what is in it.
	return slices.CompactFunc(files, func(a, b File) bool { return a.Name == b.Name }), nil
}

// Ready reports whether the marker lies in every folder, and beside every
// file, that the pattern matches. A pattern that matches nothing is not ready.
func (f Finder) Ready(ctx context.Context, pattern, marker string) (bool, error) {
	tree, matches, err := f.match(ctx, pattern)
	if err != nil {
		return false, fmt.Errorf("look for %s at %s: %w", marker, pattern, err)
	}
	marked := map[string]bool{}
	for _, m := range matches {
		folder := m.name
		if !m.info.IsDir() {
			folder = path.Dir(folder)
		}
		if marked[folder] {
			continue
		}
		if _, err := fs.Stat(tree.fsys, path.Join(folder, marker)); isAbsent(err) {
			return false, nil
		} else if err != nil {
			return false, fmt.Errorf("look for %s at %s: %w", marker, pattern, err)
		}
		marked[folder] = true
	}
	return len(marked) > 0, nil
}

// Fetch returns the absolute path of a listed file, after downloading it into
// Scratch if it is in S3.
func (f Finder) Fetch(ctx context.Context, file File) (localPath string, err error) {
	if !strings.HasPrefix(file.Name, s3Scheme) {
		return filepath.Abs(f.resolve(file.Name))
	}
	if localPath, err = f.download(ctx, file); err != nil {
		return "", fmt.Errorf("download %s: %w", file.Name, err)
	}
	return localPath, nil
}

func (f Finder) resolve(name string) string {
	if filepath.IsAbs(name) || strings.HasPrefix(name, s3Scheme) {
		return name
	}
	return filepath.Join(f.Base, name)
}
