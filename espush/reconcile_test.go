package espush

import (
	"fmt"
	"strings"
	"testing"

	"github.com/elastic/go-elasticsearch/v8/esapi"
	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/espush/pushtest"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/tags/searchdoc"
)

func document(key string, leaf int) object {
	return object{
		searchdoc.KindField: searchdoc.Product, searchdoc.NumberField: 1, searchdoc.LeafField: leaf,
		searchdoc.HashField: generation.KeyHash([]byte(key)), generation.KeyColumn: key,
	}
}

func TestDamageIsFoundAndRepaired(t *testing.T) {
	// Ten products a category; even categories are in the first index.
	table, p := pushed(t, 40, 4)
	first, second := table.Gen.Indices[0], table.Gen.Indices[1]
	put := func(index, key string, doc object) esapi.Request {
		return esapi.IndexRequest{Index: index, DocumentID: key, Body: search.Body(doc)}
	}
	lose := func(index, key string) esapi.Request { return esapi.DeleteRequest{Index: index, DocumentID: key} }
	dropSecond := esapi.IndicesDeleteRequest{Index: []string{second}}
	keyless := document("p0", 0)
	delete(keyless, generation.KeyColumn)
	for _, c := range []struct {
		name   string
		damage []esapi.Request
		want   []string // category and count found
	}{
		{"lost products", []esapi.Request{lose(first, "p0"), lose(first, "p4"), lose(second, "p3")}, []string{"c00000 8", "c00003 9"}},
		{"an extra product", []esapi.Request{put(second, "x", document("x", 1))}, []string{"c00001 11"}},
		{"one product swapped for another", []esapi.Request{lose(first, "p2"), put(first, "x", document("x", 2))}, []string{"c00002 10"}},
		{"a product doubled in another index", []esapi.Request{put(second, "p0", document("p0", 0))}, []string{"c00000 11"}},
		{"a product moved to another index", []esapi.Request{lose(first, "p0"), put(second, "p0", document("p0", 0))}, []string{"c00000 10"}},
		{"a product in another category", []esapi.Request{put(first, "p0", document("p0", 2))}, []string{"c00000 9", "c00002 11"}},
		{"a product without its key", []esapi.Request{put(first, "p0", keyless)}, []string{"c00000 10"}},
		{"documents of no known category", []esapi.Request{
			put(first, "x", document("x", 4)), put(second, "y", document("y", -1)), put(first, "z", object{}),
		}, []string{"(unknown) 3"}},
		{"a lost index", []esapi.Request{dropSecond}, []string{"c00001 0", "c00003 0"}},
		{"an index that the engine made up", []esapi.Request{dropSecond, put(second, "p1", document("p1", 1))}, []string{"c00001 0", "c00003 0"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, request := range c.damage {
				must(t, p.client.Do(t.Context(), request, nil))
			}
			report, err := p.Reconcile(t.Context(), table.Gen, nil)
			must(t, err)
			var got []string
			for _, repair := range report.Repairs {
				got = append(got, fmt.Sprint(repair.Category, " ", repair.Found))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("repairs (-want +got):\n%s", diff)
			}
			if found := matches(t, p, table, object{"match_phrase": object{titleField(table): "kettle"}}); found != 40 {
				t.Errorf("%d of 40 products are found by their title", found)
			}
			wantWhole(t, p, table)
		})
	}
}

func titleField(table *pushtest.Table) string {
	return searchdoc.TextField(table.Gen.Catalogue.Lookup(ruletest.Title))
}

func matches(t *testing.T, p *Pusher, table *pushtest.Table, query object) uint64 {
	t.Helper()
	results, err := p.client.Search(t.Context(), search.Query{Indices: table.Gen.Indices, Body: object{"size": 0, "query": query}})
	must(t, err)
	return results[0].Hits.Total.Value
}

func TestStaleCategoryIsPushedAgainThoughItsKeysAgree(t *testing.T) {
	table, p := pushed(t, 40, 4)
	title := table.Gen.Catalogue.Lookup(ruletest.Title).Storage.Column
	table.Exec(t, fmt.Sprintf("ALTER TABLE %s UPDATE %s = 'Teapot' WHERE 1 SETTINGS mutations_sync = 1", table.Gen.Table(), title))
	_, err := p.Reconcile(t.Context(), table.Gen, []uint32{1})
	must(t, err)
	if found := matches(t, p, table, object{"match_phrase": object{titleField(table): "teapot"}}); found != 10 {
		t.Errorf("%d products have the new title, want the 10 of one category", found)
	}
}

func TestCategoryThatStaysWrongIsNamed(t *testing.T) {
	table, p := pushed(t, 40, 4)
	table.Gen.Leaves[2].Source.Keys++
	if _, err := p.Reconcile(t.Context(), table.Gen, nil); err == nil || !strings.Contains(err.Error(), "c00002 (10 products, but not the same") {
		t.Errorf("got %v, want an error that names the category", err)
	}
}

func TestCensusPagesThroughManyCategories(t *testing.T) {
	const categories = 2*leavesPerPage + 10
	table, p := pushed(t, categories, categories)
	wantWhole(t, p, table)
}

func TestProductsCanHaveChildren(t *testing.T) {
	table, p := pushed(t, 4, 1)
	child := object{searchdoc.KindField: object{"name": searchdoc.Live, "parent": "p1"}}
	must(t, p.client.Do(t.Context(), esapi.IndexRequest{Index: table.Gen.Indices[0], Routing: "p1", Refresh: "true", Body: search.Body(child)}, nil))
	if found := matches(t, p, table, object{"has_child": object{"type": searchdoc.Live, "query": object{"match_all": object{}}}}); found != 1 {
		t.Errorf("%d products have a child, want 1", found)
	}
}
