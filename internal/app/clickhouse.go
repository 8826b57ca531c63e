package app

import (
	"context"
	"log/slog"
	"os"
	"sync"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/embedded"
)

func (a *App) openClickHouse(ctx context.Context, settings clickhouse.Config, dir string) (*clickhouse.DB, error) {
	if settings.Embedded() {
		server, err := embedded.StartClickHouse(ctx, embedded.Options{Dir: dir, Log: a.log})
		if err != nil {
			return nil, err
		}
		a.onClose(server.Stop)
		settings = clickhouse.Config{
			Addresses: []string{server.Address}, Database: settings.Database,
			User: server.User, Password: server.Password, SharesFiles: true, Folder: dir,
		}
	}
	db, err := clickhouse.Open(ctx, settings)
	if err != nil {
		return nil, err
	}
	a.onStop(db.Close)
	return db, nil
}

// Scratch returns a way to connect to a ClickHouse that keeps nothing and is
// started on first use, for a command that has no data folder yet.
func Scratch(ctx context.Context, log *slog.Logger) (connect func() (*clickhouse.DB, error), stop func() error) {
	a := &App{log: log}
	return sync.OnceValues(func() (*clickhouse.DB, error) {
		dir, err := os.MkdirTemp("", "assort-")
		if err != nil {
			return nil, err
		}
		a.onClose(func() error { return os.RemoveAll(dir) })
		return a.openClickHouse(ctx, clickhouse.Config{}, dir)
	}), a.Close
}
