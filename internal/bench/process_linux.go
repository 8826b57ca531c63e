package bench

import (
	"fmt"
	"os"
	"syscall"

	"github.com/prometheus/procfs"
)

// endsWithParent stops a child even if the benchmark is killed.
func endsWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }

// takePeakMemory returns the most bytes that a child has had resident since the
// last call, or 0 if the kernel does not say.
func takePeakMemory(pid int) uint64 {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	status, err := process.NewStatus()
	const resetPeak = "5" // see proc_pid_clear_refs(5)
	if err != nil || os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte(resetPeak), 0) != nil {
		return 0
	}
	return status.VmHWM
}
