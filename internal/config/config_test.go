package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const products = "products: {path: products.csv, key: sku}\n"

func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "assort.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestSettingsAreReadAsPeopleWriteThem(t *testing.T) {
	const password = `a"b' #c: {d}, ${E}`
	t.Setenv("PASSWORD", password)
	t.Setenv("KEEP", "5")
	t.Setenv("PORT", "9000")
	config, err := load(t, "\uFEFF"+strings.ReplaceAll(`timezone: Asia/Shanghai # not ${UNSET}
products:
  path: products.csv
  key: 007
  category: department
sources:
  - &stock {name: stock, path: "$${HOME}/{day}.csv", key: sku, max_age: 36h}
  - {<<: *stock, name: more}
tags:
  price: {default: 0.10}
builds: {keep_held: "${KEEP}"}
clickhouse: {addresses: "db:${PORT}", password: ${PASSWORD}, ca_file: ca.pem}
search: {index: all, enabled: no}
cache: {size: 2MB}
`, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	more := config.Table.Sources[1]
	got := []any{
		config.Timezone.String(), config.Table.Products.Key, config.Table.Products.Category,
		more.Name, more.Path, time.Duration(more.MaxAge), string(config.Table.Tags["price"].Default), *config.Nightly.Builds.KeepHeld,
		config.ClickHouse.Addresses, config.ClickHouse.Password, config.ClickHouse.CAFile,
		config.Search.Index.All, config.Search.On(), int(config.Cache.Size),
	}
	want := []any{
		"Asia/Shanghai", "007", []string{"department"},
		"more", "${HOME}/{day}.csv", 36 * time.Hour, "0.10", 5,
		[]string{"db:9000"}, password, filepath.Join(config.Base, "ca.pem"),
		true, false, 2_000_000,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFaultsNameTheirLineAndNeverASecret(t *testing.T) {
	const secret = "hunter2"
	t.Setenv("SECRET", secret)
	for name, test := range map[string]struct {
		text string
		want []string // each as "line: part of the problem"
	}{
		"a misspelt key is one fault, with the nearest key": {
			"products:\n  pth: a.csv\n  key: sku\n", []string{`2: unknown key "pth" in products; did you mean "path"?`}},
		"all faults come at once, in order": {
			products + "timezone: Mars/Base\nschedule: often\nsearch:\n  enabled: maybe\n  prefix: UPPER\ncache: {size: lots}\n",
			[]string{"2: not a time zone", "3: schedule", "5: true or false", "6: search.prefix", "7: a size"}},
		"a fault deep in a source has its own line": {
			products + "sources:\n  - name: s\n    path: s.csv\n    key: sku\n    time: at\n    features:\n      n:\n        of: x\n        fn: summ\n",
			[]string{"10: sources.0.features.n.fn"}},
		"a stream's faults have their lines": {
			"streams:\n  - name: s\n    key: k\n    checks:\n      sane: \"n >\"\n    alerts:\n      a: {fn: count, window: 1h}\n", []string{"4: streams.0.checks.sane", "7: needs above, below or silent"}},
		"rollups need a source with features": {products + "rollups:\n  sources:\n    views: [[brand]]\n", []string{"4: only a source with `features`"}},
		"an unset variable is one fault":      {"products:\n  key: k\n  path: ${NOWHERE}\n", []string{"3: NOWHERE is not set"}},
		"a repeated key is refused":           {products + products, []string{"2: first is on line 1"}},
		"require must be a rule":              {products + "require: price >\n", []string{"2: require"}},
		"a fraction is no whole number":       {products + "builds: {keep_held: 1.5}\n", []string{"2: whole number"}},
		"a second document is not ignored":    {products + "---\ntimezone: UTC\n", []string{"2: second YAML document"}},
		"an empty file says how to start":     {"# nothing\n", []string{"0: assort init"}},
		"a tab is explained":                  {"products:\n\tpath: a\n", []string{"2: not tabs"}},
		"a variable's value is not quoted":    {products + "timezone: ${SECRET}\n", []string{"2: ${SECRET}"}},
		"a password glued to its key":         {products + "clickhouse: {password:hunter2}\n", []string{"2: space after the colon"}},
		"a password that looks like an alias": {products + "clickhouse: {password: *hunter2}\n", []string{"0: put it in quotes"}},
		"a merge of itself ends":              {"products: &p {<<: *p}\n", []string{"0: aliases"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := load(t, test.text)
			faults, ok := errors.AsType[*Faults](err)
			if !ok || len(faults.List) != len(test.want) || strings.Contains(err.Error(), secret) {
				t.Fatalf("got:\n%v\nwant %q", err, test.want)
			}
			for i, want := range test.want {
				line, part, _ := strings.Cut(want, ": ")
				if got := faults.List[i]; fmt.Sprint(got.Line) != line || !strings.Contains(got.Problem, part) {
					t.Errorf("got %+v; want %s", got, want)
				}
			}
		})
	}
}
