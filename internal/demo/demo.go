// Package demo makes up a shop to try assort on, and runs it: exports in the
// shapes that real ones have, their assort.yaml, a build for each day, pools,
// and the sales, views and meter readings of the present moment.
//
// It is a client like any other, and reaches assort only through files and the
// API. Starting the server is the caller's job.
package demo

import (
	"bufio"
	"bytes"
	"compress/gzip"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

//go:embed assort.yaml
var config []byte

// Example is a rule that selects something in the demo shop.
type Example struct{ Purpose, Rule string }

// Examples show what the rule language can do, simplest first.
var Examples = []Example{
	{"Well-rated gifts under 50", "price < 50 and rating >= 4.5 and stock > 0"},
	{"Best sellers about to run out", "units_30d >= 5 and days_of_cover < 7"},
	{"New arrivals in earthy colours", "listed within 30 days and colours has any ('rust', 'olive')"},
	{"Linen with room for a discount", "title contains 'linen' and margin > 0.5 and not clearance"},
	{"Often seen, seldom bought", "views_30d > 100 and conversion < 0.02"},
	{"Styles with sizes missing", "size is not missing and sizes_in_stock < 4"},
}

// Write puts the shop into dir, as it stands on the morning of day. Writing
// again moves the shop on to another day, and keeps any edits to assort.yaml.
func Write(dir string, day tags.Date) error {
	if err := Claim(dir); err != nil {
		return err
	}
	opened, err := openingDay(dir, day)
	if err != nil {
		return err
	}
	products, err := invent(opened, max(opened, day))
	if err != nil {
		return err
	}
	s := shop{dir: dir, day: day, products: products}
	var group errgroup.Group
	for _, write := range []func() error{s.writeProducts, s.writeReviews, s.writeStock, s.writeCustomers, s.writeTrade} {
		group.Go(write)
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("write the demo shop: %w", err)
	}
	return nil
}

// Claim makes dir the demo's, by its config, unless someone's own files are there.
func Claim(dir string) error {
	path := filepath.Join(dir, "assort.yaml")
	heading, _, _ := bytes.Cut(config, []byte("\n"))
	existing, err := os.ReadFile(path)
	switch {
	case err == nil && bytes.HasPrefix(existing, heading):
		return nil
	case err == nil:
		return fault.Invalid("%s is not the demo's; give the demo a folder of its own", path)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	for _, name := range []string{productsFile, reviewsFile, stockFolder, customersFile, ordersFolder, trafficFolder, openedFile} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fault.Invalid("the demo would overwrite %s; give it a folder of its own", filepath.Join(dir, name))
		}
	}
	// The embedded search engine runs as another user under root, and must pass through.
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, config, 0o644)
}

const (
	productsFile  = "products.csv"
	reviewsFile   = "reviews.jsonl"
	stockFolder   = "stock"
	customersFile = "customers.csv"
	ordersFolder  = "orders"
	trafficFolder = "traffic"
	openedFile    = ".opened"
)

// openingDay returns the day on which dir first had the shop, which is day if it has not yet.
func openingDay(dir string, day tags.Date) (tags.Date, error) {
	path := filepath.Join(dir, openedFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return day, replaceFile(path, func(w io.Writer) error { _, err := fmt.Fprint(w, day); return err })
	}
	if err == nil {
		err = day.UnmarshalText(text)
	}
	if err != nil {
		return 0, fmt.Errorf("read %s: %w", path, err)
	}
	return day, nil
}

type shop struct {
	dir      string
	day      tags.Date
	products []product
}

// writeFile gzips by the name. Fill need not check its writes: the buffer keeps the first error.
func (s shop) writeFile(name string, fill func(w io.Writer) error) error {
	return replaceFile(filepath.Join(s.dir, name), func(file io.Writer) (err error) {
		buffer := bufio.NewWriterSize(file, 64<<10)
		if filepath.Ext(name) == ".gz" {
			zipped, _ := gzip.NewWriterLevel(file, gzip.BestSpeed) // only a bad level is an error
			defer func() { err = errors.Join(err, zipped.Close()) }()
			buffer.Reset(zipped)
		}
		return errors.Join(fill(buffer), buffer.Flush())
	})
}

// replaceFile leaves no half of a file for the next run to take as whole. Builds pass over the name of its draft.
func replaceFile(path string, fill func(w io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(filepath.Dir(path), "_"+filepath.Base(path)))
	if err != nil {
		return err
	}
	if err := errors.Join(fill(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
