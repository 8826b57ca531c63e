// Package webhook posts JSON events to one URL, signed and with retries.
//
// Many services put the secret in the URL itself, so no error of this package
// repeats it. What to send, and when, is the caller's business.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// The headers of a delivery.
const (
	// DeliveryHeader is the same on each attempt, so that a receiver can drop repeats.
	DeliveryHeader = "Assort-Delivery"
	// SignatureHeader is "t=SECONDS,v1=HEX", the HMAC-SHA256 of "SECONDS.BODY".
	SignatureHeader = "Assort-Signature"
)

const attemptTimeout = 10 * time.Second

// Sender delivers events to one receiver.
type Sender struct {
	url    *url.URL
	secret string
	client *http.Client
	pauses []time.Duration // before each retry
}

// New returns a sender that signs with secret, unless that is empty.
func New(address, secret string) (*Sender, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("not a URL that starts with http:// or https://")
	}
	client := &http.Client{
		Timeout: attemptTimeout,
		// A redirect would take the event to an address that nobody configured.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	pauses := []time.Duration{250 * time.Millisecond, time.Second, 4 * time.Second}
	return &Sender{url: parsed, secret: secret, client: client, pauses: pauses}, nil
}

// Send posts event as JSON, and returns once the receiver has taken it, has
// refused it for good, or has failed every attempt.
func (s *Sender) Send(ctx context.Context, event any) error {
	body, err := json.Marshal(event)
	if err != nil {
		return fmt.Errorf("encode the event: %w", err)
	}
	delivery := rand.Text()
	for attempt := 0; ; attempt++ {
		again, err := s.post(ctx, delivery, body)
		if !again || attempt == len(s.pauses) {
			return err
		}
		select {
		case <-time.After(s.pauses[attempt]):
		case <-ctx.Done():
			return err
		}
	}
}

func (s *Sender) post(ctx context.Context, delivery string, body []byte) (again bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url.String(), bytes.NewReader(body))
	if err != nil {
		return false, s.withoutAddress(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "assort")
	request.Header.Set(DeliveryHeader, delivery)
	if s.secret != "" {
		now := time.Now().Unix()
		mac := hmac.New(sha256.New, []byte(s.secret))
		fmt.Fprintf(mac, "%d.%s", now, body)
		request.Header.Set(SignatureHeader, fmt.Sprintf("t=%d,v1=%x", now, mac.Sum(nil)))
	}
	response, err := s.client.Do(request)
	if err != nil {
		return true, s.withoutAddress(err)
	}
	response.Body.Close()
	status := response.StatusCode
	if status/100 == 2 {
		return false, nil
	}
	again = status/100 == 5 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	return again, fmt.Errorf("the receiver answered %d %s", status, http.StatusText(status))
}

// withoutAddress takes out the host too, which is the secret of some services.
func (s *Sender) withoutAddress(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return errors.New(strings.ReplaceAll(err.Error(), s.url.Hostname(), "(host)"))
}
