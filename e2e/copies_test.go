package e2e

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
)

// withTraffic has one of each thing that is kept whole on every copy of the first group.
var withTraffic = object{
	"products": object{"path": "products.csv", "key": "sku", "category": []string{"aisle"}},
	"tags":     object{"stock": object{"live": true}},
	"sources": []object{{"name": "stock", "path": "stock.csv", "key": "sku"}, {
		"name": "visits", "path": "visits-{day}.csv", "key": "sku", "time": "at",
		"lookup":   []object{{"path": "pages.csv", "key": "page"}},
		"features": object{"visitors": object{"fn": "count_distinct", "of": "who"}},
	}},
	"rollups": object{"min_rows": 1, "sources": object{"visits": [][]string{{"aisle", "channel"}}}},
	"streams": []object{{
		"name": "meters", "key": "sku", "time": "at", "cumulative": []string{"reading"},
		"lookup": []object{{"path": "pages.csv", "key": "page"}}, "checks": object{"known": "channel is not missing"},
	}},
	"search": object{"enabled": false},
}

func trafficOfDay(day int) map[string]string {
	products, visits := fmt.Sprintf("sku,aisle,price\nnew%d,a0,1\n", day), "sku,at,who,page\n,,,\nnobody,,,\n"
	for i := range 20 {
		products += fmt.Sprintf("p%d,a%d,%[1]d\n", i, (i+day/3)%3)
	}
	for i := range 300 {
		visits += fmt.Sprintf("p%d,2026-03-%02d 10:00:00,v%d,%s\n", i%22, day, i*day%(40+day), []string{"home", "app"}[i%2])
	}
	return map[string]string{
		"products.csv": products, fmt.Sprintf("visits-2026-03-%02d.csv", day): visits,
		"stock.csv": "sku,stock\np1,4\np2,0\nstray,9\n", "pages.csv": "page,channel\nhome,web\napp,phone\n",
	}
}

// trafficAnswers asks ClickHouse, and no cache, about each thing in withTraffic.
func trafficAnswers(s *server) map[string]any {
	s.t.Helper()
	s.await("the rollups are made", func() bool {
		status := s.call("GET /rollups", nil)
		return status["settled"] == true && status["problems"] == nil
	})
	people := []object{{"name": "n", "fn": "count"}, {"name": "people", "fn": "count_distinct", "of": "who"}}
	answers := map[string]any{}
	for name, query := range map[string]object{
		"rolled":  {"source": "visits", "dimensions": []string{"aisle", "channel"}, "measures": people},
		"by rule": {"source": "visits", "rule": "price > 7", "dimensions": []string{"price", "channel"}, "measures": people},
		"stock":   {"source": "stock", "measures": []object{{"name": "units", "fn": "sum", "of": "stock"}}},
		"stream":  {"source": "meters", "dimensions": []string{"aisle", "channel"}, "measures": []object{{"name": "used", "fn": "sum", "of": "reading"}}},
	} {
		query["cache"] = false
		answer := s.call("POST /query", query)
		answers[name] = []any{answer["rows"], answer["total"], answer["rollup"]}
	}
	answers["products"] = s.call("POST /select", object{"rule": "visitors > 0 or stock > 0", "columns": []string{"visitors", "stock"}, "engine": "clickhouse"})["items"]
	answers["rejected"] = s.call("GET /streams/meters/rejects", nil)["count"]
	_, answers["rejects"] = s.send("GET /api/v1/builds/1/rejects", nil)
	return answers
}

// meterTraffic sends readings to two servers alike, and asks one of them for their count all the while.
type meterTraffic struct {
	lone, spread *server
	sent, stored atomic.Int64
	asked        atomic.Int64
}

func (m *meterTraffic) send() error {
	n := m.sent.Add(1)
	minute := n ^ 1 // every other reading is late, and corrects a stored one
	row := object{"sku": fmt.Sprint("p", minute/2%3), "at": fmt.Sprintf("2026-03-%02d %02d:%02d:00", 1+minute/60/24, minute/60%24, minute%60), "reading": minute * minute, "page": "home"}
	for _, s := range []*server{m.spread, m.lone} {
		if status, answer := s.send("POST /api/v1/streams/meters/rows", []object{row, {"sku": "p1", "at": "2026-03-01", "page": fmt.Sprint(n)}}); status != http.StatusOK {
			return fmt.Errorf("reading %d got %d %s", n, status, answer)
		}
		m.stored.Store(n)
	}
	return nil
}

func (m *meterTraffic) ask() error {
	least := m.stored.Load()
	status, answer := m.spread.try("POST /query", object{"source": "meters", "cache": false})
	total, _ := answer["total"].(object)
	var count int64
	if _, err := fmt.Sscan(fmt.Sprint(total["count"]), &count); err != nil || count < least || count > m.sent.Load() {
		return fmt.Errorf("with %d readings acknowledged, a query got %d %v", least, status, answer)
	}
	m.asked.Add(1)
	return nil
}

// during keeps both going from before a mishap until after it.
func (m *meterTraffic) during(t *testing.T, mishap func()) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	for _, step := range []func() error{m.send, m.ask} {
		running.Go(func() {
			for ctx.Err() == nil {
				if err := step(); err != nil {
					t.Error(err)
					stop()
				}
			}
		})
	}
	goesOn := func() {
		stored, asked := m.stored.Load(), m.asked.Load()
		m.spread.await("writes and queries go on", func() bool { return ctx.Err() != nil || m.stored.Load() > stored+2 && m.asked.Load() > asked+2 })
	}
	goesOn()
	mishap()
	goesOn()
}

func onCluster(t *testing.T, config clickhouse.Config) *shop {
	t.Helper()
	s, settings := emptyShop(t), maps.Clone(withTraffic)
	s.clickHouse = config
	settings["clickhouse"] = object{"addresses": config.Addresses, "cluster": config.Cluster, "database": config.Database, "user": config.User, "password": "${TEST_PASSWORD}"}
	s.configure(settings)
	return s
}

func TestEventsAndStreamsOutliveAnyOneServer(t *testing.T) {
	cluster := enginetest.StartCluster(t, 2, 2)
	loneShop, spreadShop := newShop(t, withTraffic, trafficOfDay(1)), onCluster(t, cluster.Config())
	spreadShop.write(trafficOfDay(1))
	traffic := &meterTraffic{lone: loneShop.serve("serve"), spread: spreadShop.serve("serve")}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(&traffic.spread.stderr)
		}
	})
	same := func(when string) {
		t.Helper()
		want := trafficAnswers(traffic.lone)
		if diff := cmp.Diff(want, trafficAnswers(traffic.spread)); diff != "" || t.Failed() {
			t.Fatalf("%s (-one server +cluster):\n%s", when, diff)
		}
		if want["rolled"].([]any)[2] == nil || want["products"] == nil {
			t.Fatalf("%s, no rollup or no products were compared: %v", when, want)
		}
	}
	build := func(day int) {
		t.Helper()
		for shop, server := range map[*shop]*server{loneShop: traffic.lone, spreadShop: traffic.spread} {
			shop.write(trafficOfDay(day))
			if report := server.build(fmt.Sprintf("2026-03-%02d", day)); report["state"] != "published" {
				t.Fatalf("day %d: %v", day, report)
			}
		}
	}
	inStep := func() bool {
		return strings.Contains(fmt.Sprint(traffic.spread.call("GET /doctor", nil)), "2 servers have all the product numbers")
	}

	build(1)
	must(t, traffic.send())
	same("with every server up")

	traffic.during(t, func() { cluster.Kill(0, 0) })
	same("without the first address")
	build(2)
	same("after a build without it")

	traffic.during(t, func() {
		cluster.RestartEmpty(t, 0, 0)
		traffic.spread.await("the emptied server is caught up", inStep)
	})
	build(3)
	traffic.during(t, func() { cluster.Kill(0, 1) })
	same("on the server that was caught up")

	cluster.Restart(t, 0, 1)
	traffic.spread.await("the server that missed writes is caught up", inStep)
	cluster.AddGroup(t, 1)
	build(12) // which folds the first days
	same("after a group was added")

	file := filepath.Join(t.TempDir(), "shop.backup")
	spreadShop.run("backup", file)
	traffic.spread.end(syscall.SIGTERM)
	spreadShop = onCluster(t, cluster.Config())
	spreadShop.write(map[string]string{"pages.csv": trafficOfDay(12)["pages.csv"]})
	spreadShop.run("restore", file)
	cluster.Kill(0, 0)
	traffic.spread = spreadShop.serve("serve")
	build(13)
	same("after a restore, and the loss of the server that it went to")
}
