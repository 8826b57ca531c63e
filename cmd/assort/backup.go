package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/backup"
	"github.com/assort-dev/assort/internal/client"
)

func (c *cli) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy all that cannot be rebuilt into one file, while a server runs or not",
		Args:  cobra.ExactArgs(1),
		PreRunE: func(*cobra.Command, []string) error {
			// A backup of nothing must not pass for one of the shop.
			if dir := c.options.DataDir(); !app.HoldsData(dir) {
				return fmt.Errorf("%s holds no data; name the server's folder with --data", dir)
			}
			return nil
		},
		RunE: c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
			return c.saveBackup(ctx, api, args[0])
		}),
	}
}

// saveBackup puts only a whole and checked file in place, which only its owner may read.
func (c *cli) saveBackup(ctx context.Context, api *client.Client, path string) error {
	if _, err := os.Lstat(path); err == nil {
		old, err := backup.Open(path)
		if err != nil {
			return fmt.Errorf("a backup replaces only another backup: %w", err)
		}
		old.Close()
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".assort-")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	err = errors.Join(api.Download(ctx, "/backup", c.progress.counted(path, draft)), draft.Sync(), draft.Close())
	if c.progress.end(); errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the backup broke off, and nothing was kept; the server's log says why: %w", err)
	} else if err != nil {
		return err
	}
	file, err := backup.Open(draft.Name())
	if err != nil {
		return err
	}
	defer file.Close()
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	return c.showBackup(file, "Wrote "+path)
}

func (c *cli) restoreBackupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Fill a new data folder and new databases from a backup",
		Args:  cobra.ExactArgs(1),
	}
	check := cmd.Flags().Bool("check", false, "check the file and exit, restoring nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		file, err := backup.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		if *check {
			return c.showBackup(file, args[0]+" is whole")
		}
		if err := app.Restore(cmd.Context(), c.options, file); err != nil {
			return err
		}
		say(c.progress, "ClickHouse answers alone until the next build. Before serving, move any Kafka consumer groups back to the backup's time.")
		return c.showBackup(file, "Restored "+args[0])
	}
	return cmd
}

func (c *cli) showBackup(file *backup.File, done string) error {
	answer, err := json.Marshal(file.Header)
	if err != nil {
		return err
	}
	return show(c, answer, func(h *backup.Header) {
		say(c.out, "%s: %s, as of %s", done, humanize.IBytes(uint64(file.Size)), h.Taken.Format(time.RFC3339))
	})
}
