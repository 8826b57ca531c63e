package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/kafka"
	"github.com/assort-dev/assort/internal/kafka/kafkatest"
)

func TestLiveTagsComeByCommandFileAndKafka(t *testing.T) {
	t.Parallel()
	topic := kafkatest.Start(t, "stock")
	shop := newShop(t, object{
		"products": object{"path": "products.csv", "key": "sku"},
		"tags":     object{"stock": object{"live": true}, "sizes": object{"type": "list", "live": true}},
		"live":     object{"kafka": object{"brokers": topic.Config.Brokers, "topic": "stock"}},
	}, map[string]string{
		"products.csv":  "sku,stock\na,5\nb,5\nc,5\nd,5\ne,5\n",
		"updates.csv":   "\uFEFFSKU,stock,sizes\r\nb,,s|m\r\nc,\"1,5\",\r\n",
		"updates.jsonl": `{"key": "d", "tags": {"stock": 4}}` + "\n{broken\n",
	})
	shop.run("build", "--day", "2026-03-01")
	wantText(t, shop.run("live", "set", "a", "stock=0"), "1 applied")
	wantText(t, shop.refuse("live", "set", "a", "stock=few"), "a whole number")
	wantText(t, shop.refuse("live", "send", "updates.csv"), "line 3: stock cannot be 1.5", "stock: {type: decimal, live: true}")

	server := shop.serve("serve")
	wantText(t, shop.refuse("live", "send", "updates.jsonl"), "line 2: ")
	topic.Send(t, kafka.Record{Value: []byte(`{"key": "e", "tags": {"stock": 7}}`)}, kafka.Record{Value: []byte(`{"key": "e", "tags": {"stok": 7}}`)})
	server.await("the records are read", func() bool { return strings.Contains(shop.run("live"), "2 records read") })
	wantText(t, shop.run("live", "rejects"), "stock/0/1", "unknown tag")
	wantFields(t, "the values", shop.json("select", "--columns", "stock,sizes"),
		`{items: [{tags: {stock: 0}}, {tags: {stock: null, sizes: [s, m]}}, {tags: {stock: 5}}, {tags: {stock: 4}}, {tags: {stock: 7}}]}`)
	_, metrics := server.send("GET /metrics", nil)
	wantText(t, metrics, `assort_live_updates_total{outcome="applied"} 2`)
}

// flow sends each product ever higher numbers, and remembers the last that was acknowledged.
type flow struct {
	url          atomic.Value
	batches      atomic.Int64 // that were acknowledged
	stopped      atomic.Bool
	acknowledged [flowProducts]int
	sent         [flowProducts]int
}

const flowProducts, flowBatch = 1000, 20

func flowKey(product int) string { return fmt.Sprintf("p%04d", product) }

// run gives each product a number once a round, so that a lost batch is seldom made good by a later one.
func (f *flow) run() {
	for ; !f.stopped.Load(); time.Sleep(20 * time.Millisecond) {
		n := int(f.batches.Load()) * flowBatch
		updates := make([]object, flowBatch)
		for i := range updates {
			updates[i] = object{"key": flowKey((n + i) % flowProducts), "tags": object{"stock": n + i + 1}}
			f.sent[(n+i)%flowProducts] = n + i + 1
		}
		body, _ := json.Marshal(object{"updates": updates})
		request, _ := http.NewRequest(http.MethodPost, f.url.Load().(string)+"/api/v1/live", bytes.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+adminToken)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			continue
		}
		var answer struct{ Applied int }
		err = json.NewDecoder(response.Body).Decode(&answer)
		if response.Body.Close(); err != nil || answer.Applied != flowBatch {
			continue
		}
		for range flowBatch {
			f.acknowledged[n%flowProducts], n = n+1, n+1
		}
		f.batches.Add(1)
	}
}

// killEngine kills the server's own child whose command line has a word.
func killEngine(t *testing.T, server *server, word string) {
	t.Helper()
	var pids []string
	server.await("it runs "+word, func() bool {
		listed, _ := exec.Command("pgrep", "-P", strconv.Itoa(server.cmd.Process.Pid), "-f", word).Output()
		pids = strings.Fields(string(listed))
		return len(pids) > 0
	})
	pid, err := strconv.Atoi(pids[0])
	must(t, err)
	must(t, syscall.Kill(pid, syscall.SIGKILL))
}

func TestNoAcknowledgedUpdateIsLostToAKill(t *testing.T) {
	enginetest.Search(t) // where the test engines run, the embedded ones are installed
	shop := emptyShop(t)
	products := "sku,stock\n"
	for i := range flowProducts {
		products += flowKey(i) + ",0\n"
	}
	shop.write(map[string]string{"products.csv": products, "assort.yaml": "products: {path: products.csv, key: sku}\ntags: {stock: {live: true}}\n"})
	server := shop.serve("serve")
	wantFields(t, "the first build", server.build("2026-03-01"), "{state: published}")

	var f flow
	// during has updates flow and a build run while something is killed, and then looks for every update.
	during := func(victim string, kill func()) {
		f.url.Store(server.url)
		f.stopped.Store(false)
		var flowing sync.WaitGroup
		flowing.Go(f.run)
		defer flowing.Wait()
		defer f.stopped.Store(true)
		flowOn := func() {
			from := f.batches.Load()
			server.await("updates are acknowledged", func() bool { return f.batches.Load() >= from+5 })
		}
		flowOn()
		build := server.call("POST /builds", object{"day": "2026-03-02", "force": true})["id"]
		kill()
		f.url.Store(server.url)
		flowOn()
		f.stopped.Store(true)
		flowing.Wait()
		server.await("the build ends", func() bool { return server.call(fmt.Sprint("GET /builds/", build), nil)["state"] != "running" })
		// A build that loses the search engine is served without it, until the next.
		server.await("the search engine has the served build", func() bool {
			status, _ := server.try("POST /select", object{"engine": "search"})
			if status/100 == 4 {
				server.build("2026-03-02")
			}
			return status == http.StatusOK
		})
		f.check(t, server, victim)
	}
	during("the server", func() {
		server.end(syscall.SIGKILL)
		server = shop.serve("serve")
	})
	during("ClickHouse", func() { killEngine(t, server, "clickhouse") })
	during("nothing", func() {})
	during("the search engine", func() { killEngine(t, server, "java") })
}

// check waits for each engine to answer, and then holds it to what was acknowledged.
func (f *flow) check(t *testing.T, server *server, victim string) {
	for _, engine := range engines {
		var answer object
		server.await(fmt.Sprintf("the engine %q answers, with %s killed", engine, victim), func() bool {
			var status int
			status, answer = server.try("POST /select", object{"engine": engine, "rule": "stock > 0", "sort": []string{"stock"}, "columns": []string{"stock"}, "limit": flowProducts})
			return status == http.StatusOK
		})
		got, last := map[any]int{}, 0
		for _, item := range answer["items"].([]any) {
			stock, err := strconv.Atoi(fmt.Sprint(item.(object)["tags"].(object)["stock"]))
			if must(t, err); stock < last {
				t.Fatalf("with %s killed, the engine %q sorts by an old value of %v", victim, engine, item)
			}
			got[item.(object)["key"]], last = stock, stock
		}
		for product, want := range f.acknowledged {
			if stock := got[flowKey(product)]; stock != want && stock != f.sent[product] {
				t.Fatalf("with %s killed, the engine %q has %d for %s, and %d was acknowledged", victim, engine, stock, flowKey(product), want)
			}
		}
	}
}
