package e2e

import (
	"encoding/json"
	"flag"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/client"
)

var newFixture = flag.String("new-fixture", "", "keep a data folder of this version in testdata/upgrade, under this `name`")

// recorded are the commands whose answers a fixture keeps, and the part of each that must never change.
var recorded = map[string]string{
	"select --columns * --sort price":                         "items",
	"query --source traffic --by brand --measure sum:amount":  "rows",
	"query --source traffic --measure count_distinct:visitor": "rows",
	"query --source meters --by site --measure sum:litres":    "rows",
	"views run visits":                                            "rows",
	"pools members summer --day 2026-03-01":                       "keys",
	"pools members summer --day 2026-03-02":                       "keys",
	"pools members june --columns price":                          "items",
	"pools versions summer":                                       "versions",
	"pools history summer":                                        "days",
	"select --pool summer --day 2026-03-01 --columns stock,title": "items",
	"proposals list june":                                         "proposals",
	"users list":                                                  "users",
	"builds show 1":                                               "sources",
}

func (s *shop) recordedAnswers() object {
	answers := object{}
	for command, part := range recorded {
		if answers[command] = s.json(strings.Fields(command)...)[part]; answers[command] == nil {
			s.t.Fatalf("the answer to %s has no %s", command, part)
		}
	}
	return answers
}

func tar(t *testing.T, args ...string) {
	t.Helper()
	if said, err := exec.Command("tar", args...).CombinedOutput(); err != nil {
		t.Fatalf("tar %v: %v\n%s", args, err, said)
	}
}

func makeFixture(t *testing.T, path string) {
	shop := emptyShop(t)
	const forEver = "search: {enabled: false}\nsnapshots: {keep: 9999w}\npools: {keep_changes: 9999w}\n"
	shop.write(map[string]string{"assort.yaml": readPage(t, "testdata/manual/assort.yaml") + forEver})
	_, err := shop.shell(readPage(t, "testdata/manual/setup.sh") + readPage(t, "testdata/upgrade/fill.sh"))
	must(t, err)
	answers, err := json.MarshalIndent(shop.recordedAnswers(), "", " ")
	must(t, err)
	shop.write(map[string]string{"answers.json": string(answers)})
	// Logs, and the files that each start writes afresh, only tell of the machine that made them.
	tar(t, "-C", shop.dir, "-czf", path, "--owner=0", "--group=0", "--exclude=*.log", "--exclude=password", "--exclude=*.xml", "--exclude=system", "--exclude=system.sql", ".")
}

// Each fixture is a shop's folder as one version left it. They are only ever added to.
func TestWhatEarlierVersionsStoredOpensWhole(t *testing.T) {
	t.Parallel()
	if *newFixture != "" {
		makeFixture(t, filepath.Join("testdata/upgrade", *newFixture+".tar.gz"))
	}
	fixtures, err := filepath.Glob("testdata/upgrade/*.tar.gz")
	if len(fixtures) == 0 {
		t.Fatalf("there are no fixtures: %v", err)
	}
	for _, fixture := range fixtures {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			shop := emptyShop(t)
			tar(t, "-C", shop.dir, "-xzf", fixture)
			var want object
			must(t, client.Decode([]byte(shop.read("answers.json")), &want))
			served := shop.serve("serve")
			if diff := mismatch(want, shop.recordedAnswers()); diff != "" {
				t.Errorf("(-then +now):\n%s", diff)
			}
			wantFields(t, "the next build", served.build("2026-03-03"), "{state: published, products: 5}")
			wantFields(t, "live values", served.call("POST /select", object{"rule": "stock in (0, 39)"}), "{count: 3}")
			served.token = strings.TrimSpace(shop.read("token.txt"))
			wantFields(t, "a stored token", served.call("GET /pools/summer/members", nil), "{day: '2026-03-03'}")
		})
	}
}
