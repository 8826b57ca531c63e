package selection_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/selectiontest"
)

func parse(t testing.TB, body string) (request selection.Request) {
	t.Helper()
	if err := json.Unmarshal([]byte(body), &request); err != nil {
		t.Fatal(err)
	}
	return request
}

func mustSelect(t testing.TB, service *selection.Service, request selection.Request) *selection.Answer {
	t.Helper()
	answer, err := service.Select(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func checkJSON(t *testing.T, answer any, want string) {
	t.Helper()
	got, err := json.Marshal(answer)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func checkFault(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %v with %q", err, kind, text)
	}
}

func TestSelect(t *testing.T) {
	service := selection.New(selectiontest.Load(t, selectiontest.Grocer()).Deps)
	for name, test := range map[string]struct{ request, want string }{
		"columns default to the key, title, category and the tags in the rule and sort": {
			`{"rule": "price > 3", "sort": ["-STOCK"]}`,
			`"count":1,"columns":["sku","title","department","price","stock"],"items":[{"key":"a","tags":{"department":"Drinks","price":3.05,"sku":"a","stock":null,"title":"Oat milk"}}]`,
		},
		"ties break by key in byte order, and a repeated sort changes nothing": {
			`{"rule": "title contains 'milk'", "columns": ["title", "Title"], "sort": ["title", "-title"]}`,
			`"count":4,"columns":["title"],"items":[{"key":"007","tags":{"title":"Milk chocolate"}},{"key":"B","tags":{"title":"Oat milk"}},` +
				`{"key":"a","tags":{"title":"Oat milk"}},{"key":"7","tags":{"title":"Whole milk"}}]`,
		},
		"a limit of 0 gives the count and funnel alone": {
			`{"rule": "price > 1 and department = 'Dairy' and department != 'Dairy' and stock > 0", "limit": 0, "funnel": true, "columns": ["sku"], "day": "2026-03-01"}`,
			`"count":0,"columns":["sku"],"items":[],"funnel":[{"condition":"price \u003e 1","count":4},{"condition":"department = 'Dairy'","count":2},` +
				`{"condition":"department != 'Dairy'","count":0},{"condition":"stock \u003e 0","count":0}]`,
		},
		"the empty rule selects everything, with an empty funnel": {
			`{"limit": 0, "funnel": true, "columns": ["sku"]}`, `"count":6,"columns":["sku"],"items":[],"funnel":[]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			checkJSON(t, mustSelect(t, service, parse(t, test.request)), `{`+test.want+`,"day":"2026-03-01","engine":"clickhouse"}`)
		})
	}
	for request, want := range map[string]string{
		`{"rule": "prise > 1"}`:     `"prise"`,
		`{"columns": ["prise"]}`:    `columns: unknown tag "prise"; did you mean "price"?`,
		`{"sort": ["-prise"]}`:      `sort: unknown tag "prise"`,
		`{"sort": ["labels"]}`:      `"labels" is a list`,
		`{"limit": -1}`:             "use 0 to 10000",
		`{"limit": 10001}`:          "use 0 to 10000",
		`{"pool": "summer"}`:        `unknown pool "summer"`,
		`{"score": {}}`:             "score has 0 parts",
		`{"day": "2026-02-28"}`:     "the day being served is 2026-03-01",
		`{"day": "yesterday"}`:      "YYYY-MM-DD",
		`{"engine": "postgres"}`:    `unknown engine "postgres"`,
		`{"engine": "search"}`:      "there is no search engine",
		`{"cursor": "page number"}`: "the cursor is damaged",
	} {
		t.Run("refuses "+request, func(t *testing.T) {
			_, err := service.Select(t.Context(), parse(t, request))
			checkFault(t, err, fault.ErrInvalid, want)
		})
	}
}

func TestACursorKeepsToItsGenerationRuleAndSort(t *testing.T) {
	f := selectiontest.Load(t, selectiontest.Grocer())
	served := f.Deps.Generations.(*selectiontest.Served)
	service := selection.New(f.Deps)
	next := mustSelect(t, service, parse(t, `{"rule": "stock >= 0", "sort": ["price"], "limit": 2}`)).Next
	resume := func(body string) (*selection.Answer, error) {
		request := parse(t, body)
		request.Cursor = next
		return service.Select(t.Context(), request)
	}
	for _, other := range []string{`{}`, `{"rule": "stock >= 1", "sort": ["price"]}`, `{"rule": "stock >= 0", "sort": ["-price"]}`} {
		_, err := resume(other)
		checkFault(t, err, fault.ErrInvalid, "another rule or sort")
	}

	newer := *f.Gen // has no table, so it cannot be what answers
	newer.Names.Build, newer.Day = 2, f.Gen.Day+1
	*served = append(*served, &newer)
	const same = `{"rule": "STOCK>=0", "sort": ["+Price"], "columns": ["price"]}`
	answer, err := resume(same)
	if err != nil {
		t.Fatal(err)
	}
	checkJSON(t, answer, `{"count":5,"columns":["price"],"items":[{"key":"007","tags":{"price":2.2}},{"key":"10","tags":{"price":2.2}},`+
		`{"key":"B","tags":{"price":null}}],"day":"2026-03-01","engine":"clickhouse"}`)

	*served = (*served)[1:]
	_, err = resume(same)
	checkFault(t, err, fault.ErrGone, "expired")

	*served = nil
	_, err = service.Select(t.Context(), selection.Request{})
	checkFault(t, err, fault.ErrConflict, "nothing has been built")
}

func TestWhatIsAnsweredWithoutAQuery(t *testing.T) {
	f := selectiontest.Load(t, selectiontest.Grocer())
	service := selection.New(f.Deps)
	mustSelect(t, service, parse(t, `{"rule": "price > 1"}`))
	if err := f.Deps.DB.Exec(t.Context(), "DROP TABLE "+f.Gen.Table()); err != nil {
		t.Fatal(err)
	}
	for request, count := range map[string]uint64{`{"rule": "price > 1"}`: 4, `{"rule": "department = 'Toys' and price > 1", "funnel": true}`: 0} {
		if got := mustSelect(t, service, parse(t, request)).Count; got != count {
			t.Errorf("%s counts %d, want %d", request, got, count)
		}
	}
	for _, request := range []string{`{"rule": "price > 1", "cache": false}`, `{"rule": "price > 1", "engine": "clickhouse"}`} {
		_, err := service.Select(t.Context(), parse(t, request))
		checkFault(t, err, fault.ErrUnavailable, "no longer holds the table")
	}
}

func TestALongFunnelIsCountedInFull(t *testing.T) {
	service := selection.New(selectiontest.Load(t, selectiontest.Grocer()).Deps)
	answer := mustSelect(t, service, selection.Request{Rule: strings.Repeat("stock >= 0 and ", 300) + "price > 2", Funnel: true})
	if funnel := answer.Funnel; len(funnel) != 301 || funnel[299].Count != 5 || funnel[300].Count != 2 {
		t.Errorf("got %v", funnel)
	}
}

func BenchmarkRepeatedSelection(b *testing.B) {
	service := selection.New(selectiontest.Load(b, selectiontest.Grocer()).Deps)
	request := parse(b, `{"rule": "price > 1 and labels has any ('Organic')", "sort": ["-stock"], "funnel": true}`)
	mustSelect(b, service, request)
	for b.Loop() {
		mustSelect(b, service, request)
	}
}
