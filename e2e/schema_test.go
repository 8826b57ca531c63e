package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
)

func TestTablesThatHaveDriftedAreReportedAndMendedWithoutLoss(t *testing.T) {
	t.Parallel()
	config := object{
		"products": object{"path": "products.csv", "key": "sku"}, "search": object{"enabled": false},
		"sources": []object{{"name": "sales", "path": "sales.csv", "key": "sku", "time": "at", "features": object{"buyers": object{"fn": "count_distinct", "of": "buyer"}}}},
		"streams": []object{{"name": "views", "key": "sku", "time": "at"}},
	}
	shop := newShop(t, config, map[string]string{"products.csv": "sku,price\na,1\nb,2\n", "sales.csv": "sku,at,buyer\na,2026-02-28,ann\n"})
	db, err := clickhouse.Open(t.Context(), shop.clickHouse)
	must(t, err)
	defer db.Close()
	alter := func(pattern, change string) (table string) {
		must(t, db.Row(t.Context(), "SELECT min(name) FROM system.tables WHERE database = currentDatabase() AND match(name, '"+pattern+"')", &table))
		must(t, db.Exec(t.Context(), "ALTER TABLE "+table+" "+change))
		return table
	}
	server := shop.serve("serve")
	drift := func() (found []string) {
		for _, finding := range server.call("GET /doctor", nil)["findings"].([]any) {
			if f := finding.(object); f["check"] == "clickhouse" && strings.Contains(fmt.Sprint(f["detail"]), " on "+shop.clickHouse.Addresses[0]) {
				found = append(found, fmt.Sprint(f["status"], ": ", f["detail"], "; ", f["fix"]))
			}
		}
		return found
	}
	view := func() {
		server.call("POST /streams/views/rows", []object{{"sku": "a", "at": "2026-03-01 10:00:00", "seconds": 3}})
	}
	server.build("2026-03-01")
	view()
	if found := drift(); found != nil {
		t.Fatalf("fresh tables have drifted: %q", found)
	}

	alter("^visitors_", "ADD COLUMN spare UInt8")
	alter("^rows_", "ADD COLUMN idle String")
	alter("^stream_", "ADD COLUMN gap String")
	numbers := alter("^numbers_", "ADD COLUMN note String DEFAULT 'kept'")
	wantText(t, strings.Join(drift(), "\n"), "column spare", "column idle", "column gap", "failure: table "+numbers, "the next build mends it")
	report := server.build("2026-03-02")
	wantFields(t, "a build that would lose the notes", report, `{state: failed}`)
	wantText(t, fmt.Sprint(report["error"]), "add "+numbers+".note to clickhouse.discard_columns")
	wantText(t, fmt.Sprint(report["warnings"]), "column spare", "column idle", "mended")
	must(t, db.Exec(t.Context(), "SELECT note FROM "+numbers))

	server.end(syscall.SIGTERM)
	shop.write(map[string]string{"assort.yaml": strings.Replace(shop.read("assort.yaml"), "clickhouse:\n", "clickhouse:\n    discard_columns: ["+numbers+".note]\n", 1)})
	server = shop.serve("serve")
	view()
	wantFields(t, "the next build", server.build("2026-03-02"), `{state: published}`)
	if found := drift(); found != nil {
		t.Errorf("still: %q", found)
	}
	earlier := alter("^b1_.*_day$", "ADD COLUMN late UInt8")
	wantText(t, strings.Join(drift(), "\n"), "warning: table "+earlier)
}
