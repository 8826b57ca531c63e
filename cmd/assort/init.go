package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/scaffold"
)

func (c *cli) initCommand() *cobra.Command {
	var reading readingFlags
	cmd := &cobra.Command{
		Use:   "init FILE...",
		Short: "Look at your files and write a commented assort.yaml",
		Args: func(_ *cobra.Command, files []string) error {
			if len(files) == 0 {
				return errors.New("name the files to look at, as in: assort init products.csv orders.csv")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, files []string) error {
			path := c.options.Config
			if _, err := os.Lstat(path); err == nil {
				return fmt.Errorf("%s exists already, and is left as it is; remove it, or name another file with --config", path)
			}
			connect, stop := app.Scratch(cmd.Context(), c.options.Log)
			draft, err := scaffold.Config(cmd.Context(), reading.inputs(files), filepath.Dir(path), connect)
			if err := errors.Join(err, stop()); err != nil {
				return err
			}
			if err := createFile(path, draft.Text); err != nil {
				return err
			}
			c.printDraft(draft, path)
			return nil
		},
	}
	reading.register(cmd)
	return cmd
}

func createFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
