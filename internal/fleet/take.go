package fleet

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/assort-dev/assort/internal/meta"
)

type passedKey struct{}

// Passed reports whether a request came by way of another server.
func Passed(ctx context.Context) bool { return ctx.Value(passedKey{}) != nil }

// Serve has server, which is not yet serving, answer the other servers until it is shut down.
func (m *Member) Serve(server *http.Server) error {
	api := server.Handler
	server.TLSConfig, server.HTTP2 = m.deps.Port.secure(m.isServer), &http.HTTP2Config{SendPingTimeout: m.deps.Store.Term(), PingTimeout: m.readPatience()}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == recallPath {
			_, _ = w.Write(m.deps.Recollect(r.URL.Query().Get("key"))) // one that has left needs no answer
			return
		}
		if !m.awaitOpen(r.Context()) || m.deps.Store.Confirm(r.Context()) != nil {
			w.WriteHeader(http.StatusMisdirectedRequest)
			return
		}
		r = r.Clone(context.WithValue(r.Context(), passedKey{}, true))
		r.RemoteAddr, r.TLS = net.JoinHostPort(r.Header.Get(clientHeader), "0"), nil
		if user := r.Header.Get(localHeader); user != "" {
			r.Header.Set("Authorization", "Bearer "+m.deps.LocalSecret+user)
		}
		api.ServeHTTP(w, r)
	})
	return server.ServeTLS(m.deps.Port.listener, "", "")
}

// awaitOpen gives a server that is taking the lead a moment to do so.
func (m *Member) awaitOpen(ctx context.Context) bool {
	if !m.Leading() {
		select {
		case <-m.open:
		case <-ctx.Done():
		case <-time.After(meta.Beat):
		}
	}
	return m.Leading()
}
