package records

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// contents is what a workbook's index says of its sheets.
type contents struct {
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		Link  string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
	Links []struct {
		ID     string `xml:"Id,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
}

// Sheets returns the names of a workbook's visible sheets.
func Sheets(file string) (names []string, err error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = archive.Close() }() // it was only read
	listed, err := readContents(&archive.Reader)
	for _, s := range listed.Sheets {
		if s.State == "" || s.State == "visible" {
			names = append(names, s.Name)
		}
	}
	return names, err
}

func readContents(archive *zip.Reader) (listed contents, err error) {
	for _, name := range []string{workbookPart, "xl/_rels/workbook.xml.rels"} {
		part, err := openPart(archive, name)
		if err != nil {
			return listed, err
		}
		if err := errors.Join(xml.NewDecoder(io.LimitReader(part, MaxRowBytes)).Decode(&listed), part.Close()); err != nil {
			return listed, err
		}
	}
	return listed, nil
}

func openSheetPart(archive *zip.Reader, sheet string) (io.ReadCloser, error) {
	listed, err := readContents(archive)
	if err != nil {
		return nil, err
	}
	for _, s := range listed.Sheets {
		for _, link := range listed.Links {
			if s.Name == sheet && link.ID == s.Link {
				target, absolute := strings.CutPrefix(strings.ReplaceAll(link.Target, `\`, "/"), "/")
				if !absolute {
					target = path.Join("xl", target)
				}
				return openPart(archive, target)
			}
		}
	}
	return nil, fs.ErrNotExist
}

// openPart matches names as loosely as spreadsheets do.
func openPart(archive *zip.Reader, name string) (io.ReadCloser, error) {
	at := slices.IndexFunc(archive.File, func(member *zip.File) bool { return isPart(member, name) })
	if at < 0 {
		return nil, fs.ErrNotExist
	}
	return archive.File[at].Open()
}

func isPart(member *zip.File, name string) bool {
	return strings.EqualFold(strings.ReplaceAll(member.Name, `\`, "/"), name)
}
