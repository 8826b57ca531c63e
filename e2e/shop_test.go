package e2e

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/enginetest"
)

const (
	adminToken = "the-tests-token"
	patience   = 3 * time.Minute
)

type object = map[string]any

// shop is a folder in which commands run.
type shop struct {
	t     *testing.T
	dir   string
	token string // "" to let assort make one

	clickHouse        clickhouse.Config
	searchURL, prefix string

	launcher []string // a command that the program is run through, if any
}

func emptyShop(t *testing.T) *shop { return &shop{t: t, dir: t.TempDir(), token: adminToken} }

// newShop writes the files, and a config that adds the test engines to the given one.
func newShop(t *testing.T, config object, files map[string]string) *shop {
	t.Helper()
	s := emptyShop(t)
	s.clickHouse = enginetest.ClickHouse(t)
	s.searchURL, s.prefix = enginetest.Search(t)
	s.configure(config)
	s.write(files)
	return s
}

func (s *shop) configure(config object) {
	s.t.Helper()
	whole := object{
		"clickhouse": object{
			"addresses": s.clickHouse.Addresses, "database": s.clickHouse.Database,
			"user": s.clickHouse.User, "password": "${TEST_PASSWORD}",
		},
		"search": object{"urls": []string{s.searchURL}, "prefix": s.prefix, "index": "all"},
	}
	maps.Copy(whole, config)
	text, err := yaml.Marshal(whole)
	must(s.t, err)
	s.write(map[string]string{"assort.yaml": string(text)})
}

func (s *shop) write(files map[string]string) {
	s.t.Helper()
	for name, text := range files {
		must(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o644))
	}
}

func (s *shop) read(name string) string {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	must(s.t, err)
	return string(text)
}

// output collects what a running process prints.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// process is one command. Its test does not end before it does.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr output
	done           chan struct{}
}

func (s *shop) start(args ...string) *process {
	s.t.Helper()
	args = slices.Concat(s.launcher, []string{program}, args)
	p := &process{t: s.t, cmd: exec.Command(args[0], args[1:]...), done: make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = s.dir, &p.stdout, &p.stderr
	p.cmd.Env = append(os.Environ(), app.TokenVariable+"="+s.token, "TEST_PASSWORD="+s.clickHouse.Password)
	must(s.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // the exit code says it
		close(p.done)
	}()
	s.t.Cleanup(func() { p.end(syscall.SIGTERM) })
	return p
}

// wait returns the exit code.
func (p *process) wait() int {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(patience):
		_ = p.cmd.Process.Kill()
		p.t.Fatalf("%v did not end:\n%s", p.cmd.Args[1:], &p.stderr)
	}
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) end(signal syscall.Signal) int {
	p.t.Helper()
	_ = p.cmd.Process.Signal(signal) // it may have ended already
	return p.wait()
}

// succeed returns the results of a command that must succeed.
func (p *process) succeed() string {
	p.t.Helper()
	if code := p.wait(); code != 0 {
		p.t.Fatalf("%v ended with %d:\n%s%s", p.cmd.Args[1:], code, &p.stdout, &p.stderr)
	}
	return p.stdout.String()
}

// await polls until the running process has brought something about.
func (p *process) await(what string, holds func() bool) {
	p.t.Helper()
	for deadline := time.After(patience); !holds(); {
		select {
		case <-p.done:
			p.t.Fatalf("%v ended before %s:\n%s%s", p.cmd.Args[1:], what, &p.stdout, &p.stderr)
		case <-deadline:
			p.t.Fatalf("gave up waiting until %s:\n%s", what, &p.stderr)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (s *shop) run(args ...string) string {
	s.t.Helper()
	return s.start(args...).succeed()
}

func (s *shop) json(args ...string) (answer object) {
	s.t.Helper()
	must(s.t, client.Decode([]byte(s.run(append(args, "--json")...)), &answer))
	return answer
}

// refuse returns what a command that must fail says about it.
func (s *shop) refuse(args ...string) string {
	s.t.Helper()
	p := s.start(args...)
	if p.wait() == 0 {
		s.t.Fatalf("%v succeeded:\n%s", args, &p.stdout)
	}
	return p.stderr.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is not in:\n%s", part, got)
		}
	}
}
