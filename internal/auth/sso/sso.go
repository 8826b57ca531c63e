// Package sso asks an OpenID Connect provider who someone is, by the code flow
// with PKCE, and maps their groups to a role and teams.
//
// It stores nothing: the browser carries a Flow, and package people keeps the users.
package sso

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/trust"
)

const timeout = 10 * time.Second

// Provider is an identity provider. It is safe for concurrent use.
type Provider struct {
	config     Config
	callback   string
	client     *http.Client
	discovered atomic.Pointer[discovery]
}

type discovery struct {
	oauth    oauth2.Config
	verifier *oidc.IDTokenVerifier
}

// Flow is the secrets of one sign-in, which the browser keeps from Begin to Finish.
type Flow struct{ State, Nonce, Verifier string }

// Identity is a person as the provider vouches for them.
type Identity struct {
	Issuer, Subject string
	Name            string // to show, never to recognise them by
	Grant                  // with no role if they are not admitted
}

// New returns a provider that sends browsers back to callback. It calls nobody
// yet, so that an outage there cannot stop assort from starting.
func New(config Config, callback string) (*Provider, error) {
	trusted, err := trust.Config(config.CAFile)
	if err != nil {
		return nil, fmt.Errorf("set up the identity provider: %w", err)
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: trusted, IdleConnTimeout: time.Minute}
	return &Provider{config: config, callback: callback, client: &http.Client{Transport: transport, Timeout: timeout}}, nil
}

func (p *Provider) discover(ctx context.Context) (*discovery, error) {
	if found := p.discovered.Load(); found != nil {
		return found, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.config.Issuer)
	if err != nil {
		return nil, fault.Unavailable("the identity provider does not answer as it should: %.300v", err)
	}
	scopes := []string{oidc.ScopeOpenID, "profile", "email"}
	for _, scope := range p.config.Scopes {
		if !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	found := &discovery{
		oauth: oauth2.Config{
			ClientID: p.config.ClientID, ClientSecret: p.config.ClientSecret,
			Endpoint: provider.Endpoint(), RedirectURL: p.callback, Scopes: scopes,
		},
		verifier: provider.Verifier(&oidc.Config{ClientID: p.config.ClientID}),
	}
	p.discovered.Store(found)
	return found, nil
}

// Begin returns the address to send a browser to.
func (p *Provider) Begin(ctx context.Context) (address string, flow Flow, err error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return "", Flow{}, err
	}
	flow = Flow{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return provider.oauth.AuthCodeURL(flow.State, oidc.Nonce(flow.Nonce), oauth2.S256ChallengeOption(flow.Verifier)), flow, nil
}

// Finish trades the code that a browser has brought back for an identity.
func (p *Provider) Finish(ctx context.Context, flow Flow, state, code string) (Identity, error) {
	if !same(flow.State, state) {
		return Identity{}, fault.Unauthorized("this sign-in has expired, or began in another browser; sign in again")
	}
	provider, err := p.discover(ctx)
	if err != nil {
		return Identity{}, err
	}
	tokens, err := provider.oauth.Exchange(oidc.ClientContext(ctx, p.client), code, oauth2.VerifierOption(flow.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The rest of its answer may quote the client's secret.
		return Identity{}, fault.Unauthorized("the identity provider refused the sign-in (%.60s); sign in again", cmp.Or(refusal.ErrorCode, refusal.Response.Status))
	}
	if err != nil {
		return Identity{}, fault.Unavailable("the identity provider does not answer as it should: %.300v", err)
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := provider.verifier.Verify(ctx, signed)
	if err != nil {
		return Identity{}, fault.Unauthorized("the identity provider's token is not valid: %.300v", err)
	}
	if !same(flow.Nonce, token.Nonce) || token.Subject == "" {
		return Identity{}, fault.Unauthorized("the identity provider's token is not for this sign-in; sign in again")
	}
	return p.identify(token)
}

func (p *Provider) identify(token *oidc.IDToken) (Identity, error) {
	var claims map[string]any
	if err := token.Claims(&claims); err != nil {
		return Identity{}, fmt.Errorf("read the identity provider's claims: %w", err)
	}
	name, _ := claims["preferred_username"].(string)
	if email, _ := claims["email"].(string); email != "" && claims["email_verified"] == true {
		name = email
	}
	groups := texts(claims[cmp.Or(p.config.GroupsClaim, "groups")])
	return Identity{Issuer: p.config.Issuer, Subject: token.Subject, Name: cmp.Or(name, token.Subject), Grant: p.config.grant(groups)}, nil
}

// texts reads a claim that is a list, or a lone value as some providers send a list of one.
func texts(claim any) (all []string) {
	switch claim := claim.(type) {
	case string:
		all = []string{claim}
	case []any:
		for _, item := range claim {
			all = append(all, texts(item)...)
		}
	}
	return all
}

func same(secret, given string) bool {
	return secret != "" && subtle.ConstantTimeCompare([]byte(secret), []byte(given)) == 1
}
