package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/meta/metatest"
)

// backedUp has one of each thing that a backup must carry.
var backedUp = object{
	"products": object{"path": "products.csv", "key": "sku"},
	"tags":     object{"stock": object{"live": true}, "sizes": object{"type": "list"}},
	"require":  "stock > 0",
	"builds":   object{"cursor_lifetime": "1s"},
	"sources": []object{{
		"name": "visits", "path": "visits-{day}.csv", "key": "sku", "time": "at",
		"lookup":   []object{{"path": "pages.csv", "key": "page"}},
		"features": object{"visitors": object{"fn": "count_distinct", "of": "who"}},
	}},
	"streams": []object{{"name": "meters", "key": "meter", "time": "at", "cumulative": []string{"reading"}}},
	"search":  object{"enabled": false},
}

func backedUpWith(more object) object {
	config := maps.Clone(backedUp)
	maps.Copy(config, more)
	return config
}

func shopOfDay(day int) map[string]string {
	return map[string]string{
		"products.csv": fmt.Sprintf("sku,title,price,stock,sizes\nnew%d,茶 'x' \\,1.50,5,s|m\na,Tea,%[1]d.25,5,\nb,Mug,2,5,l\nc,Pot,9,5,\n", day),
		fmt.Sprintf("visits-2026-03-0%d.csv", day): fmt.Sprintf("sku,at,who,page\na,2026-03-0%d 10:00:00,v%[1]d,home\nb,2026-03-0%[1]d 11:00:00,v1,\n", day),
		"pages.csv": "page,channel\nhome,web\n",
	}
}

// everything is what a restore must give back.
func everything(s *server, cursor any) map[string]object {
	answers := map[string]object{}
	for _, path := range []string{
		"members?columns=title,price,stock,sizes,visitors", "members?day=2026-03-01&columns=title,price,stock", "snapshots", "versions",
		"history", "explain?key=new1&day=2026-03-01", "changes", fmt.Sprint("changes?after=", cursor),
	} {
		answers[path] = s.call("GET /pools/cheap/"+path, nil)
	}
	answers["live"] = s.call("POST /select", object{"columns": []string{"stock"}})
	answers["events"] = s.call("POST /query", object{"source": "visits", "dimensions": []string{"channel"},
		"measures": []object{{"name": "n", "fn": "count"}, {"name": "people", "fn": "count_distinct", "of": "who"}}})
	answers["stream"] = s.call("POST /query", object{"source": "meters", "measures": []object{{"name": "used", "fn": "sum", "of": "reading"}}})
	answers["teams"] = s.call("GET /teams", nil)
	for _, answer := range answers {
		maps.DeleteFunc(answer, func(field string, _ any) bool {
			return field == "engine" || strings.HasPrefix(field, "took") || field == "cached"
		})
	}
	return answers
}

func TestABackupRestoresOntoAnEmptyMachine(t *testing.T) {
	t.Parallel()
	old := newShop(t, backedUp, shopOfDay(1))
	wantText(t, old.refuse("backup", "nothing.backup"), "holds no data")
	searching := backedUpWith(nil)
	delete(searching, "search")
	old.configure(searching)
	first := old.serve("serve")
	first.build("2026-03-01")
	first.call("PUT /teams/toys", object{})
	first.call("PUT /pools/cheap", object{"rule": "price < 4"})
	first.call("POST /pools/cheap/publish", nil)
	cursor := first.call("GET /pools/cheap/members", nil)["changes_after"]
	old.write(shopOfDay(2))
	first.build("2026-03-02")
	replaced := time.Now()
	old.write(shopOfDay(3))
	first.await("the first day's cursors have expired", func() bool { return time.Since(replaced) > 2*time.Second })
	first.build("2026-03-03")
	first.end(syscall.SIGTERM)
	first = old.serve("serve") // which sweeps at once
	db := old.openClickHouse()
	first.await("the first day is only an archive", func() bool {
		var left uint64
		must(t, db.Row(t.Context(), "SELECT count() FROM system.tables WHERE database = currentDatabase() AND match(name, '^b1_.*_day$')", &left))
		return left == 0
	})
	old.run("live", "set", "b", "stock=0")
	old.write(map[string]string{"readings.csv": "meter,at,reading\nm,2026-03-01 00:00:00,100\nm,2026-03-03 00:00:00,130\n"})
	old.run("streams", "send", "meters", "readings.csv")
	first.await("the pool has followed", func() bool {
		return !strings.Contains(fmt.Sprint(first.call("GET /pools/cheap/members", nil)["keys"]), "b")
	})
	want, file := everything(first, cursor), filepath.Join(t.TempDir(), "shop.backup")
	wantFields(t, "the events", want["events"], "{total: {n: 6, people: 3}}")
	old.run("backup", file)
	if info, err := os.Stat(file); err != nil || info.Mode() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
	wantText(t, old.refuse("backup", "products.csv"), "replaces only another backup")
	wantText(t, old.refuse("restore", file), "holds data")
	wantText(t, old.refuse("restore", file, "--data", "other"), "already has tables")
	first.end(syscall.SIGTERM)

	// From SQLite and one server to PostgreSQL and two shards, and from there to all that is embedded.
	onCluster, embedded := emptyShop(t), emptyShop(t)
	onCluster.clickHouse = enginetest.Shards(t, 2)
	onCluster.configure(backedUpWith(object{
		"metadata": object{"url": metatest.Postgres(t, onCluster.dir)},
		"clickhouse": object{
			"addresses": onCluster.clickHouse.Addresses, "cluster": onCluster.clickHouse.Cluster,
			"user": onCluster.clickHouse.User, "password": "${TEST_PASSWORD}",
		},
	}))
	embedded.configure(backedUpWith(object{"clickhouse": object{}}))
	for _, shop := range []*shop{onCluster, embedded} {
		shop.run("restore", file)
		restored := shop.serve("serve")
		if diff := cmp.Diff(want, everything(restored, cursor)); diff != "" {
			t.Errorf("(-before +restored):\n%s", diff)
		}
		shop.run("backup", file)

		// It carries on: no earlier export is here, and a late reading corrects a stored one.
		shop.write(shopOfDay(4))
		shop.write(map[string]string{"readings.csv": "meter,at,reading\nm,2026-03-02 00:00:00,110\n"})
		shop.run("streams", "send", "meters", "readings.csv")
		wantFields(t, "the next build", restored.build("2026-03-04"), "{state: published}")
		after := everything(restored, cursor)
		wantFields(t, "the events", after["events"], "{total: {n: 8, people: 4}}")
		wantFields(t, "the stream", after["stream"], "{total: {used: 30}}")
		wantFields(t, "the members", restored.call("GET /pools/cheap/members?day=2026-03-01", nil), "{keys: [a, b, new1]}")
		restored.end(syscall.SIGTERM)
	}

	// That is the only way between one server and a cluster.
	onCluster.write(map[string]string{"assort.yaml": strings.Replace(onCluster.read("assort.yaml"), " cluster:", " # cluster:", 1)})
	wantText(t, onCluster.refuse("build"), "were built with `cluster`", "`assort restore`")
	wantText(t, onCluster.diagnose(1), "clickhouse failure the tables at")
	unsharded := emptyShop(t)
	unsharded.clickHouse = onCluster.clickHouse
	access := object{"addresses": onCluster.clickHouse.Addresses, "database": "unsharded", "user": onCluster.clickHouse.User, "password": "${TEST_PASSWORD}"}
	unsharded.configure(backedUpWith(object{"clickhouse": access}))
	unsharded.run("restore", file)
	access["cluster"] = onCluster.clickHouse.Cluster
	unsharded.configure(backedUpWith(object{"clickhouse": access}))
	wantText(t, unsharded.refuse("build"), "were built without `cluster`", "`assort restore`")

	whole, err := os.ReadFile(file)
	must(t, err)
	flipped := append([]byte{}, whole...)
	flipped[len(whole)/2] ^= 1
	for text, words := range map[string]string{
		string(whole[:len(whole)-1]): "checksum", string(flipped): "checksum", "assort backup 1\n": "checksum",
		"assort backup 2\n": "format 2", "sku,price\n": "not a file that", "": "not a file that",
	} {
		embedded.write(map[string]string{"bad.backup": text})
		wantText(t, embedded.refuse("restore", "bad.backup", "--data", "untouched"), words)
	}
	if _, err := os.Stat(filepath.Join(embedded.dir, "untouched")); err == nil {
		t.Error("a bad file left a data folder")
	}
}

func TestABackupTakenUnderWritesIsOfOneMoment(t *testing.T) {
	t.Parallel()
	old := newShop(t, backedUp, shopOfDay(1))
	first := old.serve("serve")
	first.build("2026-03-01")
	// Step n sets the stock to n, and then sends reading n in a column that is new.
	step := func(n int) {
		first.call("POST /live", object{"updates": []object{{"key": "a", "tags": object{"stock": n}}}})
		first.call("POST /streams/meters/rows", []object{{"meter": "m", "at": fmt.Sprintf("%d-01-01 00:00:00", 1971+n%100), "id": n, "step": n, fmt.Sprint("extra", min(n, 40)): n}})
	}
	step(1)
	taking := old.start("backup", "shop.backup")
	for n, done := 2, false; !done; n++ {
		select {
		case <-taking.done:
			done = true
		default:
			step(n)
		}
	}
	taking.succeed()

	shop := newShop(t, backedUp, nil)
	shop.run("restore", filepath.Join(old.dir, "shop.backup"))
	second := shop.serve("serve")
	last := second.call("POST /query", object{"source": "meters", "measures": []object{{"name": "last", "fn": "max", "of": "step"}}})["total"].(object)["last"]
	var n int
	_, err := fmt.Sscan(fmt.Sprint(last), &n)
	must(t, err)
	wantFields(t, "the live value", second.call("POST /select", object{"rule": fmt.Sprintf("sku = 'a' and stock in (%d, %d)", n, n+1)}), "{count: 1}")
	wantFields(t, "the newest column", second.call("POST /query", object{"source": "meters",
		"measures": []object{{"name": "last", "fn": "max", "of": fmt.Sprint("extra", min(n, 40))}}}), fmt.Sprintf("{total: {last: %d}}", n))
}

func (s *shop) openClickHouse() *clickhouse.DB {
	db, err := clickhouse.Open(s.t.Context(), s.clickHouse)
	must(s.t, err)
	s.t.Cleanup(db.Close)
	return db
}
