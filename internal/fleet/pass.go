package fleet

import (
	"bytes"
	"context"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/fault"
)

const (
	// A leader that has been quiet for pingAfter is asked whether it is there.
	pingAfter = 2 * time.Second

	// These are believed on the servers' own port alone, and a follower passes on none that a client sent.
	clientHeader = "Assort-Client" // the client's address
	localHeader  = "Assort-Local"  // the rest of a command's token, whose secret the follower has checked
)

// unsentError is a failure after which the leader cannot have acted.
type unsentError struct{ error }

// lineTo returns the connections to the server that has a key.
func (m *Member) lineTo(key, address string) *http.Transport {
	const mostLines = 100
	m.dialing.Lock()
	defer m.dialing.Unlock()
	if line := m.lines[key]; line != nil {
		return line
	}
	if len(m.lines) == mostLines { // nearly all are to servers that have gone
		clear(m.lines)
	}
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: m.askTimeout()}, Config: m.deps.Port.secure(func(found string) bool { return found == key })}
	// HTTP/2 says which requests a leader that is stopping has not taken, so even a write can be sent again.
	m.lines[key] = &http.Transport{
		IdleConnTimeout:   time.Minute,
		ForceAttemptHTTP2: true, DisableCompression: true, HTTP2: &http.HTTP2Config{SendPingTimeout: pingAfter, PingTimeout: m.deps.Store.Term()},
		DialTLSContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, unsentError{err}
			}
			return conn, nil
		},
	}
	return m.lines[key]
}

// Passing is a request on its way to the leader.
type Passing struct {
	Request *http.Request
	Body    []byte // in place of the request's own
	Client  string // the address of whoever sent it
}

// Pass has the leader answer a request, which it holds while there is none. By the
// time that the answer is written, this server's own answers reflect what the request did.
// If it returns an error, it has written nothing.
func (m *Member) Pass(w http.ResponseWriter, p Passing) (err error) {
	proxy := httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { m.address(r, p.Client) },
		Transport: roundTrip(func(r *http.Request) (*http.Response, error) { return m.send(r, p.Body) }),
		ModifyResponse: func(answer *http.Response) error {
			m.catchUpOrBar(p.Request.Context(), time.Now()) // the write stands, so it is the next read that fails
			for name := range answer.Header {
				delete(w.Header(), name)
			}
			return nil
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, cause error) { err = cause },
		ErrorLog:     slog.NewLogLogger(m.deps.Log.Handler(), slog.LevelWarn),
	}
	proxy.ServeHTTP(w, p.Request)
	return err
}

type roundTrip func(*http.Request) (*http.Response, error)

func (f roundTrip) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (m *Member) address(r *httputil.ProxyRequest, client string) {
	r.Out.URL.Scheme, r.Out.URL.Host, r.Out.URL.RawQuery = "https", "leader", r.In.URL.RawQuery
	header := r.Out.Header
	header["X-Forwarded-Proto"] = r.In.Header["X-Forwarded-Proto"]
	header.Set(clientHeader, client)
	header.Del(localHeader)
	// HTTP/2 refuses an offer to upgrade, which Java's client and `curl --http2` make with each plain request.
	for _, name := range []string{"Expect", "Connection", "Upgrade"} {
		header.Del(name)
	}
	secret, user, _ := strings.Cut(header.Get("Authorization"), ":")
	if subtle.ConstantTimeCompare([]byte(secret), []byte("Bearer "+m.deps.LocalSecret)) == 1 {
		header.Del("Authorization")
		header.Set(localHeader, ":"+user)
	}
}

// send tries until a leader has taken the request.
func (m *Member) send(r *http.Request, body []byte) (*http.Response, error) {
	var failure error
	for deadline := time.Now().Add(m.holdLimit()); time.Now().Before(deadline) && m.deps.Store.Claimed().Err() == nil; {
		if m.Confirm(r.Context()) != nil {
			return nil, errBehind
		}
		answer, err := m.try(r, body)
		if err == nil {
			return answer, nil
		}
		failure = err
		if _, unsent := errors.AsType[unsentError](err); !unsent && r.Method != http.MethodGet && r.Context().Err() == nil {
			m.deps.Log.Warn("lost the leader during a request", "error", err)
			return nil, fault.Unavailable("the leading server was lost while it had this request, which may or may not have taken effect; look, or send it again")
		}
		select {
		case <-r.Context().Done():
			return nil, context.Cause(r.Context())
		case <-time.After(pollPause / 2):
		}
	}
	// The cause names an address, and the caller may not be signed in.
	m.deps.Log.Warn("no leader took a request; see servers.listen and servers.advertise if one is running", "error", failure)
	return nil, fault.Unavailable("no leading server could be reached, and nothing was changed; `assort doctor` says why")
}

func (m *Member) try(r *http.Request, body []byte) (*http.Response, error) {
	var key, address string
	if m.deps.Store.Leading() { // since the request came
		key, address = m.deps.Port.PublicKey(), m.deps.Port.listener.Addr().String()
	} else if last := m.last.Load(); last.PublicKey != "" && !last.Silent {
		key, address = last.PublicKey, last.Address
	} else {
		return nil, unsentError{errors.New("no server leads")}
	}
	r = r.Clone(r.Context())
	r.Body, r.ContentLength, r.TransferEncoding = nil, int64(len(body)), nil
	if len(body) > 0 {
		r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		r.Body, _ = r.GetBody()
	}
	answer, err := m.lineTo(key, address).RoundTrip(r)
	if err == nil && answer.StatusCode == http.StatusMisdirectedRequest {
		return nil, unsentError{errors.Join(errors.New("that server does not lead"), answer.Body.Close())}
	}
	return answer, err
}
