package tosql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

func TestCodesTakeTheCheapestForm(t *testing.T) {
	storage := tags.DictionaryStorage(strings.Split("abcdefghijklmnopqrstuvwxyz", ""))
	storage.Column = "t1"
	env := rule.Env{Catalogue: tags.NewCatalogue(
		&tags.Tag{Name: "one", Type: tags.String, Storage: storage},
		&tags.Tag{Name: "many", Type: tags.List, Storage: storage},
	)}
	scattered := "('a', 'b', " + repeat(8, ", ", func(i int) string { return fmt.Sprintf("'%c'", 'd'+2*i) }) + ")"
	for text, want := range map[string]string{
		"one = 'b'":                    "(t1 = 2)",
		"one < 'd'":                    "(t1 BETWEEN 1 AND 3)",
		"one > 'd'":                    "(t1 >= 5)",
		"one in ('a', 'c')":            "(t1 IN (1, 3))",
		"one not in ('a', 'b', 'z')":   "(NOT ((t1 BETWEEN 1 AND 2) OR (t1 = 26)))",
		"one in " + scattered:          "(t1 IN (1, 2, 4, 6, 8, 10, 12, 14, 16, 18))",
		"one = 'unknown'":              "0",
		"many is not missing":          "(NOT empty(t1))",
		"many has any ('a', 'c')":      "hasAny(t1, [1, 3])",
		"many has any ('a', 'b', 'c')": "arrayExists(item -> (item BETWEEN 1 AND 3), t1)",
	} {
		if got := where(t, text, env); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}
