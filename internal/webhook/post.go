package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	secretPrefix = "whsec_"
	// mostRead bounds an answer's headers, and its body too.
	mostRead = 64 << 10
)

// CheckURL says, without repeating it, why address cannot be a receiver's.
func CheckURL(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("not a URL that starts with http:// or https://")
	}
	return nil
}

// CheckSecret says, without repeating it, why secret cannot sign.
func CheckSecret(secret string) error {
	_, err := signer(secret)
	return err
}

func signer(secret string) (*standard.Webhook, error) {
	if !strings.HasPrefix(secret, secretPrefix) {
		return standard.NewWebhookRaw([]byte(secret))
	}
	hook, err := standard.NewWebhook(secret)
	if err != nil {
		return nil, errors.New("starts with " + secretPrefix + ", but what follows is not base64")
	}
	return hook, nil
}

func newClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxResponseHeaderBytes: mostRead, IdleConnTimeout: time.Minute},
		// A redirect would take the event to an address that nobody configured.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// receiver returns where a target's events go, and the secrets that sign them.
func (s *Service) receiver(target *targetRow) (address string, secrets []string) {
	switch {
	case target.Name != configTarget && target.OldSecretMs > time.Now().UnixMilli():
		return target.URL, []string{target.Secret, target.OldSecret}
	case target.Name != configTarget:
		return target.URL, []string{target.Secret}
	case s.configured.Secret != "":
		return s.configured.URL, []string{s.configured.Secret}
	}
	return s.configured.URL, nil
}

// post makes one attempt, and returns with it the pause that the receiver asked for.
func (s *Service) post(ctx context.Context, target *targetRow, delivery *deliveryRow) (attempt Attempt, asked time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, s.pace.timeout)
	defer cancel()
	began := time.Now()
	attempt.Time = began.UTC().Truncate(time.Millisecond)
	defer func() { attempt.Millis = time.Since(began).Milliseconds() }()

	response, err := s.exchange(ctx, target, delivery, began)
	if err != nil {
		attempt.Error = s.describe(err)
		return attempt, 0
	}
	defer response.Body.Close()
	// Read so that the connection can be used again, and not kept, since it may echo the URL.
	_, _ = io.CopyN(io.Discard, response.Body, mostRead)
	if attempt.Status = response.StatusCode; attempt.Status/100 != 2 {
		attempt.Error = strings.TrimSpace(fmt.Sprintf("the receiver answered %d %s", attempt.Status, http.StatusText(attempt.Status)))
	}
	if attempt.Status/100 == 3 {
		attempt.Error += "; redirects are not followed, so set the final URL"
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31)
	return attempt, time.Duration(seconds) * time.Second // 31 bits
}

func (s *Service) exchange(ctx context.Context, target *targetRow, delivery *deliveryRow, now time.Time) (*http.Response, error) {
	address, secrets := s.receiver(target)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(delivery.Body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "assort")
	request.Header.Set(standard.HeaderWebhookID, delivery.Message)
	request.Header.Set(standard.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	signatures := make([]string, len(secrets))
	for i, secret := range secrets {
		hook, err := signer(secret)
		if err != nil {
			return nil, err
		}
		if signatures[i], err = hook.Sign(delivery.Message, now, []byte(delivery.Body)); err != nil {
			return nil, err
		}
	}
	if len(signatures) > 0 {
		request.Header.Set(standard.HeaderWebhookSignature, strings.Join(signatures, " "))
	}
	return s.client.Do(request)
}

// describe words a failure afresh, since the libraries' words quote the URL,
// the host or whatever the receiver sent.
func (s *Service) describe(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("no answer within %s", s.pace.timeout)
	case errors.Is(err, context.Canceled):
		return "no answer by the time that assort stopped"
	case errors.As(err, new(*net.DNSError)):
		return "could not look up the host's name"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "the receiver's certificate is not trusted, has expired, or is for another name"
	case errors.Is(err, http.ErrSchemeMismatch):
		return "the receiver speaks http, not https"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the receiver hung up without an answer"
	}
	return "the receiver's answer is not valid HTTP or TLS"
}
