//go:build !linux

package embedded

import (
	"fmt"
	"os/exec"
)

// startReaching starts a command whose user must be able to reach the folders.
func startReaching(cmd *exec.Cmd, folders []string) error {
	for _, folder := range folders {
		if barrier := barrierAbove(folder); barrier != "" {
			return fmt.Errorf("%s: %s", barrier, barredAdvice)
		}
	}
	return cmd.Start()
}
