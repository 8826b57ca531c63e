package locate

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/assort-dev/assort/internal/fault"
)

const wildcards = `*?[{\`

// tree is a folder or a bucket. Its prefix turns a name in it into the name users know.
type tree struct {
	fsys   fs.FS
	prefix string
}

// node is a file or folder of a tree.
type node struct {
	name string
	info fs.FileInfo
}

func (f Finder) match(ctx context.Context, pattern string) (tree, []node, error) {
	t, rest, err := f.open(ctx, pattern)
	if err != nil {
		return t, nil, err
	}
	matches, err := t.glob(rest)
	return t, matches, err
}

// open returns the tree that holds the pattern, and the pattern within it.
func (f Finder) open(ctx context.Context, pattern string) (tree, string, error) {
	switch scheme, _, isURL := strings.Cut(pattern, "://"); {
	case strings.TrimSpace(pattern) == "":
		return tree{}, "", fault.Invalid("the path is empty")
	case strings.HasPrefix(pattern, s3Scheme):
		b, key, err := f.S3.open(ctx, pattern)
		return tree{b, s3Scheme + b.name + "/"}, path.Clean(key), err
	case isURL:
		return tree{}, "", fault.Invalid("%s:// cannot be read; use a local path or an s3:// URL", scheme)
	}
	// An fs.FS has no way up, so a leading / or ../ moves its root.
	prefix, rest := "", path.Clean(pattern)+"/"
	for _, lead := range []string{"/", "../"} {
		for strings.HasPrefix(rest, lead) {
			prefix, rest = prefix+lead, rest[len(lead):]
		}
	}
	return tree{os.DirFS(f.resolve(prefix + ".")), prefix}, path.Clean(rest), nil
}

// glob takes as much of the pattern literally as exists, so that a folder
// named "export [old]" needs no escapes, and matches the rest.
func (t tree) glob(pattern string) ([]node, error) {
	info, err := fs.Stat(t.fsys, pattern)
	if err == nil {
		return []node{{pattern, info}}, nil
	}
	if !strings.ContainsAny(pattern, wildcards) {
		if isAbsent(err) {
			err = nil
		}
		return nil, err
	}
	root, parts := ".", strings.Split(pattern, "/")
	for ; len(parts) > 1; parts = parts[1:] {
		next := path.Join(root, parts[0])
		if strings.ContainsAny(parts[0], wildcards) {
			if _, err := fs.Stat(t.fsys, next); err != nil {
				break
			}
		}
		root = next
	}
	below, err := fs.Sub(t.fsys, root)
	if err != nil {
		return nil, err
	}
	var matches []node
	err = doublestar.GlobWalk(below, strings.Join(parts, "/"), func(name string, entry fs.DirEntry) error {
		if slices.ContainsFunc(strings.Split(name, "/"), func(s string) bool { return isLitter(s) && !spellsOut(parts, s) }) {
			return nil
		}
		n, err := t.node(path.Join(root, name), entry)
		matches = append(matches, n)
		return err
	}, doublestar.WithFailOnIOErrors())
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, fault.Invalid("no such file, and as a glob it has an unclosed [ or {")
	}
	return matches, err
}

// collect appends the file n, or all the files below the folder n.
func (t tree) collect(ctx context.Context, files []File, n node) ([]File, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !n.info.IsDir() {
		if !n.info.Mode().IsRegular() {
			return nil, fault.Invalid("%s is a pipe or a device, which cannot be read twice; save it to a file", t.prefix+n.name)
		}
		return append(files, newFile(t.prefix+n.name, n.info)), nil
	}
	entries, err := fs.ReadDir(t.fsys, n.name)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if isLitter(entry.Name()) {
			continue
		}
		child, err := t.node(path.Join(n.name, entry.Name()), entry)
		if err != nil {
			return nil, err
		}
		if files, err = t.collect(ctx, files, child); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// node describes an entry, or what it links to.
func (t tree) node(name string, entry fs.DirEntry) (node, error) {
	if entry.Type()&fs.ModeSymlink != 0 {
		info, err := fs.Stat(t.fsys, name)
		return node{name, info}, err
	}
	info, err := entry.Info()
	return node{name, info}, err
}

// isLitter tells markers, checksums, unfinished output and workbook locks from data.
func isLitter(name string) bool {
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") ||
		strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "_$folder$")
}

// spellsOut reports whether a part of the pattern asks for the name, first letter and all.
func spellsOut(parts []string, name string) bool {
	return slices.ContainsFunc(parts, func(part string) bool {
		return part[0] == name[0] && doublestar.MatchUnvalidated(part, name)
	})
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
