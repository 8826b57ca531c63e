package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const (
	progressInterval = 10 * time.Second
	completeMarker   = "assort-complete"
)

// An installation is one engine at one version in the cache folder.
type installation struct {
	title string
	dir   string
	log   *slog.Logger
	held  *os.File // the lock, while installing
}

// locate names an engine's place in the cache folder.
func locate(title, version string, log *slog.Logger) (*installation, error) {
	cache := os.Getenv("ASSORT_CACHE")
	if cache == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("find the cache folder: %w; set ASSORT_CACHE to a folder for the engines", err)
		}
		cache = filepath.Join(base, "assort")
	}
	cache, err := makeFolder(cache, 0o755)
	if err != nil {
		return nil, fmt.Errorf("create the cache folder: %w; set ASSORT_CACHE to a folder for the engines", err)
	}
	name := strings.Join([]string{strings.ToLower(title), version, runtime.GOOS, runtime.GOARCH}, "-")
	return &installation{title: title, dir: filepath.Join(cache, name), log: log}, nil
}

func (in *installation) complete() bool {
	_, err := os.Stat(filepath.Join(in.dir, completeMarker))
	return err == nil
}

// ensure calls fill to create the folder, unless an earlier call finished the
// job. It fills in place, since conda writes the folder's path into its files.
func (in *installation) ensure(ctx context.Context, fill func() error) error {
	if in.complete() {
		return nil
	}
	var err error
	in.held, err = lock(ctx, in.dir+".lock", func() {
		in.log.Info("waiting for another process to install " + in.title)
	})
	if err != nil {
		return err
	}
	defer in.held.Close()
	if in.complete() {
		return nil
	}
	if err := in.clear(); err != nil { // what an interrupted install left
		return err
	}
	if err := fill(); err != nil {
		return errors.Join(err, in.clear())
	}
	if err := os.RemoveAll(in.scratch()); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(in.dir, completeMarker), nil, 0o644); err != nil {
		return err
	}
	in.log.Info("installed " + in.title)
	return nil
}

// scratch is a folder for downloads that lasts as long as the install.
func (in *installation) scratch() string { return in.dir + ".tmp" }

func (in *installation) clear() error {
	return errors.Join(os.RemoveAll(in.dir), os.RemoveAll(in.scratch()))
}

// run runs a package manager, with extra environment variables, and reports progress.
func (in *installation) run(ctx context.Context, env []string, program string, args ...string) error {
	// The engine may run as another user, who must be able to read its files.
	cmd := command(ctx, "/bin/sh", append([]string{"-c", `umask 022; exec "$@"`, "sh", program}, args...)...)
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.Dir, cmd.Env = filepath.Dir(in.dir), append(os.Environ(), env...)

	in.log.Info("installing "+in.title+"; this happens once", "with", filepath.Base(program), "into", in.dir)
	c, err := spawn(cmd, in.held)
	if err != nil {
		return err
	}
	progress, finished := context.WithCancel(ctx)
	defer finished()
	go func(began time.Time) {
		for sleep(progress, progressInterval) == nil {
			in.log.Info("still installing "+in.title, "elapsed", time.Since(began).Round(time.Second))
		}
	}(time.Now())

	if err := c.wait(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(program), cmp.Or(ctx.Err(), err), lastLines(output.String()))
	}
	return nil
}
