package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/assort-dev/assort/pool"
)

func publishPool(t testing.TB, handler http.Handler, name, definition string) {
	t.Helper()
	saved := send(handler, "PUT /api/v1/pools/"+name, definition)
	if published := send(handler, "POST /api/v1/pools/"+name+"/publish", ""); saved.Code != http.StatusOK || published.Code != http.StatusOK {
		t.Fatal(saved.Body, published.Body)
	}
}

// poolCall is one of a run of calls, each of which sees what those before it did.
type poolCall struct {
	name, call, body, header string
	status                   int
	want                     string // in the headers or the body
}

func runPoolCalls(t *testing.T, handler http.Handler, calls []poolCall) {
	for _, c := range calls {
		t.Run(c.name, func(t *testing.T) {
			answer := send(handler, strings.Replace(c.call, " ", " /api/v1", 1), c.body, strings.FieldsFunc(c.header, func(r rune) bool { return r == '\n' })...)
			var got strings.Builder
			if err := answer.Header().Write(&got); err != nil {
				t.Fatal(err)
			}
			if got.Write(answer.Body.Bytes()); answer.Code != c.status || !strings.Contains(got.String(), c.want) {
				t.Errorf("got %d %.1000s; want %d with %s", answer.Code, &got, c.status, c.want)
			}
		})
	}
}

func TestEditingAPool(t *testing.T) {
	const p = "/pools/%E5%A4%8F%20sale"
	runPoolCalls(t, published(t), []poolCall{
		{"no pools is an empty list", "GET /pools", "", "", 200, `"pools":[]`},
		{"If-Match makes no pool", "PUT " + p, `{}`, `If-Match: *`, 412, "there is no pool"},
		{"a name is percent-encoded", "PUT " + p, `{"rule": "price < 3"}`, `If-None-Match: *`, 200, `"name":"夏 sale","version":1`},
		{"If-None-Match replaces none", "PUT " + p, `{}`, `If-None-Match: *`, 412, "exists"},
		{"the version is the ETag", "GET " + p, "", "", 200, `Etag: "1"`},
		{"a proxy's weak tag will do", "PUT " + p, `{"rule": "price < 4"}`, `If-Match: W/"1"`, 200, `Etag: "2"`},
		{"a stale If-Match is refused", "PUT " + p, `{}`, `If-Match: "1"`, 412, "read it again"},
		{"a stale base is refused", "PUT " + p, `{"base": 1}`, "", 409, "version 2"},
		{"a stale base is refused beside a fresh If-Match", "PUT " + p, `{"base": 1}`, `If-Match: "2"`, 409, "version 2"},
		{"a stale restore is refused", "POST " + p + "/restore", `{"version": 1}`, `If-Match: "1"`, 412, "read it again"},
		{"a stale upload is refused", "POST " + p + "/include", "k9", `If-Match: "1"`, 412, "read it again"},
		{"a stale publish is refused", "POST " + p + "/publish", "", `If-Match: "1"`, 412, "read it again"},
		{"a stale delete is refused", "DELETE " + p, "", `If-Match: "1"`, 412, "read it again"},
		{"a day is not a time", "PUT " + p, `{"starts": "2026-06-01"}`, "", 400, "starts: write the time with its offset"},
		{"an offset is under a day", "PUT " + p, `{"ends": "2026-06-01T00:00:00+24:00"}`, "", 400, "offset"},
		{"a misspelt field of a cap", "PUT " + p, `{"caps": [{"per": "title", "max": 1, "overides": {}}]}`, "", 400, `did you mean \"overrides\"`},
		{"a fault in the rule has its place", "PUT " + p, `{"rule": "price < 3 and titel = 'x'"}`, "", 400, `"column":15`},
		{"refusals saved nothing", "GET " + p + "/compare", "", "", 200, `"from":1,"to":2`},

		{"uploaded keys are pinned, and unknown ones reported", "POST " + p + "/include", "k9\n007\n", "", 200, `"unknown":{"include":["007"]}`},
		{"an upload adds to the list", "POST " + p + "/include", "title,SKU\nx,k8\ny,k9\n", "", 200, `"rule":"price < 4","include":["k9","007","k8"]`},
		{"an upload can remove", "POST " + p + "/include?mode=remove", "007", "", 200, `"include":["k9","k8"]`},
		{"an upload can replace", "POST " + p + "/include?mode=replace", "k7", "", 200, `"include":["k7"]`},
		{"a pinned key cannot be blocked", "POST " + p + "/exclude", "k7", "", 400, "both"},
		{"a form is not taken for keys", "POST " + p + "/exclude", "--b\r\n", "Content-Type: multipart/form-data; boundary=b", 400, "--data-binary"},
		{"an upload makes no pool", "POST /pools/other/exclude", "k1", "", 404, "other"},

		{"the pools that use a tag", "GET /pools?tag=PRICE", "", "", 200, "夏 sale"},
		{"deleting answers with nothing", "DELETE " + p, "", "", 204, ""},
		{"a deleted pool has no history", "GET " + p + "/history", "", "", 404, ""},
	})
}

func TestOfChangesMadeAtOnceOnOneVersionOnlyOneHolds(t *testing.T) {
	handler := published(t)
	for round := range 20 {
		path := fmt.Sprint(" /api/v1/pools/p", round)
		send(handler, "PUT"+path, `{}`)
		var work sync.WaitGroup
		methods, statuses := []string{"PUT", "PUT", "PUT", "DELETE"}, make([]int, 4)
		for i, method := range methods {
			work.Go(func() {
				statuses[i] = send(handler, method+path, fmt.Sprintf(`{"limit": %d}`, i+1), `If-Match: "1"`).Code
			})
		}
		work.Wait()
		if slices.Sort(statuses); statuses[0] >= 300 || !slices.Equal(statuses[1:], []int{412, 412, 412}) {
			t.Fatalf("got %v; want one success, and 412 for the rest", statuses)
		}
	}
}

func TestReadingAPool(t *testing.T) {
	handler := published(t)
	publishPool(t, handler, "%E5%A4%8F", `{"rule": "price < 3", "sort": ["-price"], "include": ["big"]}`)
	const p = "/pools/%E5%A4%8F"
	first := send(handler, "GET /api/v1"+p+"/members", "")
	held := "If-None-Match: " + first.Header().Get("ETag")
	if again := send(handler, "GET /api/v1"+p+"/members", "", held); again.Code != http.StatusNotModified || again.Body.Len() > 0 {
		t.Errorf("the same page again: got %d %s", again.Code, again.Body)
	}
	var page pool.Members
	if err := json.Unmarshal(first.Body.Bytes(), &page); err != nil {
		t.Fatal(err)
	}
	runPoolCalls(t, handler, []poolCall{
		{"members come in the pool's order", "GET " + p + "/members", "", "", 200, `"count":4,"keys":["big","k2","k1","k0"]`},
		{"a limit of 0 only counts", "GET " + p + "/members?limit=0", "", "", 200, `"count":4,"keys":[]`},
		{"another page has another ETag", "GET " + p + "/members?limit=1", "", held, 200, `"next"`},
		{"columns are parted by commas, or repeated", "GET " + p + "/members?limit=1&columns=price,title&columns=km/h+%2B+5%25", "", "", 200,
			`"tags":{"km/h + 5%":"fast","price":1234567890123456.78,"title":"Yacht"}`},
		{"membership", "POST /membership", `{"keys": ["k1", "k9"]}`, "", 200, `{"members":{"k1":["夏"],"k9":[]}}`},
		{"membership needs keys", "POST /membership", `{}`, "", 400, "keys"},
		{"an export is named for its pool and day", "GET " + p + "/export", "", "", 200, "filename*=utf-8''%E5%A4%8F-" + page.Day + ".csv"},
		{"an export has the key and the chosen tags", "GET " + p + "/export?format=jsonl&columns=price", "", "", 200, `{"sku":"k2","price":2.25}`},
		{"an export can be Parquet", "GET " + p + "/export?format=parquet", "", "", 200, "PAR1"},
		{"an export of an unknown tag is a problem", "GET " + p + "/export?format=xlsx&columns=prize", "", "", 400, problemType},
		{"an export of an unknown day is a problem", "GET " + p + "/export?day=2001-01-01", "", "", 404, problemType},
		{"explain needs a key", "GET " + p + "/explain", "", "", 400, "key"},
		{"a diff of an unknown pool", "GET /pools/none/diff", "", "", 404, "none"},

		{"an edit", "PUT " + p, `{"rule": "price < 4"}`, "", 200, ""},
		{"a preview names as many as are asked for", "GET " + p + "/preview?limit=0", "", "", 200, `"join":1,"leave":1,"joining":[]`},
		{"a draft leaves the ETag", "GET " + p + "/members", "", held, 304, ""},
		{"a publish needs no body", "POST " + p + "/publish", "", "", 200, `"version":2`},
		{"a publish changes the ETag", "GET " + p + "/members", "", held, 200, `"version":2`},
		{"the feed takes up from the members", "GET " + p + "/changes?after=" + page.ChangesAfter, "", "", 200,
			`"changes":[{"key":"big","member":false},{"key":"k3","member":true}]`},
		{"revisions of one day can be compared", "GET " + p + "/diff?from_revision=1", "", "", 200, `"added":["k3"],"removed":["big"]`},
		{"an earlier revision can be explained", "GET " + p + "/explain?key=big&revision=1", "", "", 200, `"cause":"pin"`},
		{"an earlier revision can be listed", "GET " + p + "/members?revision=1&limit=1", "", "", 200, `"keys":["big"]`},
		{"an earlier revision can be exported", "GET " + p + "/export?revision=1", "", "", 200, "big,Yacht"},
		{"snapshots are listed newest first", "GET " + p + "/snapshots?limit=1", "", "", 200, `"revision":2`},
		{"history has measures", "POST " + p + "/history", `{"measures": [{"fn": "sum", "of": "price"}]}`, "", 200, `"sum_price":7`},
		{"overlap on a day", "GET /overlap?day=" + page.Day, "", "", 200, `"counts":{"夏":4}`},
		{"overlap of an unknown pool", "GET /overlap?pools=none", "", "", 404, "none"},
	})
}

func TestAPoolIsNamedAsCampaignsAre(t *testing.T) {
	handler := published(t)
	const name = "Mother's%20Day:%201+1%20&%2020%25%20off%20(EU)"
	publishPool(t, handler, name, `{"rule": "sku = 'k1'"}`)
	publishPool(t, handler, "_rest", `{"rule": "in pool 'Mother''s Day: 1+1 & 20% off (EU)'"}`)
	runPoolCalls(t, handler, []poolCall{
		{"a rule names it", "POST /membership", `{"keys": ["k1"]}`, "", 200, `["Mother's Day: 1+1 & 20% off (EU)","_rest"]`},
		{"its file has a plain name", "GET /pools/" + name + "/export", "", "", 200, "filename=Mother_s_Day__1_1___20__off__EU_-"},
	})
}

func TestPublishThatAwaitsApprovalIsAccepted(t *testing.T) {
	runPoolCalls(t, publishedWith(t, pool.Config{Approval: true}), []poolCall{
		{"a draft", "PUT /pools/p", `{}`, "", 200, ""},
		{"a publish is only a request", "POST /pools/p/publish", "", "", 202, `"state":"pending"`},
		{"it is listed", "GET /approvals", "", "", 200, `"id":1,"pool":"p"`},
		{"its author cannot approve it", "POST /pools/p/approve", `{"request": 1}`, "", 403, "someone else"},
		{"it can be turned down", "POST /pools/p/reject", `{"request": 1, "note": "no"}`, "", 200, `"state":"rejected"`},
		{"consumers never saw it", "GET /pools/p/members", "", "", 404, "not published"},
	})
}
