package embedded

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// startReaching starts a command whose user must be able to reach the folders.
//
// Where a private folder such as /root bars the way, the command gets a mount
// namespace in which that folder is replaced by one that holds only what it
// needs, at the usual paths. No permission changes, and it gains no privilege:
// CAP_DAC_READ_SEARCH would let it read every file, and a user namespace over
// root's id would let it write all of root's.
func startReaching(cmd *exec.Cmd, folders []string) error {
	barred := slices.IndexFunc(folders, func(folder string) bool { return barrierAbove(folder) != "" })
	if barred < 0 {
		return cmd.Start()
	}
	barrier := barrierAbove(folders[barred])
	result := make(chan error)
	var start func()
	start = func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			// The main thread is never discarded, so keep it busy and use another.
			defer runtime.UnlockOSThread()
			done := make(chan struct{})
			go func() { defer close(done); start() }()
			<-done
			return
		}
		// The namespace is this thread's alone. Left locked, it ends with the goroutine.
		if err := expose(folders); err != nil {
			result <- fmt.Errorf("%s: %s (a private view of it was refused: %w)", barrier, barredAdvice, err)
			return
		}
		result <- cmd.Start()
	}
	go start()
	return <-result
}

// expose moves the calling thread to a mount namespace where any user can reach the folders.
func expose(folders []string) error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return os.NewSyscallError("unshare", err)
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return os.NewSyscallError("mount", err)
	}
	unix.Umask(0o022) // Since Unshare, this too is the thread's own.

	// Covering a barrier hides what is below it, so open everything first.
	sources := make([]*os.File, len(folders))
	for i, folder := range folders {
		source, err := os.Open(folder)
		if err != nil {
			return err
		}
		defer source.Close()
		sources[i] = source
	}
	for i, folder := range folders {
		if barrier := barrierAbove(folder); barrier != "" {
			if err := unix.Mount("tmpfs", barrier, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=0755"); err != nil {
				return os.NewSyscallError("mount", err)
			}
		}
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		source := filepath.Join("/proc/self/fd", fmt.Sprint(sources[i].Fd()))
		if err := unix.Mount(source, folder, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
			return os.NewSyscallError("mount", err)
		}
	}
	return nil
}
