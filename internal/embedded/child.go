package embedded

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// stopGrace is how long a child has between SIGTERM and SIGKILL.
const stopGrace = 15 * time.Second

// watchdogScript leads a child's process group. Its input is a pipe from this
// process, which the kernel closes even after kill -9; descriptor 3 is a pipe
// from the child. When the first closes it asks the group to stop, and when the
// second closes, or the grace period $1 is over, it kills whatever is left.
const watchdogScript = `trap '' TERM; echo; read _; kill -TERM 0; (sleep "$1"; kill -KILL 0) & read _ <&3; kill -KILL 0`

// A child is a process that cannot outlive this one. It has a process group of
// its own, so a terminal's Ctrl-C does not reach it.
type child struct {
	cmd      *exec.Cmd
	watchdog *exec.Cmd
	lifeline io.Closer // the watchdog's input, open for as long as the child may live
}

// command prepares a process that is asked to stop when ctx ends.
func command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = stopGrace
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	return cmd
}

// spawn starts a prepared command, which inherits the held lock. If the command
// runs as another user, needs names the folders which that user must reach.
func spawn(cmd *exec.Cmd, held *os.File, needs ...string) (*child, error) {
	exited, alive, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer exited.Close()
	defer alive.Close()

	c := &child{cmd: cmd}
	if err := c.startWatchdog(exited); err != nil {
		return nil, fmt.Errorf("start the watchdog: %w", err)
	}
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pgid = true, c.watchdog.Process.Pid
	cmd.ExtraFiles = []*os.File{alive, held}
	if err := startReaching(cmd, needs); err != nil {
		c.endWatchdog()
		return nil, err
	}
	return c, nil
}

func (c *child) startWatchdog(exited *os.File) error {
	c.watchdog = exec.Command("/bin/sh", "-c", watchdogScript, "assort-watchdog", fmt.Sprint(stopGrace.Seconds()))
	c.watchdog.Dir, c.watchdog.Env = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	c.watchdog.ExtraFiles = []*os.File{exited}
	c.watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	armed, err := c.watchdog.StdoutPipe()
	if err != nil {
		return err
	}
	if c.lifeline, err = c.watchdog.StdinPipe(); err != nil {
		return err
	}
	if err := c.watchdog.Start(); err != nil {
		return err
	}
	if _, err := armed.Read(make([]byte, 1)); err != nil {
		c.endWatchdog()
		return err
	}
	return nil
}

// wait blocks until the child has ended, and leaves nothing of its group.
func (c *child) wait() error {
	defer c.endWatchdog()
	return c.cmd.Wait()
}

func (c *child) endWatchdog() {
	// Until the watchdog is waited for, no other group can have its id.
	_ = syscall.Kill(-c.watchdog.Process.Pid, syscall.SIGKILL)
	_ = c.watchdog.Wait() // This closes its input, and can only report that kill.
}
