package espush

import (
	"testing"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

func TestSweepDeletesOnlyItsOwnOldBuilds(t *testing.T) {
	table := planned(t, 2, 1)
	p, prefix := New(table.Client(t), table.DB), table.Config.Prefix
	must(t, p.Sweep(t.Context(), "shop", func(int64) bool { return false }))
	stays := map[string]bool{
		"-shop-b1-0": false, "-shop-b1-1": false, "-shop-b11-0": true,
		"-other-b1-0": true, "x-shop-b1-0": true, "-shop-b1-0-backup": true, "-shop-b1-b1-0": true,
	}
	for name := range stays {
		must(t, p.client.Do(t.Context(), esapi.IndicesCreateRequest{Index: prefix + name}, nil))
	}
	must(t, p.Sweep(t.Context(), "shop", func(build int64) bool { return build == 11 }))
	for name, want := range stays {
		if err := p.client.Do(t.Context(), esapi.IndicesExistsRequest{Index: []string{prefix + name}}, nil); (err == nil) != want {
			t.Errorf("index %s should stay: %t; looking for it gives %v", name, want, err)
		}
	}
}
