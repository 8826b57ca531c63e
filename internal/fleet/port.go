package fleet

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/meta"
)

// Port is where a server listens for the others, and the key by which they know it.
//
// The key is made at each start and never leaves the process. Its public half is in the
// metadata, so to pass for a server one has to be able to write to that.
type Port struct {
	listener    net.Listener
	certificate tls.Certificate
	config      Config
}

// Listen takes the port. api is the address of the server's API.
func Listen(config Config, api string) (*Port, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{NotAfter: time.Now().AddDate(100, 0, 0)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(signed)
	if err != nil {
		return nil, err
	}
	host, _, _ := net.SplitHostPort(api)
	listener, err := net.Listen("tcp", cmp.Or(config.Listen, net.JoinHostPort(host, "0")))
	if err != nil {
		return nil, fmt.Errorf("listen for the other servers, as servers.listen says: %w", err)
	}
	return &Port{listener, tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: private, Leaf: leaf}, config}, nil
}

// Address returns where the other servers are to connect.
func (p *Port) Address() string { return cmp.Or(p.config.Advertise, p.listener.Addr().String()) }

// PublicKey returns what they are to expect there.
func (p *Port) PublicKey() string { return keyOf(p.certificate.Leaf) }

// Close gives up the port, unless that has happened.
func (p *Port) Close() { _ = p.listener.Close() }

func keyOf(certificate *x509.Certificate) string {
	return base64.StdEncoding.EncodeToString(certificate.RawSubjectPublicKeyInfo)
}

var errStranger = errors.New("its key is not that of the server expected")

// secure returns the settings for either end of a connection. No authority signs
// the certificates, so known, which is given the other end's key, is the whole check.
func (p *Port) secure(known func(key string) bool) *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS13, NextProtos: []string{"h2"}, Certificates: []tls.Certificate{p.certificate},
		ClientAuth: tls.RequireAnyClientCert, InsecureSkipVerify: true, SessionTicketsDisabled: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 || !known(keyOf(state.PeerCertificates[0])) {
				return errStranger
			}
			return nil
		},
	}
}

func (m *Member) isServer(key string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), m.askTimeout())
	defer cancel()
	servers, _ := m.deps.Store.Servers(ctx) // nobody is admitted meanwhile
	return slices.ContainsFunc(servers, func(s meta.Server) bool { return s.PublicKey == key })
}
