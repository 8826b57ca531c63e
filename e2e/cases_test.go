package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// A testCase is one entry of a file in testdata. It starts on empty data, with
// every tag indexed.
type testCase struct {
	Name   string
	Files  map[string]string // written beside assort.yaml
	Config object
	Steps  []step
}

// A step does one of Build, Write, Select and Call.
type step struct {
	Build  string            // the day of a forced build, which must publish
	Write  map[string]string // replaces files
	Select *string           // a rule, whose matches must be Keys in any order
	Keys   []string
	Call   string // a method and a path under /api/v1, whose answer must hold Want
	Body   object
	Want   any
	Error  *string // instead, the step must fail with this in its words
}

func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	for _, path := range paths {
		file, err := os.Open(path)
		must(t, err)
		decoder := yaml.NewDecoder(file)
		decoder.KnownFields(true)
		var cases []testCase
		must(t, decoder.Decode(&cases))
		must(t, file.Close())
		for _, c := range cases {
			t.Run(c.Name, func(t *testing.T) {
				t.Parallel()
				shop := newShop(t, c.Config, c.Files)
				server := shop.serve("serve")
				for _, step := range c.Steps {
					step.run(t, shop, server)
				}
			})
		}
	}
}

func (s step) run(t *testing.T, shop *shop, server *server) {
	switch {
	case s.Write != nil:
		shop.write(s.Write)
	case s.Build != "":
		report := server.build(s.Build)
		if s.Error != nil && report["state"] == "failed" {
			wantText(t, fmt.Sprint(report["error"]), *s.Error)
		} else if s.Error != nil || report["state"] != "published" {
			t.Fatalf("the build of %s is %v: %v", s.Build, report["state"], report["error"])
		}
	case s.Select != nil:
		s.Call, s.Body = "POST /select", object{"rule": *s.Select, "limit": 1000}
		keys := slices.Sorted(slices.Values(s.Keys)) // with no sort, products come by key
		items := []any{}
		for _, key := range keys {
			items = append(items, object{"key": key})
		}
		s.Want = object{"count": len(keys), "items": items}
		fallthrough
	case s.Call == "POST /select":
		for _, engine := range engines {
			body := object{"engine": engine}
			maps.Copy(body, s.Body)
			s.check(t, server, body)
		}
	case s.Body != nil:
		s.check(t, server, s.Body)
	default:
		s.check(t, server, nil)
	}
}

func (s step) check(t *testing.T, server *server, body any) {
	status, answer := server.try(s.Call, body)
	switch {
	case s.Error != nil:
		if status/100 != 4 || !strings.Contains(fmt.Sprint(answer["detail"]), *s.Error) {
			t.Errorf("%s %v: got %d %v; want a refusal with %q", s.Call, body, status, answer, *s.Error)
		}
	case status >= http.StatusMultipleChoices:
		t.Errorf("%s %v: %d %v", s.Call, body, status, answer)
	case s.Want != nil:
		if diff := mismatch(s.Want, answer); diff != "" {
			t.Errorf("%s %v (-want +got):\n%s", s.Call, body, diff)
		}
	}
}
