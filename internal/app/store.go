package app

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/assort-dev/assort/internal/config"
	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
)

const (
	storeFile = "meta.db"
	// elsewhereFile takes the place of storeFile when the metadata is in PostgreSQL, and holds that store's name.
	elsewhereFile = "metadata-instance"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// openStore refuses metadata that does not belong with the folder, rather than
// start afresh, or number the products again, without a word.
func openStore(ctx context.Context, settings *config.Config, home *folder, self meta.Server) (*meta.Store, error) {
	const wayOut = "to move metadata, use `assort backup` with the old settings and `assort restore` with the new ones and a new data folder"
	url := settings.Metadata.URL
	switch {
	case url == "" && exists(home.file(elsewhereFile)):
		return nil, fault.Invalid("the metadata of %s is in PostgreSQL, and the config has no metadata.url; %s", home.path, wayOut)
	case url == "":
		return meta.Open(ctx, home.file(storeFile))
	case exists(home.file(storeFile)):
		return nil, fault.Invalid("%s has metadata of its own, and the config has a metadata.url; %s", home.path, wayOut)
	}
	store, err := meta.Join(ctx, url, self)
	if err != nil {
		return nil, err
	}
	unused, err := store.Unused(ctx)
	known, unknown := os.ReadFile(home.file(elsewhereFile))
	switch {
	case err != nil:
	case unknown == nil && string(known) != store.Instance():
		err = fault.Invalid("%s belongs with other metadata than that in %s; %s", home.path, meta.Describe(url), wayOut)
	case unknown != nil && !unused && settings.ClickHouse.Embedded():
		err = fault.Invalid("the metadata in %s belongs with the embedded ClickHouse of another data folder; name that one with --data", meta.Describe(url))
	case unknown != nil:
		err = home.noteElsewhere(store.Instance())
	}
	if err != nil {
		store.Close()
		return nil, err
	}
	return store, nil
}

func (f *folder) noteElsewhere(instance string) error {
	return export.Replace(f.file(elsewhereFile), func(w io.Writer) error {
		_, err := io.WriteString(w, instance)
		return err
	})
}

// HoldsData reports whether assort has ever run in a data folder.
func HoldsData(dir string) bool {
	return exists(filepath.Join(dir, storeFile)) || exists(filepath.Join(dir, elsewhereFile))
}
