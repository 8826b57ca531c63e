package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/enginetest"
)

const failoverProducts = 600

// steadyCalls read no live tag, so each has one right answer.
var steadyCalls = []struct {
	call string
	body object
}{
	{"POST /select", object{"rule": "", "limit": 0}},
	{"POST /select", object{"rule": "price > 20 and brand != 'b3'", "funnel": true, "sort": []string{"-price"}, "columns": []string{"brand", "units"}}},
	{"POST /query", object{"dimensions": []string{"brand"}, "measures": []object{{"name": "n", "fn": "count"}, {"name": "worth", "fn": "sum", "of": "price"}}}},
	{"POST /query", object{"source": "sales", "dimensions": []string{"brand"}, "measures": []object{{"name": "sold", "fn": "sum", "of": "quantity"}}}},
}

func failoverShop(t *testing.T, clickHouse object) *shop {
	products, sales := "sku,brand,price,stock\n", "sku,at,quantity\n"
	for i := range failoverProducts {
		products += fmt.Sprintf("p%d,b%d,%d.5,0\n", i, i%7, i%53)
		sales += fmt.Sprintf("p%d,2026-02-%02d,%d\n", i*i%failoverProducts, 1+i%28, 1+i%5)
	}
	config := object{
		"products": object{"path": "products.csv", "key": "sku", "category": []string{"brand"}},
		"sources":  []object{{"name": "sales", "path": "sales.csv", "key": "sku", "time": "at", "features": object{"units": object{"fn": "sum", "of": "quantity"}}}},
		"tags":     object{"stock": object{"live": true}},
		"search":   object{"enabled": false}, "cache": object{"size": 0},
	}
	if clickHouse != nil {
		config["clickhouse"] = clickHouse
	}
	return newShop(t, config, map[string]string{"products.csv": products, "sales.csv": sales})
}

// ask gets an answer from ClickHouse itself, without the fields that say where and when.
func (s *server) ask(call string, body object) (int, object) {
	fresh := object{"cache": false}
	for name, value := range body {
		fresh[name] = value
	}
	status, answer := s.try(call, fresh)
	if status != http.StatusOK {
		return status, answer
	}
	return status, object{"count": answer["count"], "items": answer["items"], "funnel": answer["funnel"], "rows": answer["rows"], "total": answer["total"]}
}

// buildUncached is build for a server that has no cache to wait for.
func (s *server) buildUncached(day string) (report object) {
	s.t.Helper()
	id := s.call("POST /builds", object{"day": day, "force": true})["id"]
	s.await("the build ends", func() bool {
		time.Sleep(100 * time.Millisecond)
		report = s.call(fmt.Sprint("GET /builds/", id), nil)
		return report["state"] != "running"
	})
	if report["state"] != "published" {
		s.t.Fatalf("the build of %s: %v", day, report)
	}
	return report
}

// traffic asks and updates without pause, and judges every answer.
type traffic struct {
	*server
	want []object // of steadyCalls, on one server

	// Each update adds 1 to the sum of stock.
	sent, acknowledged atomic.Int64
	rounds             atomic.Int64
	// outages is odd while some rows have no copy that is up.
	outages atomic.Int64
	stop    func()
}

func (l *traffic) start(on *server) {
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Minute)
	var work sync.WaitGroup
	l.server, l.stop = on, func() {
		cancel()
		work.Wait()
	}
	on.t.Cleanup(l.stop)
	for _, step := range []func(){l.update, l.askAll, l.askAll} {
		work.Go(func() {
			for ctx.Err() == nil && !on.t.Failed() {
				step()
			}
		})
	}
}

// excused runs a call, and reports whether it failed. That is a fault unless it met an outage and says so.
func (l *traffic) excused(name string, call func() (int, object)) (answer object, failed bool) {
	before := l.outages.Load()
	status, answer := call()
	if excusable := before%2 == 1 || l.outages.Load() != before; status != http.StatusOK &&
		(!excusable || status != http.StatusServiceUnavailable || !strings.Contains(fmt.Sprint(answer["detail"]), "ClickHouse")) {
		l.t.Errorf("%s: %d %v", name, status, answer)
	}
	return answer, status != http.StatusOK
}

func (l *traffic) update() {
	n := l.acknowledged.Load()
	l.sent.Store(n + 1)
	body := object{"updates": []object{{"key": fmt.Sprint("p", n%failoverProducts), "tags": object{"stock": n/failoverProducts + 1}}}}
	if _, failed := l.excused("an update", func() (int, object) { return l.try("POST /live", body) }); !failed {
		l.acknowledged.Add(1)
	}
	time.Sleep(50 * time.Millisecond)
}

func (l *traffic) askAll() {
	for i, c := range steadyCalls {
		got, failed := l.excused(fmt.Sprint(c), func() (int, object) { return l.ask(c.call, c.body) })
		if diff := cmp.Diff(l.want[i], got); !failed && diff != "" {
			l.t.Errorf("%v (-one server +got):\n%s", c, diff)
		}
	}
	least := l.acknowledged.Load()
	got, failed := l.excused("the sum of a live tag", func() (int, object) {
		return l.ask("POST /query", object{"measures": []object{{"name": "stock", "fn": "sum", "of": "stock"}}})
	})
	if !failed {
		if sum, _ := got["total"].(object)["stock"].(json.Number).Int64(); sum < least || sum > l.sent.Load() {
			l.t.Errorf("the stock comes to %d, after %d updates were acknowledged and %d sent", sum, least, l.sent.Load())
		}
	}
	l.rounds.Add(1)
	time.Sleep(20 * time.Millisecond)
}

// through makes a change under load, and has the load go on for a while after it.
func (l *traffic) through(change string, bring func()) {
	l.t.Helper()
	began := time.Now()
	bring()
	rounds := l.rounds.Load()
	l.await("more answers have come after "+change, func() bool { return l.t.Failed() || l.rounds.Load() >= rounds+4 })
	if l.t.Failed() {
		l.t.Fatalf("that was when %s; the server said:\n%s", change, &l.stderr)
	}
	l.t.Logf("%s: %v", change, time.Since(began))
}

// awaitClusters waits until GET /clusters fits a description.
func (s *server) awaitClusters(description string) {
	s.t.Helper()
	var want any
	must(s.t, yaml.Unmarshal([]byte(description), &want))
	s.await("the clusters are "+description, func() bool {
		time.Sleep(100 * time.Millisecond)
		return mismatch(want, s.call("GET /clusters", nil)["clusters"]) == ""
	})
}

// awaitCopies waits until the events and product numbers have caught up too.
func (s *server) awaitCopies() {
	s.t.Helper()
	s.await("no copy is behind", func() bool {
		time.Sleep(100 * time.Millisecond)
		_, metrics := s.send("GET /metrics", nil)
		return strings.Contains(metrics, "\nassort_clickhouse_copies_behind 0\n")
	})
}

func TestAnswersStayRightWhileReplicasShardsAndClustersDie(t *testing.T) {
	t.Parallel()
	east, west := enginetest.StartCluster(t, 2, 2), enginetest.StartCluster(t, 1, 1)
	var clusters []object
	for i, cluster := range []enginetest.Cluster{east, west} {
		config := cluster.Config()
		clusters = append(clusters, object{
			"name": []string{"east", "west"}[i], "addresses": config.Addresses, "cluster": config.Cluster, "user": config.User, "password": config.Password,
		})
	}
	const (
		whole    = "{whole: true, entry: true}"
		eastWell = "{whole: true, nodes: [" + whole + "," + whole + "," + whole + "," + whole + "]}"
	)

	load, single := &traffic{}, failoverShop(t, nil).serve("serve")
	single.buildUncached("2026-03-01")
	for _, c := range steadyCalls {
		status, answer := single.ask(c.call, c.body)
		if load.want = append(load.want, answer); status != http.StatusOK {
			t.Fatalf("%v on one server: %d %v", c, status, answer)
		}
	}
	single.end(syscall.SIGTERM)

	shop := failoverShop(t, object{"clusters": clusters})
	server := shop.serve("serve")
	wantFields(t, "the first build", server.buildUncached("2026-03-01"), "{clusters: [east, west]}")
	load.start(server)
	load.through("all is well", func() {})

	load.through("the second cluster dies", func() { west.Kill(0, 0) })
	load.through("the first address dies too", func() { east.Kill(0, 0) })
	load.through("a replica of the other shard dies too", func() { east.Kill(1, 1) })
	wantText(t, shop.run("doctor"), "cluster west cannot answer, and another stands in", east.Groups[1][1].Address+" (cluster east, shard 2, replica 2) does not answer")
	load.through("the last of that shard dies", func() {
		load.outages.Add(1)
		east.Kill(1, 0)
	})
	status, refusal := server.ask("POST /select", object{"rule": ""})
	if wantText(t, fmt.Sprint(refusal), "in cluster east, no server of shard 2 answers", "in cluster west"); status != http.StatusServiceUnavailable {
		t.Errorf("without a shard, a count gives %d", status)
	}
	load.through("the shard comes back, one replica of it empty, and so does the first address", func() {
		east.RestartEmpty(t, 1, 1)
		east.Restart(t, 1, 0)
		load.outages.Add(1)
		east.Restart(t, 0, 0)
	})

	load.through("a build runs without the second cluster", func() {
		server.awaitClusters("[" + eastWell + ", {up: false, breaker_open: true}]")
		report := server.buildUncached("2026-03-02")
		wantFields(t, "the second build", report, "{clusters: [east]}")
		wantText(t, fmt.Sprint(report["warnings"]), "cluster west")
	})
	load.through("the second cluster comes back, and catches up", func() {
		west.Restart(t, 0, 0)
		server.awaitClusters("[" + eastWell + ", {whole: true, breaker_open: false}]")
		server.await("the build is known to be on both", func() bool { return fmt.Sprint(server.call("GET /builds/2", nil)["clusters"]) == "[east west]" })
		server.awaitCopies()
	})
	load.through("the whole first cluster dies", east.Cluster.Kill)

	load.stop()
	server.end(syscall.SIGTERM)
	server = shop.serve("serve")
	load.start(server)
	load.through("assort has started again, and builds, without the first cluster", func() {
		wantFields(t, "the third build", server.buildUncached("2026-03-03"), "{clusters: [west]}")
	})
	load.through("the first cluster comes back, and catches up", func() {
		for i := range 4 {
			east.Restart(t, i/2, i%2)
		}
		server.awaitClusters("[" + eastWell + ", {whole: true}]")
		server.awaitCopies()
	})
	load.through("the second cluster dies again", func() { west.Kill(0, 0) })
	if load.stop(); load.acknowledged.Load() == 0 {
		t.Error("no update was acknowledged")
	}
	_, metrics := server.send("GET /metrics", nil)
	wantText(t, metrics, `assort_clickhouse_cluster_ready{name="east"} 1`, `assort_breaker_open{breaker="clickhouse:west"}`, "assort_clickhouse_unserved_total 0")

	// A backup needs only one of the clusters, and a restore fills them all.
	file := filepath.Join(t.TempDir(), "shop.backup")
	shop.run("backup", file)
	server.end(syscall.SIGTERM)
	west.Restart(t, 0, 0)
	shop = failoverShop(t, object{"clusters": clusters, "database": "restored"})
	shop.run("restore", file)
	server = shop.serve("serve")
	server.awaitClusters("[" + eastWell + ", {whole: true}]")
	load.start(server)
	load.through("the backup is restored, and the first cluster dies", east.Cluster.Kill)
	load.stop()
}
