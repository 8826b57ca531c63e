package espush

import (
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/espush/pushtest"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/tags"
)

func TestCompactDropsTheDocumentsAsSent(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits up to a minute for the engine")
	}
	shop := &ruletest.Shop{Columns: []ruletest.Column{
		{Name: ruletest.Key, Type: tags.String}, {Name: ruletest.Title, Type: tags.String}, {Name: ruletest.Category, Type: tags.String},
	}}
	for i := range 500 {
		shop.Rows = append(shop.Rows, ruletest.Row{
			ruletest.Key: fmt.Sprint(i), ruletest.Category: fmt.Sprint(i % 2),
			ruletest.Title: rand.Text() + rand.Text() + rand.Text(),
		})
	}
	table := pushtest.New(t, shop)
	table.Insert(t, nil)
	Plan(table.Gen, table.Config)
	p := New(table.Client(t), table.DB)
	must(t, p.Push(t.Context(), table.Gen, pushtest.Loaded(), nil))
	// An index this small is one segment, which the engine would not merge.
	_, err := p.Reconcile(t.Context(), table.Gen, []uint32{0})
	must(t, err)
	stored := func() int {
		var stats struct {
			All struct {
				Primaries struct {
					Segments struct {
						Files map[string]struct {
							Bytes int `json:"size_in_bytes"`
						} `json:"file_sizes"`
					}
				}
			} `json:"_all"`
		}
		must(t, p.client.Do(t.Context(), esapi.IndicesStatsRequest{Index: table.Gen.Indices, IncludeSegmentFileSizes: new(true)}, &stats))
		return stats.All.Primaries.Segments.Files["fdt"].Bytes
	}
	before := stored()
	must(t, p.Compact(t.Context(), table.Gen))
	if after := stored(); after == 0 || after > before/4 {
		t.Errorf("stored fields went from %d to %d bytes", before, after)
	}
	wantWhole(t, p, table)
}
