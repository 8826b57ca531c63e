package e2e

import (
	"go/ast"
	"go/build"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// limitsInCode gives, for each row of docs/limits.md, the constants behind its figures, in their order.
var limitsInCode = map[string]string{
	"A rule":                       "rule/internal/lex.MaxBytes",
	"Levels of brackets and `not`": "rule/internal/lex.MaxDepth",
	"Conditions":                   "rule.MaxConditions",
	"Values in all lists together": "rule.MaxValues",
	"Text after `contains`, `starts with` or `ends with`": "rule.MaxSearchLength",
	"A number":                           "rule/internal/lex.MaxDigits rule/internal/lex.MaxExponent",
	"Days in `within` and after `today`": "rule.MaxDays",
	"Operators in a formula":             "rule/formula.MaxOperators",
	"A body":                             "web/api.maxBody web/api.maxBodyValues",
	"The body of a sign-in":              "web/api.maxSignInBody",
	"An uploaded gzip file or workbook, unpacked": "widetable/records.MaxUnpacked",
	"Live updates in one request":                 "live.maxUpdates",
	"A live text or list":                         "live.maxTextBytes",
	"Rows for a stream in one request":            "ingest.MaxBody ingest.MaxRows ingest.maxCells",
	"Proposals in one request":                    "web/api.maxSubmission pool/proposals.MaxBatch",
	"One membership request":                      "pool.MaxMembershipKeys pool.MaxMembershipPairs",
	"A query":                                     "selection.MaxTime",
	"A query's memory on each ClickHouse server":  "selection.MaxMemory",
	"A page of products":                          "selection.MaxLimit selection.MaxCells",
	"Tags in a sort":                              "selection.MaxSort",
	"Parts of a score":                            "selection.MaxParts",
	"Suggested values of a tag":                   "selection.MaxValues",
	"A breakdown":                                 "olap.MaxDimensions olap.MaxMeasures",
	"Groups in an answer or an export":            "olap.MaxLimit",
	"Groups behind `fill` and `compare`":          "olap.maxGroups",
	"`top`":                                       "olap.MaxTop",
	"More like these":                             "selection/similar.MaxKeys selection/similar.MaxConditions selection/similar.MaxLimit",
	"Saved views":                                 "olap/views.mostEach olap/views.mostBytes",
	"Pools":                                       "pool.MaxPools",
	"A pool's name":                               "pool.MaxName",
	"A description or a note":                     "pool.MaxText",
	"Pinned keys, and blocked keys":               "pool.MaxKeys",
	"Caps":                                        "pool.MaxCaps pool.MaxOverrides",
	"A page of members or changes":                "pool.MaxPage",
	"A page of a diff":                            "snapshot.MaxDiffPage",
	"Joiners or leavers in a preview":             "pool.MaxSample",
	"Days in one request":                         "snapshot.MaxHistoryDays olap.MaxPerformanceDays",
	"Pools in an overlap":                         "snapshot.MaxOverlapPools",
	"A call for proposals":                        "pool/proposals.maxFields pool/proposals.maxConditions pool/proposals.maxMerchants",
	"A proposal's key or value":                   "pool/proposals.maxValue",
	"A page of proposals":                         "pool/proposals.maxPage",
	"A cell":                                      "widetable/records.MaxCellBytes",
	"A row":                                       "widetable/records.MaxRowBytes",
	"Levels of JSON objects":                      "widetable/records.MaxDepth",
	"A key":                                       "tags.MaxKeyBytes",
	"Columns of a file":                           "widetable/records.MaxColumns",
	"A source's workbook, unpacked":               "widetable/records.maxWorkbookBytes widetable/records.MaxUnpacked",
	"A Parquet or ORC file, for a ClickHouse that cannot read this machine's disk": "widetable.maxUploadBytes",
	"Tags":                                             "widetable.maxTags",
	"Leaves of the category tree":                      "widetable.maxLeaves",
	"Values of a source's `per`":                       "widetable.maxPerValues widetable.maxPerBytes",
	"Different days in a source":                       "widetable.maxDays",
	"Columns of a stream":                              "ingest.MaxColumns",
	"Products, over all builds":                        "math.MaxUint32",
	"Settings in `assort.yaml`, with aliases followed": "internal/config.mostNodes",
	"Tokens of one user":                               "internal/auth/people.mostTokens",
	"Webhook targets":                                  "internal/webhook.mostTargets",
}

var (
	limitRow = regexp.MustCompile(`(?m)^\| (.+) \| (\d[^;|]*).*\|$`)
	figure   = regexp.MustCompile(`(\d[\d,]*)(?: (KiB|MiB|GiB|seconds))?`)
	units    = map[string]int64{"": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "seconds": int64(time.Second)}
)

func TestThePageOfLimitsGivesTheCodesFigures(t *testing.T) {
	page, err := os.ReadFile("../docs/limits.md")
	must(t, err)
	stated, coded, source := map[string][]int64{}, map[string][]int64{}, constants{}
	for _, row := range limitRow.FindAllStringSubmatch(string(page), -1) {
		for _, found := range figure.FindAllStringSubmatch(row[2], -1) {
			n, err := strconv.ParseInt(strings.ReplaceAll(found[1], ",", ""), 10, 64)
			must(t, err)
			stated[row[1]] = append(stated[row[1]], n*units[found[2]])
		}
	}
	for what, names := range limitsInCode {
		for name := range strings.FieldsSeq(names) {
			path, name, _ := strings.Cut(name, ".")
			pkg, err := source.Import(path)
			must(t, err)
			declared, ok := pkg.Scope().Lookup(name).(*types.Const)
			if !ok {
				t.Fatalf("%s has no constant %s", path, name)
			}
			n, _ := constant.Int64Val(constant.ToInt(declared.Val()))
			coded[what] = append(coded[what], n)
		}
	}
	if diff := cmp.Diff(coded, stated); diff != "" {
		t.Errorf("(-code +page):\n%s", diff)
	}
}

// constants reads packages from their source, since most limits are not exported.
// Of other modules it knows only time and math, and so passes over type errors.
type constants map[string]*types.Package

func (c constants) Import(path string) (*types.Package, error) {
	path = strings.TrimPrefix(path, "github.com/assort-dev/assort/")
	if c[path] != nil {
		return c[path], nil
	}
	dir := filepath.Join("..", path)
	if path == "time" || path == "math" {
		root, err := exec.Command("go", "env", "GOROOT").Output()
		if err != nil {
			return nil, err
		}
		dir = filepath.Join(strings.TrimSpace(string(root)), "src", path)
	}
	found, err := build.ImportDir(dir, 0)
	if err != nil {
		return nil, err
	}
	positions, files := token.NewFileSet(), make([]*ast.File, len(found.GoFiles))
	for i, name := range found.GoFiles {
		if files[i], err = parser.ParseFile(positions, filepath.Join(dir, name), nil, parser.SkipObjectResolution); err != nil {
			return nil, err
		}
	}
	config := types.Config{Importer: c, IgnoreFuncBodies: true, Error: func(error) {}}
	c[path], _ = config.Check(path, positions, files, nil)
	return c[path], nil
}
