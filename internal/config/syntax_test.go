package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestSavedFormsOfAConfig(t *testing.T) {
	const clean = "products:\n  path: p.csv\n  key: ${KEY_COLUMN}\n"
	t.Setenv("KEY_COLUMN", "sku")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ text, refusal string }{
		"a byte-order mark and Windows line ends do no harm": {"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), ""},
		"UTF-16 reads the environment too":                   {utf16, ""},
		"a no-break space is named":                          {strings.Replace(clean, ": p", ":\u00a0p", 1), "line 2: not valid YAML: the colon is followed by a no-break space"},
		"Windows-1252 is refused with the way out":           {clean + "  title: caf\xe9s\n", "save the file as UTF-8"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "assort.yaml")
			if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
				t.Fatal(err)
			}
			switch loaded, err := Load(path); {
			case c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal)):
				t.Errorf("got %v, want %q", err, c.refusal)
			case c.refusal == "" && (err != nil || loaded.Table.Products.Key != "sku"):
				t.Errorf("got %+v, %v", loaded, err)
			}
		})
	}
}
