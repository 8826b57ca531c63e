package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
)

// secret is a part of every password and key in these tests.
const secret = "hush4ev3r"

func wantNoSecret(t *testing.T, where, text string, others ...string) {
	t.Helper()
	for _, hidden := range append(others, secret) {
		if before, after, found := strings.Cut(text, hidden); found {
			t.Errorf("%s shows a secret: %s<SECRET>%.100s", where, before[max(0, len(before)-300):], after)
		}
	}
}

func TestASecretInAMalformedAddressIsNotRepeated(t *testing.T) {
	t.Parallel()
	shop, dead := emptyShop(t), deadEnd(t)
	shop.write(map[string]string{"assort.yaml": strings.NewReplacer("PW", secret, "DEAD", dead).Replace(`
products: {path: "s3://key:PW/more@bucket/products.csv", key: sku}
sources: [{name: signed, path: "http://DEAD/a.csv?token=PW", key: sku}]
s3: {endpoint: "http://DEAD"}
metadata: {url: "postgres://me:PW/more@DEAD/db"}
clickhouse: {addresses: ["127.0.0.1:PW@127.0.0.1", "clickhouse://me:PW@DEAD"], cluster: c, password:PW}
search: {urls: ["http://DEAD/PW@127.0.0.1", "http://me:PW%@DEAD"]}
cache: {redis: "redis://DEAD#PW@127.0.0.1"}
live: {kafka: {brokers: ["127.0.0.1:PW"], topic: t}}
builds: {webhook: "htp://DEAD/PW", webhook_secret: "whsec_PW!"}
access: {public_url: "http://me:PW@DEAD", oidc: {issuer: "http://me:PW@DEAD", client_id: a, default_role: viewer}}
`)})
	for _, command := range [][]string{{"serve", "--check"}, {"doctor"}} {
		p := shop.start(command...)
		if p.wait() == 0 {
			t.Errorf("%v took the config", command)
		}
		said := p.stdout.String() + p.stderr.String()
		wantNoSecret(t, command[0], said)
		wantText(t, said, "products.path", "sources.0.path", "metadata.url", "clickhouse.addresses.0", "clickhouse.addresses.1", "search.urls.0",
			"cache.redis", "live.kafka.brokers", "builds.webhook", "access.public_url", "access.oidc.issuer")
	}
}

func TestAStoreThatRefusesOrHangsUpGivesNoSecretAway(t *testing.T) {
	t.Parallel()
	shop, dead := smallShop(t), deadEnd(t)
	for name, settings := range map[string]object{
		"clickhouse": {"clickhouse": object{"addresses": shop.clickHouse.Addresses, "user": shop.clickHouse.User, "password": secret}},
		"metadata":   {"metadata": object{"url": "postgres://me:" + secret + "@" + dead + "/db?password=" + secret}},
	} {
		settings["products"] = smallConfig()["products"]
		shop.dir = t.TempDir()
		shop.configure(settings)
		said := shop.refuse("build") + shop.diagnose(1)
		wantText(t, said, name+" failure")
		wantNoSecret(t, name, said)
	}
}

func TestARunningServerShowsNoSecret(t *testing.T) {
	t.Parallel()
	dead := deadEnd(t)
	shop := newShop(t, object{
		"products": object{"path": "products.csv", "key": "sku"},
		"tags":     object{"price": object{"live": true}},
		"sources": []object{{
			"name": "orders", "path": "orders.csv", "key": "sku", "time": "at",
			"lookup": []object{{"path": "users.csv", "key": "user"}}, "features": object{"sold": object{"fn": "count"}},
		}},
		"search": object{"urls": []string{"http://me:" + secret + "@" + dead}, "api_key": secret},
		"cache":  object{"redis": "redis://:" + secret + "@" + dead},
		"live":   object{"kafka": object{"brokers": []string{dead}, "topic": "t", "sasl": "plain", "user": "me", "password": secret}},
		"builds": object{"webhook": "http://me:" + secret + "@" + dead + "/" + secret, "webhook_secret": secret},
		"access": object{"public_url": "http://127.0.0.1", "oidc": object{"issuer": "http://" + dead, "client_id": "a", "client_secret": secret, "default_role": "viewer"}},
	}, map[string]string{"products.csv": smallCatalogue, "orders.csv": "sku,at,user\n7,2026-02-27,u\n", "users.csv": "user,age\nu,old\n"})
	shop.token = "admin-token-" + secret
	db, err := clickhouse.Open(t.Context(), shop.clickHouse)
	must(t, err)
	defer db.Close()

	// With its search engine out of reach the server answers, but is never ready.
	srv := &server{process: shop.start("serve", "--listen", "127.0.0.1:0"), token: shop.token}
	srv.await("it listens", func() bool { return servedAt.MatchString(srv.stderr.String()) })
	srv.url = servedAt.FindStringSubmatch(srv.stderr.String())[1]
	shown := map[string]string{"the build's report": fmt.Sprint(srv.build("2026-03-01"))}
	wantFields(t, "a lookup", srv.call("POST /query", object{"source": "orders", "dimensions": []string{"age"}}), "{rows: [{age: old}]}")
	srv.call("POST /users", object{"name": "ann", "role": "viewer", "password": "password of " + secret})
	made := []string{
		shop.clickHouse.Password,
		srv.call("POST /tokens", object{"name": "reader"})["token"].(string),
		srv.call("PUT /webhooks/hook", object{"url": "http://" + dead + "/" + secret})["secret"].(string),
	}
	for call, body := range map[string]any{
		"POST /api/v1/select": object{"engine": "search"}, "POST /api/v1/webhooks/hook/test": nil, "POST /api/v1/webhooks/config/test": nil,
		"PUT /api/v1/webhooks/bad": object{"url": "http://me:" + secret + "%@" + dead},
		"POST /api/v1/users":       object{"name": "bob", "password": []string{secret}},
		"POST /auth/sign-in":       object{"name": "ann", "password": "wrong " + secret},
		"GET /auth/oidc":           nil, "GET /readyz": nil, "GET /metrics": nil,
	} {
		_, shown[call] = srv.send(call, body)
		if strings.Contains(shown[call], "there is no route") {
			t.Errorf("%s is no route", call)
		}
	}
	for _, path := range []string{"doctor", "live", "webhooks", "webhooks/hook/deliveries", "tokens", "users", "audit", "sources", "builds"} {
		shown[path] = fmt.Sprint(srv.call("GET /"+path, nil))
	}
	wantText(t, shown["doctor"], "kafka", "redis", "search")
	_, shown["a wrong token"] = (&server{process: srv.process, url: srv.url, token: "wrong-" + secret}).send("GET /api/v1/tags", nil)

	// A dictionary's source needs the password. Its definition is logged here as a server that logs everything would.
	logged := clickhouse.WithSettings(t.Context(), clickhouse.Settings{"log_queries": 1})
	must(t, db.Exec(logged, "CREATE DICTIONARY logged (k UInt64, v UInt8) PRIMARY KEY k "+db.DictionarySource("none")+" LAYOUT(FLAT()) LIFETIME(0)"))
	must(t, db.Exec(t.Context(), "SYSTEM FLUSH LOGS query_log"))
	for table, column := range map[string]string{"tables": "database", "dictionaries": "database", "query_log": "current_database"} {
		var text string
		must(t, db.Row(t.Context(), fmt.Sprintf("SELECT toString(groupArray(formatRow('TSV', *))) FROM system.%s WHERE %s = currentDatabase()", table, column), &text))
		wantText(t, text, "logged")
		shown["system."+table] = text
	}
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline") // none but on Linux
	for _, path := range commands {
		if text, err := os.ReadFile(path); err == nil && (strings.HasPrefix(string(text), program) || strings.Contains(string(text), "clickhouse")) {
			shown[path] = string(text)
		}
	}

	srv.end(syscall.SIGTERM)
	shown["the log"] = srv.stdout.String() + srv.stderr.String()
	wantText(t, shown["the log"], "shared cache does not answer")
	must(t, filepath.WalkDir(filepath.Join(shop.dir, ".assort"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil && entry.Type().IsRegular() && info.Mode().Perm()&0o044 != 0 {
			text, _ := os.ReadFile(path)
			shown["the file "+path+", which others can read,"] = string(text)
		}
		return err
	}))
	for where, text := range shown {
		wantNoSecret(t, where, text, made...)
	}
}
