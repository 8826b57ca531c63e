package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
)

// shopMidBuild has published a small build, and has a large file waiting for the next.
func shopMidBuild(t *testing.T) *shop {
	shop := smallShop(t)
	shop.run("build", "--day", "2026-03-01")
	var large strings.Builder
	large.WriteString("sku,title,brand,price\n")
	for i := range 400_000 {
		fmt.Fprintf(&large, "k%d,Product number %d,b%d,%d.5\n", i, i, i%50, i%1000)
	}
	shop.write(map[string]string{"products.csv": large.String()})
	return shop
}

// tables lists the tables of one build, but for its rejects, which are kept on purpose.
func (s *shop) tables(db *clickhouse.DB, build int) (names []string) {
	var name string
	must(s.t, db.Each(s.t.Context(), "SHOW TABLES", func() error {
		if strings.HasPrefix(name, fmt.Sprintf("b%d_", build)) && !strings.Contains(name, "_"+generation.RejectsRole) {
			names = append(names, name)
		}
		return nil
	}, &name))
	return names
}

func (s *shop) indices() []string {
	response, err := http.Get(s.searchURL + "/_cat/indices/" + s.prefix + "*?h=index&s=index")
	must(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(s.t, err)
	return strings.Fields(string(text))
}

func TestInterruptedBuildLeavesYesterdayServedAndNoDebris(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "cancelled": syscall.SIGINT} {
		t.Run(name, func(t *testing.T) {
			shop := shopMidBuild(t)
			db, err := clickhouse.Open(t.Context(), shop.clickHouse)
			must(t, err)
			defer db.Close()
			yesterday := shop.indices()

			build := shop.start("build", "--day", "2026-03-02", "--force")
			build.await("it has a table", func() bool { return len(shop.tables(db, 2)) > 0 })
			wantFields(t, "a selection during the build", shop.json("select"), `{count: 4, day: "2026-03-01"}`)
			build.await("it has an index", func() bool { return len(shop.indices()) > len(yesterday) })
			if build.end(signal) == 0 {
				t.Fatal("the build ended before it could be interrupted")
			}

			for _, engine := range engines {
				wantFields(t, engine, shop.json("select", "--engine", engine), `{count: 4, day: "2026-03-01"}`)
			}
			wantFields(t, "the builds", shop.json("builds"), `{builds: [{id: 2, state: failed}, {id: 1, serving: true}]}`)
			server := shop.serve("serve")
			server.await("the debris is gone", func() bool {
				return len(shop.tables(db, 2)) == 0 && slices.Equal(shop.indices(), yesterday)
			})
			wantFields(t, "after the sweep", server.call("POST /select", object{"engine": "search"}), `{count: 4}`)
		})
	}
}

func TestInterruptedCommandCancelsTheServersBuild(t *testing.T) {
	shop := shopMidBuild(t)
	server := shop.serve("serve")
	build := shop.start("build", "--day", "2026-03-02", "--force")
	build.await("it reads", func() bool { return strings.Contains(build.stderr.String(), "read sources") })
	build.end(syscall.SIGINT)
	wantFields(t, "the build", server.call("GET /builds/2", nil), `{state: failed, error: cancelled on request}`)
}
