package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func serve(t *testing.T, secret string, handler http.HandlerFunc) *Sender {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	sender, err := New(server.URL+"/hooks/hush?key=hush", secret)
	if err != nil {
		t.Fatal(err)
	}
	sender.pauses = make([]time.Duration, 3)
	return sender
}

func TestReceiverCanCheckTheSignature(t *testing.T) {
	sender := serve(t, "key", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		stamp, sum, _ := strings.Cut(strings.TrimPrefix(r.Header.Get(SignatureHeader), "t="), ",v1=")
		mac := hmac.New(sha256.New, []byte("key"))
		mac.Write([]byte(stamp + "." + string(body)))
		if string(body) != `{"a":1}` || stamp == "" || sum != hex.EncodeToString(mac.Sum(nil)) {
			w.WriteHeader(http.StatusForbidden)
		}
	})
	if err := sender.Send(t.Context(), map[string]int{"a": 1}); err != nil {
		t.Error(err)
	}
}

func TestSend(t *testing.T) {
	for name, c := range map[string]struct {
		statuses  []int
		delivered bool
	}{
		"busy receiver is tried again":     {[]int{503, 429, 204}, true},
		"broken receiver is given up":      {[]int{500, 500, 500, 500}, false},
		"refusal is final":                 {[]int{404}, false},
		"redirect is final and unfollowed": {[]int{307}, false},
	} {
		t.Run(name, func(t *testing.T) {
			deliveries := make(chan string, 20)
			sender := serve(t, "", func(w http.ResponseWriter, r *http.Request) {
				status := c.statuses[min(len(deliveries), len(c.statuses)-1)]
				deliveries <- r.Header.Get(DeliveryHeader)
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(status)
			})
			err := sender.Send(t.Context(), 1)
			if (err == nil) != c.delivered || len(deliveries) != len(c.statuses) {
				t.Fatalf("got %v after %d attempts", err, len(deliveries))
			}
			for first := <-deliveries; len(deliveries) > 0; {
				if id := <-deliveries; id != first || id == "" {
					t.Errorf("delivery %q was repeated as %q", first, id)
				}
			}
		})
	}
}

func TestSilentReceiverTimesOutWithoutTheURLInTheError(t *testing.T) {
	sender := serve(t, "", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	sender.client.Timeout, sender.pauses = 100*time.Millisecond, nil
	if err := sender.Send(t.Context(), 1); err == nil || strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v", err)
	}
}

func TestBrokenConnectionDoesNotNameTheHost(t *testing.T) {
	sender := serve(t, "", func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		_ = conn.(*net.TCPConn).SetLinger(0) // a reset, whose error gives the address
		conn.Close()
	})
	if err := sender.Send(t.Context(), 1); err == nil || strings.Contains(err.Error(), "hush") || strings.Contains(err.Error(), "127.0.0.1") {
		t.Errorf("got %v", err)
	}
}

func TestBadURLIsRefusedWithoutBeingRepeated(t *testing.T) {
	for _, address := range []string{"example.com/hush", "ftp://example.com/hush", "https:///hush", "https://hush\n"} {
		if _, err := New(address, ""); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: got %v", address, err)
		}
	}
}
