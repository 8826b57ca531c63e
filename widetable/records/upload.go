package records

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/xuri/excelize/v2"

	"github.com/assort-dev/assort/internal/fault"
)

// MaxUnpacked bounds what a file from a request may grow to as it is read.
const MaxUnpacked = 256 << 20

var errTooLarge = fault.Invalid("the file unpacks to more than the limit of %d MiB; send it in parts, or as CSV without the columns that are not needed", MaxUnpacked>>20)

// Receive copies an upload to a new file in dir, named as by os.CreateTemp,
// which the caller removes. It refuses one that would unpack past MaxUnpacked.
func Receive(dir, pattern string, upload io.Reader) (path string, err error) {
	file, err := os.CreateTemp(dir, pattern)
	if err != nil {
		return "", err
	}
	size, err := io.Copy(file, upload)
	if err != nil {
		err = fmt.Errorf("copy the file: %w", err)
	} else if unpackedSize(file, size) > MaxUnpacked {
		err = errTooLarge
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// unpackedSize stops counting soon after MaxUnpacked. Damage is left for Open to report.
func unpackedSize(file io.ReaderAt, size int64) uint64 {
	if text, err := gzip.NewReader(io.NewSectionReader(file, 0, size)); err == nil {
		unpacked, _ := io.CopyN(io.Discard, text, MaxUnpacked+1)
		return uint64(unpacked)
	}
	archive, _ := zip.NewReader(file, size)
	if archive == nil {
		return 0
	}
	var w weigher
	for _, part := range archive.File { // the library holds each to the size that it claims
		w.size += min(part.UncompressedSize64, MaxUnpacked+1)
	}
	for _, shared := range []bool{true, false} {
		for _, part := range archive.File {
			if w.size <= MaxUnpacked && shared == (partName(part) == sharedTexts) {
				w.weigh(part)
			}
		}
	}
	return w.size
}

const (
	sharedTexts = "xl/sharedstrings.xml"
	// elementBytes is about what an element takes in a part that is read whole, such as the styles.
	elementBytes = 128
)

func partName(part *zip.File) string { return strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/")) }

// isStreamed reports whether the library reads a part bit by bit. The others it holds whole.
func isStreamed(part *zip.File) bool {
	return partName(part) == sharedTexts || strings.HasPrefix(partName(part), "xl/worksheets/sheet")
}

// checkWholeParts bounds the memory that any workbook takes beyond its own size.
func checkWholeParts(path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return fault.Invalid("the workbook cannot be read: %w", err)
	}
	defer func() { _ = archive.Close() }() // it was only read
	var growth uint64
	for _, part := range archive.File {
		if !isStreamed(part) && part.UncompressedSize64 > part.CompressedSize64 {
			growth += min(part.UncompressedSize64-part.CompressedSize64, MaxUnpacked+1)
		}
		if growth > MaxUnpacked {
			return fault.Invalid("the workbook's styles, pivot tables and the like unpack to more than the limit of %d MiB; copy the sheet to a new workbook, or save it as CSV", MaxUnpacked>>20)
		}
	}
	return nil
}

// weigher adds up what a workbook's XML does not show by its length: cells
// repeat shared texts, and rows and columns are left out between far cells.
type weigher struct {
	size  uint64
	texts []uint64 // the length of each shared text

	row, column   int
	rows, columns int    // as far as there are values
	shared        bool   // whether the cell's value is the number of a shared text
	number        []byte // that value, so far
}

func (w *weigher) weigh(part *zip.File) {
	text, err := part.Open()
	if err != nil {
		return
	}
	defer func() { _ = text.Close() }() // it was only read
	*w = weigher{size: w.size, texts: w.texts}
	isTexts, streamed := partName(part) == sharedTexts, isStreamed(part)
	decoder := xml.NewDecoder(text)
	decoder.CharsetReader = func(_ string, raw io.Reader) (io.Reader, error) { return raw, nil } // the markup is ASCII
	for w.size <= MaxUnpacked {
		token, err := decoder.RawToken()
		if err != nil { // the end, or a picture
			break
		}
		switch token := token.(type) {
		case xml.StartElement:
			if w.start(token); !streamed {
				w.size += elementBytes
			}
		case xml.CharData:
			if isTexts && len(w.texts) > 0 {
				w.texts[len(w.texts)-1] += uint64(len(token))
			} else if w.shared {
				w.number = append(w.number, token...)
			}
		case xml.EndElement:
			if w.shared && token.Name.Local == "v" {
				// As for the library, what is no number stands for the first text.
				if at, _ := strconv.Atoi(strings.TrimSpace(string(w.number))); 0 <= at && at < len(w.texts) {
					w.size += w.texts[at]
				}
			}
		}
	}
	w.size += uint64(w.rows) * uint64(w.columns)
}

func (w *weigher) start(element xml.StartElement) {
	attribute := func(name string) (value string) {
		for _, a := range element.Attr {
			if a.Name.Local == name {
				value = a.Value
			}
		}
		return value
	}
	switch element.Name.Local {
	case "si":
		w.texts = append(w.texts, 0)
	case "row":
		stated, _ := strconv.Atoi(attribute("r"))
		w.row, w.column = max(w.row+1, min(stated, excelize.TotalRows)), 0
	case "c":
		stated, _, _ := excelize.CellNameToCoordinates(attribute("r"))
		w.column, w.shared = max(w.column+1, stated), attribute("t") == "s"
	case "v", "is", "f":
		w.rows, w.columns, w.number = w.row, max(w.columns, w.column), w.number[:0]
	}
}
