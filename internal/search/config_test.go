package search

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
)

func TestValidateNamesEverySettingAtFault(t *testing.T) {
	if err := (Config{}).Validate(); err != nil {
		t.Fatalf("the defaults are refused: %v", err)
	}
	err := Config{URLs: []string{"ann:hunter2@host:9200"}, Prefix: "a,*", ProductsPerIndex: -1, APIKey: "k", User: "u"}.Validate()
	for _, setting := range []string{"urls:", "prefix:", "products_per_index:", "api_key:"} {
		if err == nil || !strings.Contains(err.Error(), setting) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want %s named and no password shown, got %v", setting, err)
		}
	}
}

func TestIndexIsAListOrAll(t *testing.T) {
	for text, want := range map[string]Tags{"all": {All: true}, "[all, price]": {Names: []string{"all", "price"}}} {
		var got Tags
		if err := yaml.Unmarshal([]byte(text), &got); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s reads as %+v, %v", text, got, err)
		}
	}
	if err := yaml.Unmarshal([]byte("price"), new(Tags)); err == nil {
		t.Error("a word other than all was accepted")
	}
}
