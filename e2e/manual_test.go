package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/config"
)

// documentedURL is where the docs say that a server is.
const documentedURL = "http://127.0.0.1:8080"

// block is a fenced example.
type block struct{ page, language, text string }

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func manualPages(t *testing.T) []string {
	t.Helper()
	pages, err := filepath.Glob("../docs/*.md")
	must(t, err)
	return append(pages, "../README.md", "../CHANGELOG.md")
}

func blocksOf(t *testing.T, pages ...string) (blocks []block) {
	t.Helper()
	for _, page := range pages {
		for _, match := range fencedBlock.FindAllStringSubmatch(readPage(t, page), -1) {
			blocks = append(blocks, block{filepath.Base(page), match[1], match[2]})
		}
	}
	return blocks
}

// shell runs a script as a reader would, with assort on the PATH, and returns what it prints.
func (s *shop) shell(script string, env ...string) (string, error) {
	var results, notes strings.Builder
	command := exec.Command("bash", "-euo", "pipefail", "-c", script)
	command.Dir, command.Stdout, command.Stderr = s.dir, &results, &notes
	command.Env = append(append(os.Environ(), env...), app.TokenVariable+"="+s.token, "TEST_PASSWORD="+s.clickHouse.Password,
		"no_proxy=127.0.0.1", "PATH="+filepath.Dir(program)+string(os.PathListSeparator)+os.Getenv("PATH"))
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("%s\n%w: %s%s", script, err, &results, &notes)
	}
	return results.String(), nil
}

// A text block is what the block before it must print, with … for anything.
func TestTheTutorialWorksAsWritten(t *testing.T) {
	t.Parallel()
	shop := newShop(t, object{"search": object{"enabled": false}}, nil)
	must(t, os.Rename(filepath.Join(shop.dir, "assort.yaml"), filepath.Join(shop.dir, "engines.yaml")))
	var (
		served  *server
		printed string
		last    block
		err     error
	)
	for _, b := range blocksOf(t, "../docs/tutorial.md") {
		switch {
		case b.text == "assort serve\n":
			served = shop.serve("serve")
		case b.language == "sh":
			script := strings.Replace(b.text, "stock.csv\nassort build", "stock.csv\ncat engines.yaml >> assort.yaml\nassort build", 1)
			if served != nil {
				script = strings.ReplaceAll(script, documentedURL, served.url)
			}
			printed, err = shop.shell(script)
			must(t, err)
			last = b
		default:
			want := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(b.text), "…", ".*") + "$")
			if served != nil { // a pool follows a live update a moment later
				served.await("it prints "+b.text, func() bool {
					printed, err = shop.shell(last.text)
					return err == nil && want.MatchString(printed)
				})
			} else if !want.MatchString(printed) {
				t.Errorf("%sprints:\n%sand the tutorial has:\n%s", last.text, printed, b.text)
			}
		}
	}
	wantText(t, printed, `"keys":["0300","0042"]`)
}

// onlyParsed stands before each example. It checks just the flags of commands
// that would not end, take long, or need another machine or a held build.
const onlyParsed = `assort() {
	case "$*" in
	demo* | serve | "serve --listen"* | bench* | init* | restore*--data* | "builds release"* | "builds rollback"* | clusters\ *) command assort "$@" --help ;;
	*) command assort "$@" ;;
	esac
}
`

// notAssorts matches the examples that drive other programs.
var notAssorts = regexp.MustCompile(`(?m)^(docker|go|make|cd) `)

func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	var settings object
	must(t, yaml.Unmarshal([]byte(readPage(t, "testdata/manual/assort.yaml")), &settings))
	settings["search"] = object{"enabled": false}
	shop := newShop(t, settings, nil)
	_, err := shop.shell(readPage(t, "testdata/manual/setup.sh"))
	must(t, err)
	served := shop.serve("serve")
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	// The examples' build 12 is this shop's first, and their deadline has to lie ahead.
	here := strings.NewReplacer(documentedURL, served.url, "curl ", "curl --fail ", "acme.xlsx", "acme.csv", " 12 ", " 1 ", "2026-05-20", "2099-05-20", "2026-06-01T", "2099-06-01T",
		"assort build  ", "assort build --day 2026-03-01 ", "assort build --force", "assort build --day 2026-03-01 --force",
		"assort build --skip", "assort build --day 2026-03-01 --skip", "assort users add", "echo a-long-enough-password | assort users add")

	pages := slices.DeleteFunc(manualPages(t), func(page string) bool {
		return slices.Contains([]string{"tutorial.md", "integrating.md"}, filepath.Base(page))
	})
	for _, b := range blocksOf(t, pages...) {
		if name := regexp.MustCompile(`^# (\w+\.yaml)\n`).FindStringSubmatch(b.text); name != nil {
			shop.write(map[string]string{name[1]: here.Replace(b.text)})
		}
		if b.language != "sh" || notAssorts.MatchString(b.text) {
			continue
		}
		if _, err := shop.shell(onlyParsed+here.Replace(b.text), "TOKEN="+shop.token, "HOOK_URL="+receiver.URL); err != nil {
			t.Errorf("%s: %v", b.page, strings.TrimPrefix(err.Error(), onlyParsed))
		}
	}
	for _, b := range blocksOf(t, "../docs/pools.md") {
		if b.language == "yaml" && isPoolDefinition(b.text) {
			shop.write(map[string]string{"example.yaml": b.text})
			shop.run("pools", "save", "example", "--file", "example.yaml")
		}
	}
}

func isPoolDefinition(text string) bool { return regexp.MustCompile(`(?m)^rule: `).MatchString(text) }

func TestTheManualsSettingsExist(t *testing.T) {
	schema, err := config.Schema().Resolve(nil)
	must(t, err)
	for _, b := range blocksOf(t, manualPages(t)...) {
		if b.language != "yaml" || isPoolDefinition(b.text) {
			continue
		}
		if strings.HasPrefix(b.text, "    ") { // more keys of the page's first example
			b.text = strings.TrimSuffix(b.page, ".md") + ":\n  - name: first\n" + b.text
		}
		var settings object
		if err = yaml.Unmarshal([]byte(b.text), &settings); err == nil {
			err = schema.Validate(settings)
		}
		if err != nil {
			t.Errorf("%s: %v\n%s", b.page, err, b.text)
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, page := range manualPages(t) {
		for _, match := range link.FindAllStringSubmatch(fencedBlock.ReplaceAllString(readPage(t, page), ""), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(readPage(t, target), -1), func(found []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-") == match[2]
			}) {
				t.Errorf("%s: %s has no heading for #%s", page, target, match[2])
			}
		}
	}
}
