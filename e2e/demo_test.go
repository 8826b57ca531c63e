package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/assort-dev/assort/internal/demo"
	"github.com/assort-dev/assort/internal/enginetest"
)

var shownToken = regexp.MustCompile(`assort_\w+`)

func TestDemoRunsOnItsOwnEnginesAndLeavesNoProcess(t *testing.T) {
	enginetest.Search(t) // where the test engines run, the embedded ones are installed
	shop := emptyShop(t)
	shop.token = ""
	server := shop.serve("demo", "--days", "1")
	server.token = shownToken.FindString(server.stdout.String())

	const config = "assort-demo/assort.yaml"
	wantText(t, server.stdout.String(), demo.Examples[0].Rule, "--config "+config)
	const rule = "list_price < 50 and rating >= 4.5" // of tags that stand still
	count := server.call("POST /select", object{"rule": rule})["count"]
	if fmt.Sprint(count) == "0" {
		t.Errorf("the rule selects nothing")
	}
	want := fmt.Sprintf("{count: %v}", count)
	for _, engine := range engines {
		wantFields(t, engine, shop.json("select", rule, "--engine", engine, "--config", config), want)
	}
	wantText(t, shop.run("query", "--by", "department", "--measure", "count,sum:revenue_30d", "--config", config), "(total)")
	for _, p := range []string{"best-sellers", "paid-ads"} {
		days := shop.json("pools", "history", p, "--config", config)["days"].([]any)
		if today := days[len(days)-1].(object); len(days) != 2 || fmt.Sprint(today["joined"]) == "0" || today["held"] != nil {
			t.Errorf("the pool %s has no healthy history to show: %v", p, days)
		}
	}
	_, link, _ := strings.Cut(server.stdout.String(), "/#link=")
	if status, answer := server.send("POST /auth/link", object{"code": strings.Fields(link)[0]}); status >= http.StatusMultipleChoices {
		t.Errorf("the printed link does not sign in: %d %s", status, answer)
	}
	server.await("views make products trend", func() bool {
		return fmt.Sprint(server.call("POST /select", object{"rule": "views_15m > 5", "limit": 0})["count"]) != "0"
	})
	server.await("the leak raises its alert", func() bool {
		return strings.Contains(fmt.Sprint(server.call("GET /streams", nil)), "name:leak subjects:[East]")
	})
	members := func() string { return fmt.Sprint(server.call("GET /pools/best-sellers/members", nil)["keys"]) }
	atFirst := members()
	server.await("a best seller sells out", func() bool { return members() != atFirst })

	for name, want := range map[string]os.FileMode{"": 0o700, "owner.json": 0o600} {
		if info, err := os.Stat(filepath.Join(shop.dir, "assort-demo", ".assort", name)); err != nil || info.Mode().Perm() != want {
			t.Errorf(".assort/%s is not private: %v, %v", name, info, err)
		}
	}

	listed, err := exec.Command("pgrep", "-P", strconv.Itoa(server.cmd.Process.Pid)).Output()
	children := strings.Fields(string(listed))
	if err != nil || len(children) < 2 {
		t.Fatalf("found the children %v (%v); want both engines", children, err)
	}
	if code := server.end(syscall.SIGTERM); code != 0 {
		t.Errorf("SIGTERM ended the demo with %d:\n%s", code, &server.stderr)
	}
	if said := server.stderr.String(); strings.Contains(said, "Part of the demo") {
		t.Errorf("the demo did not trade smoothly:\n%s", said)
	}
	for _, child := range children {
		pid, err := strconv.Atoi(child)
		must(t, err)
		if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
			t.Errorf("process %d outlived the demo", pid)
		}
	}

	alone := shop.start("select", rule, "--limit", "0", "--json", "--config", config)
	wantText(t, alone.succeed(), fmt.Sprintf(`"count":%v,`, count))
	if said := alone.stderr.String(); said != "" {
		t.Errorf("a selection on its own has nothing to start or say, but said:\n%s", said)
	}
}

func TestAnInterruptedDemoIsFinishedByTheNextAndThenLeftAlone(t *testing.T) {
	t.Parallel()
	shop := newShop(t, object{"search": object{"enabled": false}}, nil)
	settings := shop.read("assort.yaml")
	must(t, os.Remove(filepath.Join(shop.dir, "assort.yaml")))
	shop.dir = filepath.Join(shop.dir, "assort-demo")
	must(t, demo.Claim(shop.dir))
	shop.write(map[string]string{"assort.yaml": shop.read("assort.yaml") + settings})
	run := func() *process {
		return shop.start("demo", "--days", "1", "--config", "assort.yaml", "--listen", "127.0.0.1:0")
	}
	finish := func() {
		whole := run()
		whole.await("it is ready", func() bool { return strings.Contains(whole.stdout.String(), "The demo is ready") })
		whole.end(syscall.SIGTERM)
	}

	first := run()
	first.await("it builds", func() bool { return strings.Contains(first.stderr.String(), "Building") })
	first.end(syscall.SIGTERM)
	finish()
	if days := shop.json("pools", "history", "new-arrivals")["days"].([]any); len(days) < 2 {
		t.Errorf("a pool has only the history %v", days)
	}

	shop.run("pools", "delete", "new-arrivals")
	finish()
	wantText(t, shop.refuse("pools", "show", "new-arrivals"), "no pool")
}

func TestDemoNeverPublishesOverRealData(t *testing.T) {
	shop := smallShop(t)
	shop.run("build")
	wantText(t, shop.refuse("demo", "--data", ".assort", "--listen", "127.0.0.1:0"), "your own builds")
}
