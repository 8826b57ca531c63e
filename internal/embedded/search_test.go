package embedded

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const ownerVariable = "ASSORT_TEST_OWNER_OF"

func engineFolders(dir string) (clickHouse, search Options) {
	return Options{Dir: filepath.Join(dir, "clickhouse"), Log: quiet}, Options{Dir: filepath.Join(dir, "search"), Log: quiet}
}

func startedSearch(t *testing.T, options Options) *Search {
	t.Helper()
	search, err := StartSearch(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { must(t, search.Stop()) })
	must(t, search.Ready(t.Context()))
	return search
}

func send(t *testing.T, method, url, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(context.Background(), method, url, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode >= http.StatusBadRequest {
		t.Fatalf("%s %s: %s", method, url, answer)
	}
	return string(answer)
}

func wantKettle(t *testing.T, search *Search) {
	t.Helper()
	if got := send(t, http.MethodGet, search.URL+"/products/_doc/1", ""); !strings.Contains(got, "kettle") {
		t.Errorf("the product is gone: %s", got)
	}
}

// own is the process to be killed: it fills both engines, prints their process ids and waits.
func own(t *testing.T, dir string) {
	clickHouseOptions, searchOptions := engineFolders(dir)
	clickHouse, search := startedClickHouse(t, clickHouseOptions), startedSearch(t, searchOptions)
	fillShop(t, clickHouse)
	send(t, http.MethodPut, search.URL+"/products/_doc/1", `{"title": "kettle"}`)
	fmt.Printf("[%d, %d]\n", clickHouse.PID(), search.PID())
	_, err := io.Copy(io.Discard, os.Stdin)
	must(t, err)
}

// One story covers every promise that needs OpenSearch, which is slow to start.
func TestEnginesEndWithAKilledOwner(t *testing.T) {
	needEngines(t)
	if dir := os.Getenv(ownerVariable); dir != "" {
		own(t, dir)
		return
	}
	dir := awkwardOptions(t).Dir
	owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	owner.Env = append(os.Environ(), ownerVariable+"="+dir)
	_, err := owner.StdinPipe()
	must(t, err)
	stdout, err := owner.StdoutPipe()
	must(t, err)
	must(t, owner.Start())
	output := bufio.NewReader(stdout)
	line, _ := output.ReadBytes('\n')
	var pids [2]int
	if json.Unmarshal(line, &pids) != nil {
		rest, _ := io.ReadAll(output)
		t.Fatalf("the owner failed:\n%s%s", line, rest)
	}
	must(t, owner.Process.Kill())
	wantError(t, owner.Wait(), "killed")

	// No pause: a start must itself wait for the old engines to go.
	clickHouseOptions, searchOptions := engineFolders(dir)
	clickHouse, search := startedClickHouse(t, clickHouseOptions), startedSearch(t, searchOptions)
	for _, pid := range pids {
		if !ended(pid) {
			t.Errorf("process %d outlived its owner", pid)
		}
	}

	t.Run("the next owner finds the data", func(t *testing.T) {
		wantShop(t, clickHouse)
		wantKettle(t, search)
	})
	t.Run("the private folder above stays private", func(t *testing.T) {
		entries, err := os.ReadDir(filepath.Dir(dir))
		must(t, err)
		info, err := os.Stat(filepath.Dir(dir))
		must(t, err)
		if info.Mode().Perm() != 0o700 || len(entries) != 1 {
			t.Errorf("its mode is %v and it holds %v", info.Mode(), entries)
		}
	})
	t.Run("a crashed OpenSearch comes back on the same port", func(t *testing.T) {
		killAndAwaitRestart(t, search.supervisor)
		wantKettle(t, search)
	})
}
