package app

import (
	"cmp"
	"log/slog"
	"path/filepath"

	"github.com/assort-dev/assort/internal/config"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/widetable"
)

const defaultData = ".assort"

// Options says where assort's files are.
type Options struct {
	Config  string
	Data    string // "" for .assort beside the config
	Listen  string // the address of a server's API
	Version string
	Log     *slog.Logger
}

// DataDir returns the data folder.
func (o Options) DataDir() string {
	return cmp.Or(o.Data, filepath.Join(filepath.Dir(o.Config), defaultData))
}

// readSources reads the file again, so that an edit needs no restart.
func (o Options) readSources() (widetable.Config, error) {
	settings, err := config.Load(o.Config)
	if err != nil {
		return widetable.Config{}, err
	}
	if !settings.HasProducts() {
		return widetable.Config{}, fault.Invalid("%s has only streams, so there is nothing to build; add `products`", o.Config)
	}
	return settings.Table, nil
}

func (o Options) readRequire() (string, error) {
	settings, err := config.Load(o.Config)
	if err != nil {
		return "", err
	}
	return settings.Require, nil
}
