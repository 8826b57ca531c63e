package main

import (
	"strings"
	"testing"
)

func TestTableAlignsWideTextAndObeysNoControlCharacter(t *testing.T) {
	var out strings.Builder
	printTable(&out, []string{"title", "n"}, [][]any{{"牛奶糖", count(1200)}, {"a\nb\x1b\u202e", count(5)}})
	if want := "title       n\n牛奶糖  1,200\na b��       5\n"; out.String() != want {
		t.Errorf("got:\n%swant:\n%s", &out, want)
	}
}

func TestJSONKeepsItsMeaningWithoutControlCharacters(t *testing.T) {
	var out strings.Builder
	if err := printJSON(&out, []byte("{\"a\":\"奶\u009b\x7f\",\"n\":1.10}\n")); err != nil {
		t.Fatal(err)
	}
	if want := `{"a":"奶\u009b\u007f","n":1.10}` + "\n"; out.String() != want {
		t.Errorf("got %q; want %q", &out, want)
	}
}
