package locate

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"
	"time"
)

// hiveNull is the folder value that Hive and Spark write for a missing one.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// File is one file of a source.
type File struct {
	Name       string // as users know it: the path as written, or an s3:// URL
	Size       int64
	Modified   time.Time
	ETag       string      // of an S3 object
	Partitions []Partition // the name=value folders in Name, outermost first
}

// Partition is a column that a folder's name gives to every row below it.
type Partition struct{ Name, Value string }

func newFile(name string, info fs.FileInfo) File {
	file := File{Name: name, Size: info.Size(), Modified: info.ModTime()}
	if o, ok := info.(object); ok {
		file.ETag = o.etag
	}
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		column, value, ok := strings.Cut(folder, "=")
		if !ok || column == "" {
			continue
		}
		if value == hiveNull {
			value = ""
		}
		file.Partitions = append(file.Partitions, Partition{unescape(column), unescape(value)})
	}
	return file
}

// unescape leaves a name such as "50%", which no tool escaped, as it is.
func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// Fingerprint changes when a file is added, removed, renamed or written again.
func Fingerprint(files []File) string {
	var facts []byte
	for _, file := range files {
		facts = fmt.Appendf(facts, "%q %d %d %q\n", file.Name, file.Size, file.Modified.UnixNano(), file.ETag)
	}
	sum := sha256.Sum256(facts)
	return hex.EncodeToString(sum[:16])
}

// compareNaturally orders runs of digits by their value, so part-2 precedes part-10.
func compareNaturally(a, b string) int {
	for x, y := a, b; x != "" && y != ""; {
		n, m := leadingDigits(x), leadingDigits(y)
		order := cmp.Compare(x[0], y[0])
		if n > 0 && m > 0 {
			p, q := strings.TrimLeft(x[:n], "0"), strings.TrimLeft(y[:m], "0")
			order = cmp.Or(cmp.Compare(len(p), len(q)), cmp.Compare(p, q))
		} else {
			n, m = 1, 1
		}
		x, y = x[n:], y[m:]
		if order = cmp.Or(order, cmp.Compare(min(len(x), 1), min(len(y), 1))); order != 0 {
			return order
		}
	}
	return cmp.Compare(a, b)
}

func leadingDigits(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }
