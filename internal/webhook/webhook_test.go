package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/meta/metatest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// office is a running service. When its test ends, it looks for "hush", which
// every URL holds, in all that was logged.
type office struct {
	*Service
	t    *testing.T
	path string

	mu     sync.Mutex
	logged strings.Builder
}

func (o *office) Write(line []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.logged.Write(line)
}

func quick() pace {
	return pace{poll: 5 * time.Millisecond, timeout: time.Minute, pauses: []time.Duration{0, time.Millisecond}, giveUp: time.Hour, grace: 100 * time.Millisecond}
}

// patient tries once, and then not within a test's life.
func patient() pace {
	p := quick()
	p.pauses = []time.Duration{time.Hour}
	return p
}

func open(t *testing.T, p pace, configured Receiver) *office {
	o := &office{t: t, path: metatest.Location(t, t.TempDir())}
	o.begin(p, configured)
	t.Cleanup(func() {
		var kept []string
		err := o.store.DB(context.Background()).
			Raw("SELECT detail FROM audit_entries UNION ALL SELECT COALESCE(attempts, '') FROM webhook_deliveries").Scan(&kept).Error
		o.end()
		all := o.logged.String() + strings.Join(kept, "\n")
		if err != nil || strings.Contains(all, "hush") || strings.Contains(all, "127.0.0.1") || strings.Contains(all, secretPrefix) {
			t.Errorf("an address or a secret was logged: %s (%v)", all, err)
		}
	})
	return o
}

func (o *office) begin(p pace, configured Receiver) {
	store := must(meta.Open(o.t.Context(), o.path))
	o.Service = must(start(o.t.Context(), store, configured, slog.New(slog.NewTextHandler(o, nil)), p))
}

func (o *office) end() {
	o.Close()
	o.store.(*meta.Store).Close()
}

func (o *office) add(name string, r *receiver, filter Filter) *Target {
	return must(o.Set(o.t.Context(), name, Subscription{URL: r.url, Filter: filter}))
}

func (o *office) tell(events ...Event) {
	for _, event := range events {
		if err := o.store.Write(o.t.Context(), func(tx *gorm.DB) error { return Enqueue(tx, event) }); err != nil {
			o.t.Fatal(err)
		}
	}
}

func published(pools ...string) (events []Event) {
	for _, pool := range pools {
		events = append(events, Event{Type: PoolPublished, Pool: pool})
	}
	return events
}

// await returns a target's log, oldest first, once it passes the test.
func (o *office) await(target string, passes func([]*Delivery) bool) []*Delivery {
	o.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		log := must(o.Deliveries(o.t.Context(), target, "", 0, 100)).Deliveries
		if slices.Reverse(log); passes(log) {
			return log
		}
	}
	o.t.Fatalf("gave up waiting for the webhook %s", target)
	return nil
}

func settled(log []*Delivery) bool {
	return !slices.ContainsFunc(log, func(d *Delivery) bool { return d.State == Pending })
}

func tried(log []*Delivery) bool { return len(log[0].Attempts) > 0 }

type call struct {
	Event
	header http.Header
	body   []byte
}

// receiver records its calls, and answers 200 unless answer does otherwise.
type receiver struct {
	url   string
	mu    sync.Mutex
	calls []call
}

func listen(t *testing.T, answer func(http.ResponseWriter, *http.Request, Event)) *receiver {
	r := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		c := call{header: request.Header}
		c.body, _ = io.ReadAll(request.Body)
		_ = json.Unmarshal(c.body, &c.Event)
		r.mu.Lock()
		r.calls = append(r.calls, c)
		r.mu.Unlock()
		if answer != nil {
			answer(w, request, c.Event)
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	r.url = server.URL + "/hush?key=hush"
	return r
}

func (r *receiver) got() []call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.calls)
}

func (r *receiver) pools() (pools string) {
	for _, c := range r.got() {
		pools += c.Pool
	}
	return pools
}

func refusing(pool string) func(http.ResponseWriter, *http.Request, Event) {
	return func(w http.ResponseWriter, _ *http.Request, e Event) {
		if e.Pool == pool {
			w.WriteHeader(http.StatusBadRequest)
		}
	}
}

func silent(_ http.ResponseWriter, r *http.Request, _ Event) { <-r.Context().Done() }

func TestEventsArriveInOrderThroughFailures(t *testing.T) {
	var calls atomic.Int32
	r := listen(t, func(w http.ResponseWriter, _ *http.Request, _ Event) {
		if calls.Add(1)%3 != 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	o := open(t, quick(), Receiver{})
	verifier := must(standard.NewWebhook(o.add("crm", r, Filter{}).Secret))
	o.tell(published("a", "b", "c")...)
	log := o.await("crm", settled)
	same(t, r.pools(), "aaabbbccc")
	for i, c := range r.got() {
		same(t, verifier.Verify(c.body, c.header), nil)
		same(t, c.header.Get("webhook-id"), log[i/3].Message)
		same(t, log[i/3].Attempts[i%3].Status, []int{503, 503, 200}[i%3])
	}
}

func TestEventOfAChangeThatRollsBackIsNotSent(t *testing.T) {
	r, o := listen(t, nil), open(t, quick(), Receiver{})
	o.add("crm", r, Filter{})
	_ = o.store.Write(t.Context(), func(tx *gorm.DB) error { return errors.Join(Enqueue(tx, published("a")[0]), io.EOF) })
	o.tell(published("b")...)
	o.await("crm", settled)
	same(t, r.pools(), "b")
}

func TestFiltersPickEvents(t *testing.T) {
	o := open(t, quick(), Receiver{})
	filters := map[string]Filter{
		"abc": {}, "ac": {Teams: []string{"web"}}, "b": {Pools: []string{"b"}},
		"c": {Events: []Type{PoolFlagged}, Teams: []string{"web"}},
	}
	receivers := map[string]*receiver{}
	for want, filter := range filters {
		receivers[want] = listen(t, nil)
		o.add(want, receivers[want], filter)
	}
	o.tell(Event{Type: PoolPublished, Pool: "a", Team: "web"}, Event{Type: PoolFlagged, Pool: "b"}, Event{Type: PoolFlagged, Pool: "c", Team: "web"})
	for want, r := range receivers {
		o.await(want, settled)
		same(t, r.pools(), want)
	}
}

func TestSilentTargetDelaysNeitherOthersNorTheExitAndIsTriedAfterARestart(t *testing.T) {
	var awake atomic.Bool
	sleeper := listen(t, func(w http.ResponseWriter, r *http.Request, e Event) {
		if !awake.Load() {
			silent(w, r, e)
		}
	})
	other, o := listen(t, nil), open(t, quick(), Receiver{})
	o.add("asleep", sleeper, Filter{})
	o.add("other", other, Filter{})
	o.tell(published("a", "b")...)
	o.await("other", func(log []*Delivery) bool { return settled(log) && sleeper.pools() == "a" })
	o.end()
	awake.Store(true)
	o.begin(quick(), Receiver{})
	log := o.await("asleep", settled)
	same(t, []string{other.pools(), sleeper.pools()}, []string{"ab", "aab"})
	same(t, log[0].Attempts[0].Error, "no answer by the time that assort stopped")
}

func TestCloseSendsWhatIsDue(t *testing.T) {
	slow := quick()
	slow.poll, slow.grace = time.Second, time.Minute
	r := listen(t, nil)
	o := open(t, slow, Receiver{URL: r.url, Secret: "any text"})
	o.tell(Event{Type: PoolFlagged}, Event{Type: BuildFailed, Text: "<!channel>"})
	o.end()
	defer o.begin(quick(), Receiver{})
	calls := r.got()
	if len(calls) != 1 || calls[0].Text != "‹!channel›" {
		t.Fatalf("got %+v", calls)
	}
	same(t, must(standard.NewWebhookRaw([]byte("any text"))).Verify(calls[0].body, calls[0].header), nil)
}

func TestOldDeliveryIsGivenUpOnlyAfterEveryPauseAndCanBeSentAgain(t *testing.T) {
	hasty := quick()
	hasty.giveUp = 0
	r, o := listen(t, refusing("a")), open(t, hasty, Receiver{})
	o.add("crm", r, Filter{})
	o.tell(published("a", "b")...)
	log := o.await("crm", settled)
	same(t, r.pools(), "aaab")
	same(t, []State{log[0].State, log[1].State}, []State{Failed, Delivered})

	mended := listen(t, nil)
	same(t, o.add("crm", mended, Filter{}).Secret, "")
	again := must(o.Redeliver(t.Context(), "crm", 1))
	o.await("crm", settled)
	same(t, []any{again.ID, mended.pools(), mended.got()[0].header.Get("webhook-id")}, []any{int64(3), "a", log[0].Message})
}

func TestSkippingARefusedDeliveryLetsTheNextGo(t *testing.T) {
	r, o := listen(t, refusing("a")), open(t, patient(), Receiver{})
	o.add("crm", r, Filter{})
	o.tell(published("a", "b")...)
	o.await("crm", tried)
	if target := must(o.Targets(t.Context()))[0]; target.Pending != 2 || target.Failures != 1 || time.Until(*target.NextAttempt) < time.Minute {
		t.Errorf("got %+v", target)
	}
	must(o.Skip(t.Context(), "crm", 1))
	o.await("crm", settled)
	same(t, r.pools(), "ab")
}

func TestReceiverMayAskForALongerPause(t *testing.T) {
	p := quick()
	p.pauses = []time.Duration{0, time.Hour}
	o := open(t, p, Receiver{})
	o.add("crm", listen(t, func(w http.ResponseWriter, _ *http.Request, _ Event) {
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusTooManyRequests)
	}), Filter{})
	o.tell(published("a")...)
	o.await("crm", tried)
	same(t, time.Until(*must(o.Targets(t.Context()))[0].NextAttempt).Round(5*time.Minute), 10*time.Minute)
}

func TestOldSecretSignsBesideTheNewForADay(t *testing.T) {
	r, o := listen(t, nil), open(t, quick(), Receiver{})
	secrets := []string{o.add("crm", r, Filter{}).Secret, must(o.RenewSecret(t.Context(), "crm")).Secret}
	must(o.Test(t.Context(), "crm"))
	o.store.DB(t.Context()).Exec("UPDATE webhook_targets SET old_secret_ms = old_secret_ms - ?", secretOverlap.Milliseconds())
	must(o.Test(t.Context(), "crm"))
	var valid []bool
	for _, c := range r.got() {
		for _, secret := range secrets {
			valid = append(valid, must(standard.NewWebhook(secret)).Verify(c.body, c.header) == nil)
		}
	}
	same(t, valid, []bool{true, true, false, true})
}

func TestTestSaysWhatWentWrong(t *testing.T) {
	brief := quick()
	brief.timeout = time.Second
	raw := func(text string) *receiver {
		return listen(t, func(w http.ResponseWriter, _ *http.Request, _ Event) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			if _, _ = io.WriteString(conn, text); text == "" {
				_ = conn.(*net.TCPConn).SetLinger(0) // a reset, whose error gives the address
			}
			conn.Close()
		})
	}
	elsewhere, untrusted := listen(t, nil), httptest.NewTLSServer(nil)
	defer untrusted.Close()
	o := open(t, brief, Receiver{})
	for want, r := range map[string]*receiver{
		"no answer within 1s":       listen(t, silent),
		"connection reset":          raw(""),
		"is not valid HTTP":         raw("POST /hush HTTP/1.1\r\n\r\n"),
		"certificate is not trust":  {url: untrusted.URL},
		"redirects are not follow":  raw("HTTP/1.1 307 Go\r\nLocation: " + elsewhere.url + "\r\n\r\n"),
		"500 Internal Server Error": raw("HTTP/1.1 500 hush\r\n\r\n" + strings.Repeat("hush", mostRead)),
	} {
		o.add("crm", r, Filter{})
		if got := must(o.Test(t.Context(), "crm")); got.State != Failed || !strings.Contains(got.Attempts[0].Error, want) {
			t.Errorf("got %s, %+v; want %q", got.State, got.Attempts, want)
		}
	}
	same(t, len(elsewhere.got()), 0)
}

func TestLogIsPagedAndExpiresExceptForWhatWaits(t *testing.T) {
	o := open(t, patient(), Receiver{})
	o.add("crm", listen(t, refusing("c")), Filter{})
	o.tell(published("a", "b", "c")...)
	o.await("crm", func(log []*Delivery) bool { return tried(log[2:]) })
	first := must(o.Deliveries(t.Context(), "crm", "", 0, 2))
	last := must(o.Deliveries(t.Context(), "crm", "", first.Next, 1))
	same(t, fmt.Sprint(first.Deliveries[0].Pool, first.Deliveries[1].Pool, last.Deliveries[0].Pool, last.Next), "cba0")

	o.store.DB(t.Context()).Exec("UPDATE webhook_deliveries SET created_ms = 1 WHERE pool <> 'b'")
	same(t, o.prune(t.Context()), nil)
	left := must(o.Deliveries(t.Context(), "crm", "", 0, 9)).Deliveries
	same(t, fmt.Sprint(len(left), left[0].Pool, left[1].Pool), "2cb")

	must(o.Delete(t.Context(), "crm"))
	o.add("crm", listen(t, nil), Filter{})
	same(t, len(must(o.Deliveries(t.Context(), "crm", "", 0, 9)).Deliveries), 0)
}

func TestBadSubscriptionIsRefusedWithoutItsURL(t *testing.T) {
	o, good := open(t, quick(), Receiver{}), listen(t, nil).url
	for want, c := range map[string]struct {
		name string
		Subscription
	}{
		"starts with http":     {"crm", Subscription{URL: "localhost/hush"}},
		"needs a url":          {"crm", Subscription{}},
		"lower-case letters":   {good, Subscription{URL: good}},
		"in the config file":   {configTarget, Subscription{URL: good}},
		`no event "pool.flag"`: {"crm", Subscription{good, Filter{Events: []Type{"pool.flag"}}}},
		"would never pass":     {"crm", Subscription{good, Filter{Events: []Type{BuildHeld}, Teams: []string{"web"}}}},
	} {
		_, err := o.Set(t.Context(), c.name, c.Subscription)
		if !errors.Is(err, fault.ErrInvalid) && !errors.Is(err, fault.ErrConflict) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
