package e2e

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/enginetest"
	servers "github.com/assort-dev/assort/internal/fleet"
)

// relay passes connections on to an address until it is cut.
type relay struct {
	net.Listener
	open atomic.Pointer[context.Context]
	cut  context.CancelFunc
}

func newRelay(t *testing.T, to string) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	r := &relay{Listener: listener}
	r.mend()
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			open := *r.open.Load()
			far, err := new(net.Dialer).DialContext(open, "tcp", to)
			if err != nil {
				near.Close()
				continue
			}
			end := func() { near.Close(); far.Close() }
			context.AfterFunc(open, end)
			go func() { _, _ = io.Copy(near, far); end() }()
			go func() { _, _ = io.Copy(far, near); end() }()
		}
	}()
	return r
}

func (r *relay) mend() {
	open, cut := context.WithCancel(context.Background())
	r.cut = cut
	r.open.Store(&open)
}

// variant writes the fleet's config with some sections replaced, and returns the flags that name it.
func (f *fleet) variant(name string, sections object) []string {
	config, other := maps.Clone(f.config), *f.shop
	maps.Copy(config, sections)
	other.dir = f.t.TempDir()
	other.configure(config)
	f.write(map[string]string{name: other.read("assort.yaml")})
	return []string{"--config", name}
}

func TestSeveralServersAnswerAsOne(t *testing.T) {
	t.Parallel()
	var received output
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&received, r.Body) }))
	defer receiver.Close()
	cluster := enginetest.StartCluster(t, 2, 2)
	shards := cluster.Config()
	f := newFleet(t, object{
		"clickhouse": object{"addresses": shards.Addresses, "cluster": shards.Cluster, "database": shards.Database, "user": shards.User, "password": shards.Password},
		"streams":    []object{{"name": "meters", "key": "meter", "time": "at", "lookup": []object{{"path": "sites.csv", "key": "meter"}}}},
		"sources":    []object{{"name": "sales", "path": "sales.csv", "key": "sku", "time": "at", "features": object{"sold": object{"fn": "count"}}}},
		"rollups":    object{"sources": object{"sales": [][]string{{"rank"}}}},
	})
	f.write(map[string]string{"sales.csv": "sku,at\np01,2026-02-20 10:00:00\np02,2026-02-21 10:00:00\n", "sites.csv": "meter,site\nm,north\n"})
	database, err := url.Parse(f.postgres)
	must(t, err)
	line := newRelay(t, database.Host)
	database.Host = line.Addr().String()
	a, b, c := f.add("a"), f.add("b"), f.add("c", f.variant("c.yaml", object{"metadata": object{"url": database.String()}})...)

	// Whatever was acknowledged at b shows there at once, and at the others within the bound.
	everywhere := func(check func(s *server)) {
		t.Helper()
		check(b)
		time.Sleep(servers.MaxLag)
		check(c)
		check(a)
	}
	wantFields(t, "the servers", b.call("GET /servers", nil), "{servers: [{leader: true, state: serving}, {leader: false, self: true}, {leader: false, self: false}]}")
	b.call("PUT /webhooks/ops", object{"url": receiver.URL, "events": []string{"pool.published"}})
	b.build("2026-03-01")
	f.run("pools", "save", "top", "--rule", "stock > 0", "--sort", "-stock,rank", "--limit", "3", "--data", "b")
	f.run("pools", "publish", "top", "--data", "b")
	b.call("PUT /pools/low", object{"rule": "rank < 3", "sort": []string{"rank"}})
	b.call("POST /pools/low/publish", object{})
	feed := b.call("GET /pools/top/members", nil)["changes_after"]
	b.call("POST /streams/meters/rows", []object{{"meter": "m", "at": "2026-03-01 10:00:00", "reading": 5}})
	sent := time.Now()
	b.call("POST /live", object{"updates": []object{{"key": "p00", "tags": object{"stock": 0}}, {"key": "p30", "tags": object{"stock": 9}}}})
	if time.Since(sent) >= time.Second { // after which an update no longer waits for the pools
		b.await("the pool has followed", func() bool {
			return strings.Contains(fmt.Sprint(b.call("POST /membership", object{"keys": []string{"p30"}})), "top")
		})
	}
	everywhere(func(s *server) {
		wantFields(t, "membership", s.call("POST /membership", object{"keys": []string{"p00", "p30"}}), "{members: {p00: [low], p30: [top]}}")
		for _, engine := range engines {
			wantFields(t, engine, s.call("POST /select", object{"rule": "stock != 1", "engine": engine}), "{count: 2}")
		}
		wantFields(t, "the order", s.call("GET /pools/top/members", nil), "{keys: [p30, p01, p02]}")
		wantFields(t, "the feed", s.call(fmt.Sprint("GET /pools/top/changes?after=", feed), nil), "{changes: [{key: p00, member: false}, {key: p30, member: true}]}")
		wantMeters(s)
	})

	// Cursors go from server to server, past an update and a publish.
	moved, fixed := b.call("GET /pools/top/members?limit=1", nil)["next"], b.call("GET /pools/low/members?limit=1", nil)["next"]
	page := object{"rule": "rank >= 38", "sort": []string{"rank"}, "limit": 1}
	page["cursor"] = b.call("POST /select", page)["next"]
	inPool := object{"pool": "top", "sort": []string{"rank"}, "limit": 2}
	inPool["cursor"] = b.call("POST /select", inPool)["next"]
	b.call("POST /live", object{"updates": []object{{"key": "p20", "tags": object{"stock": 5}}}})
	f.write(map[string]string{"products.csv": fleetCatalogue(fleetProducts + 1)})
	b.build("2026-03-02")
	f.run("pools", "unpublish", "low", "--data", "b")
	everywhere(func(s *server) {
		wantFields(t, "the new build", s.call("POST /select", object{}), "{count: 41}")
		wantFields(t, "membership", s.call("POST /membership", object{"keys": []string{"p00", "p20"}}), "{members: {p00: [], p20: [top]}}")
		wantFields(t, "a live pool's cursor", s.call(fmt.Sprint("GET /pools/top/members?cursor=", moved), nil), "{keys: [p01, p02]}")
		wantFields(t, "a pool's cursor", s.call(fmt.Sprint("GET /pools/low/members?cursor=", fixed), nil), "{keys: [p01, p02]}")
		wantFields(t, "a page's cursor", s.call("POST /select", page), "{count: 2, items: [{key: p39}]}")
		wantFields(t, "a cursor within a pool", s.call("POST /select", inPool), "{count: 3, items: [{key: p30}]}")
	})
	b.await("it uses the leader's rollups", func() bool {
		answer := b.call("POST /query", object{"source": "sales", "dimensions": []string{"rank"}, "cache": false, "measures": []object{{"name": "n", "fn": "count"}}})
		wantFields(t, "the sales", answer, "{total: {n: 2}}")
		return answer["rollup"] != nil
	})
	b.call("PUT /pools/launch", object{"rule": "rank = 7", "starts": time.Now().Add(2 * time.Second).Format(time.RFC3339)})
	b.call("POST /pools/launch/publish", object{})
	c.await("a pool has started", func() bool {
		return strings.Contains(fmt.Sprint(c.call("POST /membership", object{"keys": []string{"p07"}})), "launch")
	})
	a.await("the webhooks have come", func() bool { return strings.Contains(received.String(), `"pool":"launch"`) })
	if sent := strings.Count(received.String(), `"type":"pool.published"`); sent != 3 {
		t.Errorf("three publishes sent %d webhooks", sent)
	}

	// A token works everywhere from the first, and nowhere once it is revoked, even at a server that cannot hear of that.
	token := b.call("POST /tokens", object{"name": "mailer", "role": "viewer"})
	wantStatus := func(s *server, want ...int) {
		t.Helper()
		holder := *s
		holder.token = fmt.Sprint(token["token"])
		if status, answer := holder.try("POST /membership", object{"keys": []string{"p20"}}); !slices.Contains(want, status) {
			t.Errorf("got %d %v, want %v", status, answer, want)
		}
	}
	wantStatus(c, http.StatusOK)
	line.cut()
	b.send(fmt.Sprint("DELETE /api/v1/tokens/", token["id"]), nil)
	everywhere(func(s *server) {
		if s == c {
			wantStatus(s, http.StatusServiceUnavailable)
		} else {
			wantStatus(s, http.StatusUnauthorized)
		}
	})
	if status, _ := c.send("GET /readyz", nil); status != http.StatusServiceUnavailable {
		t.Errorf("a server that is cut off is ready: %d", status)
	}
	line.mend()
	c.await("it is ready again", func() bool { status, _ := c.send("GET /readyz", nil); return status == http.StatusOK })
	wantStatus(c, http.StatusUnauthorized)

	wantText(t, f.run("servers", "--data", "b"), "leader    serving", "(this one)")
	wantText(t, fmt.Sprint(b.call("GET /doctor", nil)), "leads, of 3 running")
	wantText(t, f.run("audit", "--data", "b"), "local:")
	checkNothingIsTakenOnTrust(t, b, a)
	f.checkStrangersAreRefused()

	// The leader writes nothing more to ClickHouse, and so leaves the dead copy on its list.
	cluster.Kill(0, 0)
	late := f.add("d", f.variant("zone.yaml", object{"timezone": "Asia/Shanghai", "servers": object{"revision": 1, "drain": "0s", "term": longTerm}})...)
	wantMeters(late)
	wantFields(t, "the shards", late.call("POST /select", object{"rule": "stock != 1", "engine": "clickhouse"}), "{count: 3}")
	wantText(t, fmt.Sprint(late.call("GET /doctor", nil)), "differs from the leader's in: timezone")
}

func wantMeters(s *server) {
	s.t.Helper()
	query := object{"source": "meters", "dimensions": []string{"site"}, "measures": []object{{"name": "n", "fn": "count"}}}
	wantFields(s.t, "the stream", s.call("POST /query", query), "{rows: [{site: north, n: 1}]}")
}

// checkNothingIsTakenOnTrust sends, as a client, what servers send each other.
func checkNothingIsTakenOnTrust(t *testing.T, follower, leader *server) {
	follower.call("POST /users", object{"name": "ann", "password": "some plain words", "role": "viewer"})
	for _, s := range []*server{follower, leader} {
		claim := http.Header{"Assort-Local": {":root"}, "Assort-Client": {"192.0.2.7"}, "Content-Type": {"application/json"}}
		claim["Connection"], claim["Upgrade"] = []string{"Upgrade"}, []string{"h2c"} // as Java's client sends
		send := func(method, path, body string, want int) []*http.Cookie {
			request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
			must(t, err)
			request.Header = claim
			response, err := http.DefaultClient.Do(request)
			must(t, err)
			if response.Body.Close(); response.StatusCode != want {
				t.Fatalf("%s %s: got %d, want %d", method, path, response.StatusCode, want)
			}
			return response.Cookies()
		}
		send(http.MethodGet, "/api/v1/users", "", http.StatusUnauthorized)
		send(http.MethodPost, "/auth/sign-in", strings.Repeat(" ", 9<<10), http.StatusRequestEntityTooLarge)
		session := send(http.MethodPost, "/auth/sign-in", `{"name": "ann", "password": "some plain words"}`, http.StatusOK)[0]
		claim.Set("Cookie", session.Name+"="+session.Value)
		send(http.MethodGet, "/api/v1/pools", "", http.StatusOK)
		send(http.MethodGet, "/api/v1/users", "", http.StatusForbidden)
		if _, audit := s.send("GET /api/v1/audit?limit=1", nil); !strings.Contains(audit, "from 127.0.0.1") {
			t.Errorf("the sign-in is recorded as %s", audit)
		}
		if _, me := s.send("GET /api/v1/me", nil); !strings.Contains(me, "token:admin") {
			t.Errorf("got %s", me)
		}
	}

	// The test's own server lends a certificate that the fleet does not know.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	stranger := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true, Certificates: lender.TLS.Certificates}}}
	address := leader.call("GET /servers", nil)["servers"].([]any)[0].(object)["address"]
	if response, err := stranger.Get(fmt.Sprint("https://", address, "/healthz")); err == nil {
		response.Body.Close()
		t.Errorf("the servers' own port answered a stranger: %s", response.Status)
	}
}

func (f *fleet) checkStrangersAreRefused() {
	serve := []string{"serve", "--listen", "127.0.0.1:0", "--data", "d"}
	for refusal, args := range map[string][]string{
		"in: timezone; give every server the same": slices.Concat(serve, f.variant("zone.yaml", object{"timezone": "Asia/Shanghai"})),
		"its ClickHouse is embedded":               slices.Concat(serve, f.variant("embedded.yaml", object{"clickhouse": object{}})),
		"it is a command":                          {"tags", "--data", "d"},
	} {
		wantText(f.t, f.refuse(args...), refusal)
	}
}
