package records

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
)

// Format is how a file is laid out.
type Format string

// The formats. CSV stands for any delimiter.
const (
	CSV       Format = "CSV"
	JSONLines Format = "JSON Lines"
	JSONArray Format = "JSON array"
	XLSX      Format = "xlsx"
	Parquet   Format = "Parquet"
	ORC       Format = "ORC"
)

const saveAs = "save it as CSV, xlsx, JSON, Parquet or ORC"

// foreign lists, by their first bytes, the files that people bring and assort cannot read.
var foreign = []struct{ magic, what string }{
	{"\xd0\xcf\x11\xe0", "an old .xls workbook, or one with a password; save it as plain .xlsx or CSV"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it, or use gzip"},
	{"\xfd7zXZ", "compressed with xz; unpack it, or use gzip"},
	{"BZh91AY", "compressed with bzip2; unpack it, or use gzip"},
	{"7z\xbc\xaf", "a 7z archive; unpack it"},
	{"Rar!\x1a", "a RAR archive; unpack it"},
	{"%PDF-", "a PDF; " + saveAs},
	{"Obj\x01", "Avro; " + saveAs},
	{"ARROW1\x00", "Arrow; " + saveAs},
	{"SQLite format 3\x00", "a SQLite database; " + saveAs},
	{"version https://git-lfs", "a Git LFS pointer, not the data; run git lfs pull"},
}

// Detect tells a file's format by its magic bytes or, for text, by its
// extension and first character. An empty file gives ErrEmpty.
func Detect(path string) (Format, error) {
	head, tail, err := readEnds(path)
	if err != nil {
		return "", err
	}
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	switch {
	case head == "PAR1" && tail == "PAR1":
		return Parquet, nil
	case strings.HasPrefix(head, "ORC") && (strings.HasPrefix(tail, "ORC") && tail[3] > '\r' || extension == ".orc"):
		return ORC, nil
	case head == "PARE" && tail == "PARE":
		return "", fault.Invalid("the file is encrypted Parquet; export it without encryption")
	case head == "PK\x03\x04":
		return detectArchive(path)
	}
	text, err := openText(path, "")
	if err != nil {
		return "", err
	}
	defer func() { _ = text.Close() }()
	const enough = 4096
	start, err := io.ReadAll(io.LimitReader(text, enough))
	if err != nil {
		return "", readError(err)
	}
	if len(start) < enough && len(bytes.TrimSpace(start)) == 0 {
		return "", fault.Invalid("%w", ErrEmpty)
	}
	return detectText(string(start), extension)
}

func detectText(start, extension string) (Format, error) {
	for _, kind := range foreign {
		if strings.HasPrefix(start, kind.magic) {
			return "", fault.Invalid("the file is %s", kind.what)
		}
	}
	start = strings.TrimSpace(start)
	namedJSON := extension == ".json" || extension == ".jsonl" || extension == ".ndjson"
	opens := func(bracket, followers string) bool {
		rest, ok := strings.CutPrefix(start, bracket)
		return ok && (extension == ".json" || strings.IndexAny(strings.TrimSpace(rest), followers) == 0)
	}
	switch lower := strings.ToLower(start); {
	case extension == ".parquet" || extension == ".orc" || strings.HasPrefix(start, "PAR1\x15") || strings.HasPrefix(start, "PK\x03\x04"):
		return "", fault.Invalid("the file is cut short, damaged or gzipped; Parquet, ORC and xlsx files must be whole and not gzipped")
	case strings.HasPrefix(lower, "<?xml") || strings.HasPrefix(lower, "<!doctype") || strings.HasPrefix(lower, "<html") || strings.HasPrefix(lower, "<table"):
		return "", fault.Invalid("the file is XML or a web page; %s", saveAs)
	case opens("[", "{]"):
		return JSONArray, nil
	case namedJSON || opens("{", `"}`):
		return JSONLines, nil
	}
	return CSV, nil
}

func detectArchive(path string) (Format, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return "", fault.Invalid("the file is a workbook or zip archive that is cut short or damaged: %w", err)
	}
	defer func() { _ = archive.Close() }()
	for _, member := range archive.File {
		if isPart(member, workbookPart) {
			return XLSX, nil
		}
	}
	return "", fault.Invalid("the file is a zip archive, or a workbook other than .xlsx; unpack it, or %s", saveAs)
}

// readEnds returns the first and last four bytes of a file, or nothing if it is too short for both.
func readEnds(path string) (head, tail string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", "", err
	}
	defer func() { _ = file.Close() }()
	var ends [8]byte
	info, err := file.Stat()
	if err != nil || info.Size() < int64(len(ends)) {
		return "", "", err
	}
	_, headErr := file.ReadAt(ends[:4], 0)
	_, tailErr := file.ReadAt(ends[4:], info.Size()-4)
	return string(ends[:4]), string(ends[4:]), errors.Join(headErr, tailErr)
}
