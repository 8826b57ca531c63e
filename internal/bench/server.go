package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/assort-dev/assort/internal/app"
)

// site is a folder with an assort.yaml, and the way to run assort in it.
type site struct {
	program, dir string
	env          []string
}

// newSite starts a folder afresh.
func newSite(program, dir, config string, env ...string) (site, error) {
	err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "assort.yaml"), []byte(config), 0o600))
	return site{program: program, dir: dir, env: env}, err
}

func (s site) command(ctx context.Context, args ...string) *exec.Cmd {
	const stopGrace = time.Minute
	cmd := exec.CommandContext(ctx, s.program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, append(os.Environ(), s.env...), endsWithParent()
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, stopGrace
	return cmd
}

// server is a running `assort serve`.
type server struct {
	site
	address, token string
	http           *http.Client
	pid            int
	cancel         context.CancelFunc
	ended          chan struct{}
	routes         map[string]int // how many answers each engine has given
}

// serve returns once the server is ready.
func (s site) serve(ctx context.Context) (*server, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	_ = free.Close() // only its port was wanted
	logPath := filepath.Join(s.dir, "serve.log")
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	v := &server{
		site: s, address: free.Addr().String(), token: rand.Text(), cancel: cancel, ended: make(chan struct{}),
		http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 8}}, routes: map[string]int{},
	}
	cmd := s.command(running, "serve", "--listen", v.address)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, app.TokenVariable+"="+v.token), log, log
	if err := cmd.Start(); err != nil {
		cancel()
		return nil, fmt.Errorf("start assort serve: %w", err)
	}
	v.pid = cmd.Process.Pid
	go func() {
		defer close(v.ended)
		_ = cmd.Wait() // an early end shows as requests that fail
	}()
	if err := v.awaitReady(ctx); err != nil {
		v.stop()
		said, _ := os.ReadFile(logPath)
		return nil, fmt.Errorf("start assort serve: %w; it said: %s", err, said)
	}
	return v, nil
}

func (v *server) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	for v.call(ctx, http.MethodGet, "/readyz", nil, nil) != nil {
		select {
		case <-v.ended:
			return errors.New("it ended")
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(2 * time.Millisecond):
		}
	}
	return nil
}

func (v *server) stop() {
	v.http.CloseIdleConnections()
	v.cancel()
	<-v.ended
}

func (v *server) request(ctx context.Context, method, path string, body any) (*http.Request, error) {
	text, isEncoded := body.(encoded)
	if body != nil && !isEncoded {
		var err error
		if text, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+v.address+path, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+v.token)
	request.Header.Set("Content-Type", "application/json")
	return request, nil
}

// call keeps its connection alive and never retries, unlike the commands' client.
func (v *server) call(ctx context.Context, method, path string, body, answer any) error {
	request, err := v.request(ctx, method, path, body)
	if err != nil {
		return err
	}
	response, err := v.http.Do(request)
	if err != nil {
		return err
	}
	text, err := readAnswer(response)
	if err != nil || answer == nil {
		return err
	}
	return json.Unmarshal(text, answer)
}

func readAnswer(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("assort answered %s: %s", response.Status, text)
	}
	return text, err
}
