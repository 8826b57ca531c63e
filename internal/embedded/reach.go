package embedded

import (
	"os"
	"path/filepath"
)

// nobody is the user and group that OpenSearch gets in place of root, which it refuses.
const nobody = 65534

const barredAdvice = "OpenSearch refuses to run as root, and other users may not enter this folder; " +
	"run assort as an ordinary user, or let others pass through the folder with chmod o+x"

// barrierAbove returns the outermost folder above path that other users may
// not enter, or "" if there is none.
func barrierAbove(path string) string {
	barrier := ""
	for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.Mode()&0o001 == 0 {
			barrier = dir
		}
	}
	return barrier
}
