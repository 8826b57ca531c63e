package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

const (
	openSearchVersion = "3.5.0"
	javaVersion       = "25"

	// Where the conda package puts things, under the install folder.
	openSearchHome = "libexec/opensearch"
	javaHome       = "lib/jvm"

	// failureMemory is how long a failed install is not tried again.
	failureMemory = time.Hour
)

// searchModules are the modules kept; every other one only slows the start.
// analysis-common does not load without lang-painless.
var searchModules = []string{"analysis-common", "lang-painless", "mapper-extras", "parent-join", "reindex", "transport-netty4"}

// installSearch returns the folder that holds OpenSearch and its Java.
func installSearch(ctx context.Context, log *slog.Logger) (string, error) {
	in, err := locate("OpenSearch", openSearchVersion, log)
	if err != nil {
		return "", err
	}
	return in.dir, in.ensure(ctx, func() error {
		conda, err := findConda()
		if err != nil {
			return err
		}
		note := in.dir + ".failed"
		if info, err := os.Stat(note); err != nil || time.Since(info.ModTime()) > failureMemory {
			err := fillSearch(ctx, in, conda)
			if err == nil {
				return os.RemoveAll(note)
			}
			// An interrupted install says nothing about the next one.
			if ctx.Err() != nil || os.WriteFile(note, []byte(err.Error()), 0o600) != nil {
				return err
			}
		}
		return fmt.Errorf("its install failed and is not tried again for an hour; to retry now, remove %s: %s", note, tail(note))
	})
}

func findConda() (string, error) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("OpenSearch is installed with micromamba, mamba or conda, and none is on the PATH; " +
		"install one, or configure the address of an Elasticsearch or OpenSearch server")
}

func fillSearch(ctx context.Context, in *installation, conda string) error {
	// A private package cache leaves no second copy behind, and none shared with the user's own environments.
	err := in.run(ctx, []string{"CONDA_PKGS_DIRS=" + in.scratch()}, conda, "create", "--yes", "--quiet", "--prefix", in.dir,
		"--override-channels", "--channel", "conda-forge", "opensearch="+openSearchVersion, "openjdk="+javaVersion)
	if err != nil {
		return err
	}
	modules := filepath.Join(in.dir, openSearchHome, "modules")
	entries, err := os.ReadDir(modules)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !slices.Contains(searchModules, entry.Name()) {
			if err := os.RemoveAll(filepath.Join(modules, entry.Name())); err != nil {
				return err
			}
		}
	}
	// OpenSearch insists on listing this folder, which the package lacks.
	_, err = makeFolder(filepath.Join(in.dir, openSearchHome, "plugins"), 0o755)
	return err
}
