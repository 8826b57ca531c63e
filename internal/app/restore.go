package app

import (
	"context"
	"errors"
	"os"

	"github.com/assort-dev/assort/internal/backup"
	"github.com/assort-dev/assort/internal/config"
	"github.com/assort-dev/assort/internal/fault"
)

// Restore fills a data folder that holds no data, and the stores that the config names.
func Restore(ctx context.Context, options Options, file *backup.File) error {
	settings, err := config.Load(options.Config)
	if err != nil {
		return err
	}
	occupied := fault.Conflict("%s holds data, and a restore replaces none; choose a new folder with --data, or move this one away", options.DataDir())
	if HoldsData(options.DataDir()) {
		return occupied
	}
	home, _, err := claim(ctx, options, Serving)
	if err != nil {
		return err
	}
	defer home.lock.Close()
	if HoldsData(home.path) {
		return occupied
	}
	a := &App{log: options.Log}
	if err := a.restore(ctx, settings, home, file); err != nil {
		err = errors.Join(err, a.Close())
		for _, name := range []string{storeFile, elsewhereFile} { // so that it can be tried again
			_ = os.Remove(home.file(name))
		}
		return err
	}
	return a.Close()
}

func (a *App) restore(ctx context.Context, settings *config.Config, home *folder, file *backup.File) error {
	store, err := openStore(ctx, settings, home, newCommand())
	if err != nil {
		return err
	}
	a.onClose(store.Close)
	db, err := a.openClickHouse(ctx, settings.ClickHouse, home.file("clickhouse"))
	if err != nil {
		return err
	}
	if settings.Metadata.URL != "" {
		if err := home.noteElsewhere(file.Instance); err != nil {
			return err
		}
	}
	if err := file.Restore(ctx, store, db); err != nil {
		return err
	}
	return a.keepCopies(ctx, store, db, Building)
}
