package locate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

// bucket shows the keys of an S3 bucket as files and folders, for the length
// of one call, so that one glob and one walk serve disks and buckets alike.
type bucket struct {
	ctx    context.Context
	client *minio.Client
	name   string
}

// Open is never needed: a bucket is only listed through this view.
func (b bucket) Open(name string) (fs.File, error) {
	return nil, &fs.PathError{Op: "open", Path: name, Err: errors.ErrUnsupported}
}

// Sub keeps Stat within reach, which the wrapper of fs.Sub would not.
func (b bucket) Sub(dir string) (fs.FS, error) { return bucketFolder{b, dir}, nil }

func (b bucket) Stat(name string) (fs.FileInfo, error) {
	if name == "." {
		return object{key: "./"}, nil
	}
	info, err := b.client.StatObject(b.ctx, b.name, name, minio.StatObjectOptions{})
	// A policy that allows listing only some prefixes answers "denied" for a key that is not there.
	code := minio.ToErrorResponse(err).Code
	if err != nil && code != minio.NoSuchKey && code != minio.AccessDenied {
		return nil, err
	}
	// Some tools mark a folder with an empty object of the same name.
	if err != nil || info.Size == 0 {
		options := minio.ListObjectsOptions{Prefix: name + "/", Recursive: true, MaxKeys: 1}
		for first := range b.client.ListObjectsIter(b.ctx, b.name, options) {
			return object{key: name + "/"}, first.Err
		}
	}
	if code == minio.NoSuchKey {
		return nil, fs.ErrNotExist
	}
	return newObject(info), err
}

func (b bucket) ReadDir(name string) ([]fs.DirEntry, error) {
	prefix := name + "/"
	if name == "." {
		prefix = ""
	}
	var entries []fs.DirEntry
	for info := range b.client.ListObjectsIter(b.ctx, b.name, minio.ListObjectsOptions{Prefix: prefix}) {
		switch {
		case info.Err != nil:
			return nil, info.Err
		case info.Key == prefix: // the folder's own marker
		case info.Key == prefix+"/":
			return nil, fmt.Errorf("the keys under %q have a folder with no name; move them", info.Key)
		default:
			entries = append(entries, fs.FileInfoToDirEntry(newObject(info)))
		}
	}
	// A cancelled listing just ends, and must not pass for a whole one.
	return entries, b.ctx.Err()
}

type bucketFolder struct {
	bucket
	dir string
}

func (f bucketFolder) Stat(name string) (fs.FileInfo, error) {
	return f.bucket.Stat(path.Join(f.dir, name))
}

func (f bucketFolder) ReadDir(name string) ([]fs.DirEntry, error) {
	return f.bucket.ReadDir(path.Join(f.dir, name))
}

// object is the fs.FileInfo of a key, or of a prefix if it ends in a slash.
type object struct {
	key, etag string
	size      int64
	modified  time.Time
}

func newObject(info minio.ObjectInfo) object {
	// Listings give milliseconds and headers seconds; a fingerprint must not depend on which was asked.
	return object{info.Key, info.ETag, info.Size, info.LastModified.Truncate(time.Second)}
}

func (o object) Name() string       { return path.Base(o.key) }
func (o object) Size() int64        { return o.size }
func (o object) ModTime() time.Time { return o.modified }
func (o object) IsDir() bool        { return strings.HasSuffix(o.key, "/") }
func (o object) Sys() any           { return nil }

func (o object) Mode() fs.FileMode {
	if o.IsDir() {
		return fs.ModeDir
	}
	return 0
}
