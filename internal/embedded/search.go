package embedded

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// ErrNoSearchEngine is wrapped, with the reason, when OpenSearch cannot be
// installed or launched on this machine.
var ErrNoSearchEngine = errors.New("no search engine is available")

// Search is a running OpenSearch node. Its URL holds across restarts.
type Search struct {
	*supervisor

	URL string

	cluster string // a random name, so a stranger on the same port cannot pass for this node
}

// StartSearch installs OpenSearch if needed, launches it and returns at once;
// Ready waits for it. The context bounds only this call; the node runs until Stop.
func StartSearch(ctx context.Context, options Options) (*Search, error) {
	// Under root, nobody must pass through the folder to the private one within.
	options, err := options.resolve(0o711)
	if err != nil {
		return nil, fmt.Errorf("prepare OpenSearch's folder: %w", err)
	}
	install, err := installSearch(ctx, options.Log)
	if err != nil {
		if ctx.Err() != nil {
			return nil, fmt.Errorf("install OpenSearch: %w", ctx.Err())
		}
		return nil, fmt.Errorf("%w: %w", ErrNoSearchEngine, err)
	}
	ports, err := FreePorts(1)
	if err != nil {
		return nil, err
	}
	held, err := claim(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("start OpenSearch: %w", err)
	}
	search := &Search{URL: fmt.Sprintf("http://%s:%d", loopback, ports[0]), cluster: "assort-" + rand.Text()}
	if err := writeSearchConfig(options.Dir, search.cluster, ports[0]); err != nil {
		held.Close()
		return nil, fmt.Errorf("configure OpenSearch in %s: %w", options.Dir, err)
	}
	if search.supervisor, err = supervise(options, held, search.engine(install, options.Dir)); err != nil {
		return nil, fmt.Errorf("%w: launch OpenSearch: %w", ErrNoSearchEngine, err)
	}
	return search, nil
}

func (s *Search) engine(install, dir string) engine {
	node := filepath.Join(dir, nodeFolder)
	e := engine{name: "OpenSearch", probe: s.health}
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		user, e.needs = &syscall.Credential{Uid: nobody, Gid: nobody}, []string{install, node}
	}
	e.command = func(ctx context.Context) *exec.Cmd {
		cmd := command(ctx, filepath.Join(install, javaHome, "bin", "java"), javaArguments(install, node)...)
		cmd.Dir = node
		cmd.Env = []string{"HOME=" + node, "LC_ALL=C.UTF-8"} // Java reads paths in the locale's encoding.
		cmd.SysProcAttr.Credential = user
		return cmd
	}
	return e
}

// health is nil once every shard that can recover has done so. One lost index
// must not keep the node from taking the build that replaces it.
func (s *Search) health(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/_cluster/health?wait_for_events=languid", http.NoBody)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var health struct {
		Cluster      string `json:"cluster_name"`
		Status       string `json:"status"`
		Unassigned   int    `json:"unassigned_shards"`
		Initializing int    `json:"initializing_shards"`
		Fetching     int    `json:"number_of_in_flight_fetch"`
		Pending      int    `json:"number_of_pending_tasks"`
	}
	if err := json.NewDecoder(response.Body).Decode(&health); err != nil {
		return err
	}
	settled := health.Unassigned > 0 && health.Initializing+health.Fetching+health.Pending == 0
	if health.Cluster != s.cluster || (health.Status == "red" && !settled) {
		return fmt.Errorf("not ready: %+v", health)
	}
	return nil
}
