package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/kafka/kafkatest"
	"github.com/assort-dev/assort/internal/meta/metatest"
)

// diagnose returns a line for each finding: its check, status and detail.
func (s *shop) diagnose(wantCode int) (lines string) {
	s.t.Helper()
	p := s.start("doctor", "--json")
	if code := p.wait(); code != wantCode {
		s.t.Errorf("doctor ended with %d:\n%s%s", code, &p.stdout, &p.stderr)
	}
	var diagnosis struct {
		Findings []struct{ Check, Status, Detail, Fix string }
	}
	must(s.t, client.Decode([]byte(p.stdout.String()), &diagnosis))
	for _, f := range diagnosis.Findings {
		if lines += fmt.Sprintln(f.Check, f.Status, f.Detail); (f.Fix == "") != (f.Status == "ok") {
			s.t.Errorf("%+v: just the findings that are not ok have a fix", f)
		}
	}
	return lines
}

// deadEnd returns the address of a server that hangs up on everyone.
func deadEnd(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestDoctorFollowsAShopOnPostgreSQL(t *testing.T) {
	t.Parallel()
	url := metatest.Postgres(t, t.TempDir())
	config := object{
		"products": object{"path": "products.csv", "key": "sku"}, "tags": object{"stock": object{"live": true}},
		"metadata": object{"url": url}, "live": object{"kafka": object{"brokers": kafkatest.Start(t, "stock").Config.Brokers, "topic": "stock"}},
	}
	shop := newShop(t, config, map[string]string{"products.csv": "sku,stock\na,1\nb,2\n"})
	wantText(t, shop.diagnose(0), "config ok", "metadata ok PostgreSQL", "no schema yet", "inputs ok products", "generation warning no build", "kafka ok topic stock")
	if _, err := os.Stat(filepath.Join(shop.dir, ".assort")); err == nil {
		t.Error("doctor made a data folder")
	}

	server := shop.serve("serve")
	server.build("2026-03-01")
	wantText(t, shop.diagnose(0), "clickhouse ok ClickHouse 2", "has all its columns and rows", "search ok OpenSearch", "generation warning build 1 is of 2026-03-01", "live ok clickhouse")
	metatest.Disconnect(t, url)
	server.await("it has connected again", func() bool {
		status, _ := server.try("PUT /teams/toys", object{})
		return status < 300
	})

	db := shop.openClickHouse()
	var table string
	must(t, db.Row(t.Context(), "SELECT name FROM system.tables WHERE database = currentDatabase() AND endsWith(name, '_day')", &table))
	must(t, db.Exec(t.Context(), "TRUNCATE TABLE "+table))
	shop.write(map[string]string{"assort.yaml": "prodcts: {}\n"})
	wantText(t, shop.diagnose(1), "config failure", "prodcts", "clickhouse failure the table of build 1 has 0 rows for 2 products")
	shop.refuse("backup", "shop.backup")
	if _, err := os.Stat(filepath.Join(shop.dir, "shop.backup")); err == nil {
		t.Error("a backup of a damaged table was kept")
	}

	server.end(syscall.SIGTERM)
	delete(config, "metadata")
	shop.configure(config)
	wantText(t, shop.refuse("tags"), "is in PostgreSQL, and the config has no metadata.url")
}

func TestDoctorGoesOnPastAllThatIsBroken(t *testing.T) {
	t.Parallel()
	shop, nowhere := emptyShop(t), deadEnd(t)
	wantText(t, shop.diagnose(1), "config failure there is no assort.yaml", "disk ")
	shop.configure(object{
		"products":   object{"path": "gone.csv", "key": "sku"},
		"metadata":   object{"url": "postgres://assort:hunter2@" + nowhere + "/assort"},
		"clickhouse": object{"addresses": []string{nowhere}, "password": "hunter2"},
		"search":     object{"urls": []string{"http://" + nowhere}, "user": "assort", "password": "hunter2"},
		"cache":      object{"redis": "redis://:hunter2@" + nowhere},
		"live":       object{"kafka": object{"brokers": kafkatest.Start(t, "stock").Config.Brokers, "topic": "stok"}},
	})
	found := shop.diagnose(1)
	wantText(t, found, "metadata failure", "clickhouse failure", "search warning", "inputs failure products", "kafka failure topic stok", "redis warning")
	if strings.Contains(found, "hunter2") {
		t.Errorf("a password is in:\n%s", found)
	}

	shop.write(map[string]string{"assort.yaml": "products: {path: products.csv, key: sku}\n", "products.csv": "sku\na\n"})
	bare := exec.Command(program, "doctor")
	bare.Dir, bare.Env = shop.dir, []string{"PATH=" + shop.dir, "ASSORT_CACHE=" + t.TempDir()}
	said, err := bare.Output()
	if err == nil {
		t.Error("doctor passed a machine that cannot install ClickHouse")
	}
	wantText(t, string(said), "npm", "fix: install Node.js", "micromamba")
}
