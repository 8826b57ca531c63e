package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// chdbVersion is the release of chDB, which holds ClickHouse 26.7.2.1.
const chdbVersion = "26.7.3-stable.1"

var chdbPackages = map[string]string{
	"linux/amd64":  "@chdb/lib-linux-x64-gnu",
	"linux/arm64":  "@chdb/lib-linux-arm64-gnu",
	"darwin/amd64": "@chdb/lib-darwin-x64",
	"darwin/arm64": "@chdb/lib-darwin-arm64",
}

// installClickHouse returns the path of chDB's library.
func installClickHouse(ctx context.Context, log *slog.Logger) (string, error) {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	pkg, ok := chdbPackages[platform]
	if !ok {
		return "", fmt.Errorf("there is no build for %s; configure the address of a ClickHouse server", platform)
	}
	in, err := locate("ClickHouse", chdbVersion, log)
	if err != nil {
		return "", err
	}
	library := filepath.Join(in.dir, "node_modules", pkg, "libchdb.so")
	return library, in.ensure(ctx, func() error {
		npm, err := findNPM()
		if err != nil {
			return err
		}
		err = in.run(ctx, nil, npm, "install", "--prefix", in.dir, "--cache", in.scratch(),
			"--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", pkg+"@"+chdbVersion)
		if err != nil {
			return err
		}
		_, err = os.Stat(library)
		return err
	})
}

func findNPM() (string, error) {
	npm, err := exec.LookPath("npm")
	if err != nil {
		return "", errors.New("it is downloaded with npm, which is not on the PATH; " +
			"install Node.js, which includes npm, or configure the address of a ClickHouse server")
	}
	return npm, nil
}
