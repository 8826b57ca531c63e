package selection_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/selectiontest"
	"github.com/assort-dev/assort/tags"
)

func TestTagsAndTheirDetail(t *testing.T) {
	service := selection.New(selectiontest.Load(t, selectiontest.Grocer()).Deps)
	list, err := service.Tags(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	checkJSON(t, list.Tags[2:4], `[{"name":"department","type":"string","live":false,"missing":1,"searchable":false},`+
		`{"name":"price","type":"decimal","live":false,"missing":1,"min":0.1,"max":3.05,"searchable":false}]`)

	detail, err := service.TagDetail(t.Context(), "LABELS")
	if err != nil {
		t.Fatal(err)
	}
	checkJSON(t, detail, `{"name":"labels","type":"list","live":false,"missing":1,"searchable":false,"distinct":4,`+
		`"top":[{"value":"Organic","count":3},{"value":"vegan","count":2},{"value":"local","count":1},{"value":"no gluten","count":1}]}`)

	if detail, err = service.TagDetail(t.Context(), "stock"); err != nil {
		t.Fatal(err)
	}
	checkJSON(t, append(detail.Histogram[:2:2], detail.Histogram[16:]...),
		`[{"from":0,"to":6,"count":4},{"from":6,"to":12,"count":0},{"from":96,"to":100,"count":1}]`)

	_, err = service.TagDetail(t.Context(), "prise")
	checkFault(t, err, fault.ErrNotFound, `did you mean "price"?`)
}

func TestEachBucketCountsWhatItsRangeSelects(t *testing.T) {
	selectiontest.EachShop(t, func(t *testing.T, f *selectiontest.Fixture, _ *rand.Rand) {
		service := selection.New(f.Deps)
		for _, tag := range f.Gen.Catalogue.Tags {
			if !tag.Type.Numeric() && tag.Type != tags.Day {
				continue
			}
			detail, err := service.TagDetail(t.Context(), tag.Name)
			if err != nil {
				t.Fatal(err)
			}
			counted := detail.Missing
			for i, bucket := range detail.Histogram {
				format := "%s >= %v and %[1]s %[3]s %v"
				if tag.Type == tags.Day {
					format = "%s >= '%v' and %[1]s %[3]s '%v'"
				}
				upTo := map[bool]string{false: "<", true: "<="}[i == len(detail.Histogram)-1]
				text := fmt.Sprintf(format, rule.QuoteName(tag.Name), bucket.From, upTo, bucket.To)
				if want := len(f.Matching(t, text, f.Shop.Rows)); bucket.Count != uint64(want) {
					t.Errorf("%s: counted %d, want %d", text, bucket.Count, want)
				}
				counted += bucket.Count
			}
			if counted != f.Gen.Products {
				t.Errorf("%s: buckets and missing add up to %d of %d", tag.Name, counted, f.Gen.Products)
			}
		}
	})
}

func TestValues(t *testing.T) {
	service := selection.New(selectiontest.Load(t, selectiontest.Grocer()).Deps)
	for name, test := range map[string]struct {
		request selection.ValuesRequest
		want    string
	}{
		"text that starts with it comes first, in any case": {
			selection.ValuesRequest{Tag: "title", Text: "MILK"},
			`[{"value":"Milk chocolate","count":1},{"value":"Oat milk","count":2},{"value":"Whole milk","count":1}],"truncated":false`,
		},
		"list items are suggested, and a cut list says so": {
			selection.ValuesRequest{Tag: "labels", Text: "n", Limit: 2},
			`[{"value":"no gluten","count":1},{"value":"Organic","count":3}],"truncated":true`,
		},
		"a rule narrows the counts": {
			selection.ValuesRequest{Tag: "department", Rule: "price > 2 or price is missing", Limit: 2},
			`[{"value":"Dairy","count":1},{"value":"Drinks","count":1}],"truncated":true`,
		},
		"numbers are found by their digits": {selection.ValuesRequest{Tag: "price", Text: "2."}, `[{"value":2.2,"count":2}],"truncated":false`},
		"typed text is never a pattern":     {selection.ValuesRequest{Tag: "title", Text: `%'\`}, `[],"truncated":false`},
	} {
		t.Run(name, func(t *testing.T) {
			list, err := service.Values(t.Context(), test.request)
			if err != nil {
				t.Fatal(err)
			}
			checkJSON(t, list, `{"values":`+test.want+`}`)
		})
	}
	_, err := service.Values(t.Context(), selection.ValuesRequest{Tag: "title", Limit: 1001})
	checkFault(t, err, fault.ErrInvalid, "use 1 to 1000")
}
