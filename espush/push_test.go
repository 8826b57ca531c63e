package espush

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assort-dev/assort/espush/pushtest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/tags"
)

// planned returns an empty table for products p0, p1... in categories c00000,
// c00001..., which are spread over two indices.
func planned(t *testing.T, products, categories int) *pushtest.Table {
	t.Helper()
	shop := &ruletest.Shop{Columns: []ruletest.Column{
		{Name: ruletest.Key, Type: tags.String}, {Name: ruletest.Title, Type: tags.String}, {Name: ruletest.Category, Type: tags.String},
	}}
	for i := range products {
		shop.Rows = append(shop.Rows, ruletest.Row{
			ruletest.Key: fmt.Sprint("p", i), ruletest.Title: "Kettle", ruletest.Category: fmt.Sprintf("c%05d", i%categories),
		})
	}
	table := pushtest.New(t, shop)
	table.Config.ProductsPerIndex = products / 2
	Plan(table.Gen, table.Config)
	return table
}

func pushed(t *testing.T, products, categories int) (*pushtest.Table, *Pusher) {
	t.Helper()
	table := planned(t, products, categories)
	table.Insert(t, nil)
	p := New(table.Client(t), table.DB)
	must(t, p.Push(t.Context(), table.Gen, pushtest.Loaded(), nil))
	return table, p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantWhole fails unless the indices need no repair.
func wantWhole(t *testing.T, p *Pusher, table *pushtest.Table) {
	t.Helper()
	report, err := p.Reconcile(t.Context(), table.Gen, nil)
	must(t, err)
	if len(report.Repairs) > 0 {
		t.Fatalf("repairs were needed: %+v", report.Repairs)
	}
	for i, leaf := range table.Gen.Leaves {
		if report.Counts[i] != leaf.Source.Products {
			t.Fatalf("%s has %d of %d products", leaf.Name(), report.Counts[i], leaf.Source.Products)
		}
	}
}

func TestPushFollowsTheTableAndSendsEachRowOnce(t *testing.T) {
	table := planned(t, 2000, 4)
	p := New(table.Client(t), table.DB)
	loaded, taken, done := make(chan struct{}), make(chan uint64, 100), make(chan error, 1)
	go func() { done <- p.Push(t.Context(), table.Gen, loaded, func(docs uint64) { taken <- docs }) }()
	for _, part := range []struct {
		rows  func(int) bool
		total uint64
	}{
		{func(i int) bool { return i >= 1990 }, 10},
		{func(i int) bool { return i < 1990 && i%2 == 0 }, 1005},
		{func(i int) bool { return i < 1000 }, 1505}, // half of them for the second time
	} {
		table.Insert(t, part.rows)
		select {
		case docs := <-taken:
			if docs != part.total {
				t.Fatalf("%d documents were sent, want %d", docs, part.total)
			}
		case err := <-done:
			t.Fatalf("the push ended before the load: %v", err)
		}
	}
	table.Insert(t, func(i int) bool { return i >= 1000 })
	close(loaded)
	must(t, <-done)
	if docs := <-taken; docs != 2000 {
		t.Errorf("%d documents were sent for 2000 products", docs)
	}
	wantWhole(t, p, table)
}

func TestPushEndsWithItsContext(t *testing.T) {
	table := planned(t, 4, 1)
	table.Insert(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := New(table.Client(t), table.DB).Push(ctx, table.Gen, nil, func(uint64) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
}

// through returns a Pusher whose bulk requests go to handle, as items of two
// lines each. handle may pass any of them on to the real engine.
func through(t *testing.T, table *pushtest.Table, handle func(w http.ResponseWriter, items []string, pass func([]string))) *Pusher {
	t.Helper()
	engine, err := url.Parse(table.Config.URLs[0])
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(engine)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/_bulk") {
			proxy.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		var items []string
		for lines := strings.SplitAfter(string(body), "\n"); len(lines) >= 2; lines = lines[2:] {
			items = append(items, lines[0]+lines[1])
		}
		handle(w, items, func(items []string) {
			body := []byte(strings.Join(items, ""))
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
			proxy.ServeHTTP(httptest.NewRecorder(), r)
		})
	}))
	t.Cleanup(server.Close)
	table.Config.URLs = []string{server.URL}
	return New(table.Client(t), table.DB)
}

func TestRefusedItemsAndFailedRequestsAreSentAgain(t *testing.T) {
	table := planned(t, 40, 4)
	table.Insert(t, nil)
	var requests, accepted atomic.Int32
	p := through(t, table, func(w http.ResponseWriter, items []string, pass func([]string)) {
		switch requests.Add(1) {
		case 1:
			w.WriteHeader(http.StatusTooManyRequests)
			return
		case 2, 3:
			panic(http.ErrAbortHandler)
		}
		var taken, outcomes []string
		for i, item := range items {
			outcome := `{"index":{"status":201}}`
			if i%4 == 3 {
				outcome = fmt.Sprintf(`{"index":{"status":%d,"error":{"type":"busy"}}}`, []int{429, 503}[i/4%2])
			} else {
				taken = append(taken, item)
			}
			outcomes = append(outcomes, outcome)
		}
		pass(taken)
		accepted.Add(int32(len(taken)))
		fmt.Fprintf(w, `{"errors":%t,"items":[%s]}`, len(taken) < len(items), strings.Join(outcomes, ","))
	})
	must(t, p.Push(t.Context(), table.Gen, pushtest.Loaded(), nil))
	if accepted.Load() != 40 {
		t.Errorf("the engine was given %d documents for 40 products", accepted.Load())
	}
	wantWhole(t, p, table)
}

func TestPushGivesUpOnAnEngineThatStaysBusy(t *testing.T) {
	table := planned(t, 4, 1)
	table.Insert(t, nil)
	p := through(t, table, func(w http.ResponseWriter, _ []string, _ func([]string)) {
		http.Error(w, `{"error":{"type":"cluster_block_exception","reason":"disk is full"}}`, http.StatusTooManyRequests)
	})
	p.patience = 100 * time.Millisecond
	err := p.Push(t.Context(), table.Gen, pushtest.Loaded(), nil)
	if !errors.Is(err, fault.ErrUnavailable) || !strings.Contains(err.Error(), "disk is full") {
		t.Errorf("got %v, want an outage with the engine's reason", err)
	}
}

func TestDocumentThatIsNeverTakenFailsWithItsKeyAndReason(t *testing.T) {
	table := planned(t, 4, 1)
	table.Insert(t, nil)
	table.Exec(t, "INSERT INTO "+table.Gen.Table()+` VALUES (1, 0, 'broken', 'a\xFFb', 1)`)
	table.Gen.Catalogue.Lookup(ruletest.Title).Search.Text = false
	err := New(table.Client(t), table.DB).Push(t.Context(), table.Gen, pushtest.Loaded(), nil)
	if err == nil || !strings.Contains(err.Error(), `product "broken"`) || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("got %v, want the key and the engine's reason", err)
	}
}
