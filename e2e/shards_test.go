package e2e

import (
	"fmt"
	"maps"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/enginetest"
)

// sharded has one of each thing whose rows must meet on a shard, or be seen across all of them.
var sharded = object{
	"products": object{
		"path": "products.csv", "key": "sku", "category": []string{"aisle"}, "title": "title", "parent": "style",
		"siblings": object{"in_stock": object{"fn": "count", "where": "stock > 0"}},
	},
	"sources": []object{
		{"name": "stock", "path": "stock.csv", "key": "sku", "lookup": []object{{"path": "depots.csv", "key": "depot"}}},
		{"name": "prices", "path": "prices.csv", "key": "sku", "per": "region"},
		{"name": "sales", "path": "sales.csv", "key": "sku", "time": "at", "features": object{"sold": object{"fn": "sum", "of": "units", "window": "30d"}}},
	},
	"tags":   object{"stock": object{"live": true}, "gap": object{"formula": "`price.east` - `price.west`"}},
	"builds": object{"cursor_lifetime": "1s"},
	"cache":  object{"size": 0},
}

func shardedFiles(day int) map[string]string {
	files := map[string]string{
		"products.csv": "sku,title,aisle,style,weight\n", "stock.csv": "sku,stock,depot\np1,99,d0\nstray,1,d0\n,1,d0\n",
		"prices.csv": "sku,region,price\n", "sales.csv": "sku,at,units\n", "depots.csv": "depot,city\nd0,Leeds\nd1,York\n",
	}
	for i := day; i < 200+day; i++ {
		files["products.csv"] += fmt.Sprintf("p%d,Tea %d,a%d,s%d,%d.5\n", i, i*7, i%4, i/5, i%17)
		files["stock.csv"] += fmt.Sprintf("p%d,%d,d%d\n", i, (i+day)%5, i%3)
		files["prices.csv"] += fmt.Sprintf("p%d,east,%d.25\np%d,west,%d\n", i, i%23+day, i+9, i%11)
		files["sales.csv"] += strings.Repeat(fmt.Sprintf("p%d,2026-02-2%d,%d\n", i, i%9, i%6), i%3)
	}
	return files
}

// shardedAnswers asks one question of each kind, of the served day and of earlier ones.
func shardedAnswers(s *server, days ...string) map[string]any {
	columns := []string{"title", "weight", "stock", "city", "in_stock", "price.east", "gap", "sold"}
	measures := []object{
		{"name": "n", "fn": "count"}, {"name": "sold", "fn": "sum", "of": "sold"},
		{"name": "styles", "fn": "count_distinct", "of": "style"}, {"name": "median", "fn": "percentile", "of": "weight", "p": 0.5},
	}
	page := object{"rule": "stock > 1 and in_stock >= 3 and title contains '1'", "columns": columns, "sort": []string{"-sold", "gap"}, "limit": 15, "funnel": true}
	answers := map[string]object{"page 1": s.call("POST /select", page)}
	page["cursor"] = answers["page 1"]["next"]
	answers["page 2"] = s.call("POST /select", page)
	answers["all"] = s.call("POST /select", object{"columns": columns, "limit": 250})
	answers["searched"] = s.call("POST /select", object{"rule": "title contains '14'", "limit": 250})
	answers["scored"] = s.call("POST /select", object{"score": object{"parts": []object{{"tag": "sold", "weight": 1}}, "within": "aisle"}, "sort": []string{"-_score"}, "columns": []string{"_score"}})
	answers["breakdown"] = s.call("POST /query", object{"dimensions": []string{"aisle", "city"}, "measures": measures})
	answers["events"] = s.call("POST /query", object{"source": "sales", "rule": "stock > 1", "dimensions": []string{"aisle"}, "measures": measures[:1]})
	answers["source"] = s.call("POST /query", object{"source": "stock", "dimensions": []string{"depot"}, "measures": measures[:1]})
	answers["pool"] = s.call("GET /pools/best/members?columns=sold,gap", nil)
	for _, day := range days {
		answers["snapshot "+day] = s.call("GET /pools/best/members?columns=stock,price.east&day="+day, nil)
		answers["breakdown "+day] = s.call("POST /query", object{"pool": "best", "day": day, "dimensions": []string{"city"}, "measures": measures})
	}
	kept := map[string]any{}
	for name, answer := range answers {
		for _, field := range []string{"count", "items", "funnel", "rows", "total", "keys"} {
			if value, found := answer[field]; found {
				kept[name+": "+field] = value
			}
		}
	}
	return kept
}

func TestTwoShardsOfTwoCopiesAnswerAsOneServerDoes(t *testing.T) {
	t.Parallel()
	cluster := enginetest.StartCluster(t, 2, 2)
	alone, spread := newShop(t, sharded, nil), newShop(t, sharded, nil)
	spread.clickHouse = cluster.Config()
	config := maps.Clone(sharded)
	config["clickhouse"] = object{
		"addresses": spread.clickHouse.Addresses, "cluster": spread.clickHouse.Cluster, "database": spread.clickHouse.Database,
		"user": spread.clickHouse.User, "password": "${TEST_PASSWORD}",
	}
	spread.configure(config)
	servers := []*server{alone.serve("serve"), spread.serve("serve")}
	var days []string
	compare := func(when string) {
		t.Helper()
		want := shardedAnswers(servers[0], days...)
		if diff := cmp.Diff(want, shardedAnswers(servers[1], days...)); diff != "" || len(want["page 2: items"].([]any)) == 0 {
			t.Fatalf("%s (-one server +cluster):\n%s", when, diff)
		}
	}
	build := func() (warnings string) {
		t.Helper()
		days = append(days, fmt.Sprint("2026-03-0", len(days)+1))
		var reports [2]object
		for i, shop := range []*shop{alone, spread} {
			shop.write(shardedFiles(len(days)))
			report := shop.json("build", "--force", "--day", days[len(days)-1])
			wantFields(t, report["error"], report, "{state: published, products: 200}")
			warnings, reports[i] = fmt.Sprint(report["warnings"]), object{"categories": report["categories"], "repairs": report["repairs"]}
			for _, source := range report["sources"].([]any) {
				s := source.(object)
				reports[i][fmt.Sprint(s["name"])] = []any{s["rows"], s["loaded"], s["rejected"], s["unmatched"]}
			}
		}
		if diff := cmp.Diff(reports[0], reports[1]); diff != "" {
			t.Fatalf("the reports differ (-one server +cluster):\n%s", diff)
		}
		return warnings
	}
	build()
	for _, s := range servers {
		s.call("PUT /pools/best", object{"rule": "stock > 0", "sort": []string{"-sold"}, "limit": 30, "caps": []object{{"per": "aisle", "max": 9}}})
		s.call("POST /pools/best/publish", nil)
	}
	compare("after the first build")

	cluster.Kill(1, 0)
	wantText(t, build(), cluster.Groups[1][0].Address+" has no copy of shard 2")
	replaced := time.Now()
	compare("with a replica down")

	// The next build finds the first day due to be archived, and fills the replica.
	cluster.Restart(t, 1, 0)
	servers[1].await("the first day's cursors have expired", func() bool { return time.Since(replaced) > 2*time.Second })
	build()
	servers[1].await("the first day is archived", func() bool { return strings.Contains(servers[1].stderr.String(), "archived the rows") })
	servers[1].end(syscall.SIGTERM)
	servers[1] = spread.serve("serve") // which sweeps at once
	db := spread.openClickHouse()
	servers[1].await("every server has two day tables and an archive", func() bool {
		var tables string
		must(t, db.Row(t.Context(), "SELECT toString(groupUniqArray(names)) FROM (SELECT arraySort(groupArray(replaceRegexpOne(name, '_.*_(.*)_shard', ' \\\\1'))) AS names FROM clusterAllReplicas("+
			db.Cluster()+", system.tables) WHERE database = '"+db.Database()+"' AND match(name, '_(day|kept)_shard$') GROUP BY tcpPort())", &tables))
		return tables == "[['b1 kept','b2 day','b3 day']]"
	})
	cluster.Kill(1, 1)
	compare("from the replica that was filled")

	cluster.Restart(t, 1, 1)
	cluster.AddGroup(t, 1)
	compare("with a new group")
	build()
	compare("after a build on three groups")
	nodes := servers[1].call("GET /clusters", nil)["clusters"].([]any)[0].(object)["nodes"].([]any)
	if last := nodes[len(nodes)-1].(object); len(nodes) != 5 || fmt.Sprint(last["rows"]) == "0" {
		t.Errorf("the new group has no share: %v", nodes)
	}
}
