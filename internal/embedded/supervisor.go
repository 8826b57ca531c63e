package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"
)

const (
	startTimeout = 5 * time.Minute
	minBackoff   = 100 * time.Millisecond
	maxBackoff   = 30 * time.Second
	logMegabytes = 10
	tailBytes    = 3000
)

// An engine is what a supervisor needs to know of the program it runs.
type engine struct {
	name    string
	command func(context.Context) *exec.Cmd
	probe   func(context.Context) error // nil once the engine serves
	harm    func(context.Context) error // if set, returns once the engine must be killed, with the reason; or else nil when ctx ends
	needs   []string                    // folders to reach, if it runs as another user
}

// A supervisor keeps one engine running until it is stopped.
type supervisor struct {
	Options
	engine

	held   *os.File
	output *lumberjack.Logger
	cancel context.CancelFunc
	done   chan struct{}

	mu      sync.Mutex
	pid     int
	failure error // why the latest start failed; nil if it did not
	stopErr error // written before done closes
}

// claim locks the engine's folder. An engine left by a killed owner holds the
// lock until it has shut down, which is never longer than stopGrace.
func claim(ctx context.Context, options Options) (*os.File, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, stopGrace+5*time.Second,
		errors.New("another process is running an engine in this folder; stop it or use another data folder"))
	defer cancel()
	return lock(ctx, filepath.Join(options.Dir, "lock"), func() {
		options.Log.Info("waiting for the previous engine to stop", "folder", options.Dir)
	})
}

// supervise launches the engine, and takes over the folder's lock even if it fails.
func supervise(options Options, held *os.File, e engine) (*supervisor, error) {
	ctx, cancel := context.WithCancel(context.Background())
	s := &supervisor{
		Options: options, engine: e, held: held, cancel: cancel, done: make(chan struct{}),
		output: &lumberjack.Logger{Filename: filepath.Join(options.Dir, "engine.log"), MaxSize: logMegabytes, MaxBackups: 1},
	}
	first, err := s.launch(ctx)
	if err != nil {
		cancel()
		held.Close()
		return nil, err
	}
	go s.keep(ctx, first)
	return s, nil
}

func (s *supervisor) launch(ctx context.Context) (*child, error) {
	cmd := s.command(ctx)
	cmd.Stdout, cmd.Stderr = s.output, s.output
	c, err := spawn(cmd, s.held, s.needs...)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pid = cmd.Process.Pid
	return c, nil
}

func (s *supervisor) keep(ctx context.Context, c *child) {
	defer close(s.done)
	defer s.held.Close()
	defer s.output.Close()

	var err error
	for backoff := minBackoff; ; backoff = min(2*backoff, maxBackoff) {
		began := time.Now()
		if c != nil {
			err = s.attend(ctx, c)
		}
		if ctx.Err() != nil {
			if c != nil && c.cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL {
				s.stopErr = fmt.Errorf("stop %s: it had to be killed; see %s", s.name, s.output.Filename)
			}
			return
		}
		if time.Since(began) > 2*maxBackoff {
			backoff = minBackoff
		}
		s.Log.Warn("engine ended; restarting it", "engine", s.name, "cause", err, "after", backoff, "log", s.output.Filename)
		if sleep(ctx, backoff) != nil {
			return
		}
		if c, err = s.launch(ctx); err != nil {
			s.setFailure(fmt.Errorf("restart %s: %w", s.name, err))
		}
	}
}

// attend follows one run of the engine to its end, noting whether it came up.
func (s *supervisor) attend(ctx context.Context, c *child) error {
	running, ended := context.WithCancel(ctx)
	starting, started := context.WithTimeout(running, startTimeout)
	defer started()
	exit := make(chan error, 1)
	go func() {
		defer ended()
		exit <- c.wait()
	}()

	for s.probe(starting) != nil {
		if sleep(starting, 2*pollInterval) == nil {
			continue
		}
		cause := "it ended"
		if errors.Is(starting.Err(), context.DeadlineExceeded) {
			cause = "it gave no answer in " + startTimeout.String()
			_ = c.cmd.Process.Kill() // It fails only if the engine has ended anyway.
		}
		err := <-exit
		s.setFailure(fmt.Errorf("start %s: %s (%s); the end of %s:\n%s",
			s.name, cause, c.cmd.ProcessState, s.output.Filename, tail(s.output.Filename)))
		return err
	}
	s.setFailure(nil)
	if s.harm != nil {
		if err := s.harm(running); err != nil {
			_ = c.cmd.Process.Kill() // It fails only if the engine has ended anyway.
			<-exit
			return err
		}
	}
	return <-exit
}

func (s *supervisor) setFailure(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failure = err
}

// Ready blocks until the engine serves. If the engine's latest start failed, it
// returns an error with the end of the engine's log.
func (s *supervisor) Ready(ctx context.Context) error {
	for {
		select {
		case <-s.done:
			return fmt.Errorf("%s was stopped", s.name)
		default:
		}
		if s.probe(ctx) == nil {
			return nil
		}
		s.mu.Lock()
		failure := s.failure
		s.mu.Unlock()
		if failure != nil {
			return failure
		}
		if err := sleep(ctx, 2*pollInterval); err != nil {
			return fmt.Errorf("wait for %s: %w", s.name, err)
		}
	}
}

// PID returns the engine's process id, which changes when it is restarted.
func (s *supervisor) PID() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pid
}

// Stop shuts the engine down and waits for it. Calling it again is harmless.
func (s *supervisor) Stop() error {
	s.cancel()
	<-s.done
	return s.stopErr
}

// kill is Stop with no chance for the engine to tidy up.
func (s *supervisor) kill() {
	// Stopped first, it neither hears that it should end nor is restarted. A signal fails only if it has ended.
	pid := s.PID()
	_ = syscall.Kill(pid, syscall.SIGSTOP)
	s.cancel()
	_ = syscall.Kill(pid, syscall.SIGKILL)
	<-s.done
}

// tail returns the last lines of a log.
func tail(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	return lastLines(string(text))
}

func lastLines(text string) string {
	if len(text) > tailBytes {
		text = text[len(text)-tailBytes:]
		text = text[strings.IndexByte(text, '\n')+1:]
	}
	return strings.TrimSpace(text)
}
