package api

import (
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/rule"
)

// sourceStrings returns the string literals of the product's own code.
func sourceStrings(t *testing.T) map[string]bool {
	found, module := map[string]bool{}, os.DirFS(filepath.Join("..", ".."))
	err := fs.WalkDir(module, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := entry.Name()
		if entry.IsDir() && path != "." && (name == "node_modules" || name[0] == '.') {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || name == "reasoncodes.go" {
			return nil
		}
		source, err := fs.ReadFile(module, path)
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
		for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
			if text, err := strconv.Unquote(literal); kind == token.STRING && err == nil {
				found[text] = true
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestEveryCodeIsOfAMessageThatIsStillSaid(t *testing.T) {
	said := sourceStrings(t)
	for format, entry := range reasonCodes {
		if !said[format] {
			t.Errorf("%s: nothing says %q any more; give reasoncodes.go its new wording", entry, format)
		}
		if names, values := len(strings.Fields(entry))-1, len(verbsOf(format)); names != values {
			t.Errorf("%s: %d names for the %d values of %q", entry, names, values, format)
		}
	}
}

func TestAReasonHoldsTheValuesOfItsMessage(t *testing.T) {
	type values = map[string]string
	noPool := func(name string) error {
		return fault.NotFound("there is no pool %.80q%s", name, suggest.Hint(name, []string{`夏 "sale"`}))
	}
	_, unfinished := rule.Parse("price <")
	for name, c := range map[string]struct {
		err  error
		want *Reason
	}{
		"names come without their quotes": {noPool(`夏 "sole"`), &Reason{Code: "unknown_pool", Params: values{"pool": `夏 "sole"`, "nearest": `夏 "sale"`}}},
		"a long value is cut":             {noPool(strings.Repeat("x", 500)), &Reason{Code: "unknown_pool", Params: values{"pool": strings.Repeat("x", 80)}}},
		"what wraps a message is its place": {
			fmt.Errorf("save: %w", fault.Invalid("caps[%d]: %w", 1, noPool("x"))),
			&Reason{Code: "unknown_pool", Place: "save: caps[1]", Params: values{"pool": "x"}},
		},
		"a part has its own code": {fault.Invalid("rule: %w", unfinished), &Reason{
			Code: "expected_at_end", Place: "rule", Params: values{"what": "a value such as 10, 'Acme', true or today"},
			Parts: map[string]*Reason{"what": {Code: "a_value"}},
		}},
		"a rare message has none":    {fault.Invalid("odd: %w", errors.New("rare")), nil},
		"a failure of ours has none": {errors.New("broken"), nil},
	} {
		if diff := cmp.Diff(c.want, reasonOf(c.err), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
