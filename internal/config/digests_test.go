package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestServersCompareWhatIsInForceAndChangesAnswers(t *testing.T) {
	read := func(text string) *Config {
		path := filepath.Join(t.TempDir(), "assort.yaml")
		if err := os.WriteFile(path, []byte(text+"\nmetadata: {url: 'postgres://db/assort'}"), 0o600); err != nil {
			t.Fatal(err)
		}
		config, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		return config
	}
	started := read("products: {path: a.csv, key: sku}")
	edited := read("products: {path: b.csv, key: sku}\nrequire: stock > 0\ntimezone: Asia/Shanghai")
	for name, c := range map[string]struct{ got, want []string }{
		"layout and a server's own sections do not count": {
			got: started.Digests.Differences(read("# ours\nproducts:\n  key: sku\n  path: a.csv\ncache: {size: 1GB}\nservers: {drain: 9s}").Digests),
		},
		"other sections do":                    {started.Digests.Differences(edited.Digests), []string{"products", "require", "timezone"}},
		"those that builds read afresh follow": {started.DigestsAfter(edited).Differences(edited.Digests), []string{"timezone"}},
	} {
		if diff := cmp.Diff(c.want, c.got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
