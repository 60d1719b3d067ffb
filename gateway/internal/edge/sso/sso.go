// Package sso signs operators in through an OpenID Connect provider, by the authorization code flow with PKCE.
//
// The provider is first asked when somebody signs in, and each step waits for it at most ten seconds.
// Between the two steps only the browser remembers the [Attempt], so they may reach different nodes.
package sso

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/smsgw/smsgw/gateway/config"
)

const answerWithin = 10 * time.Second

// Why a person was not signed in. Any other error is a fault of the provider or of the settings.
var (
	ErrStale  = errors.New("the answer is not for this browser's latest attempt")
	ErrDenied = errors.New("the provider refused")
	ErrNoRole = errors.New("the person has none of the values in admins or viewers")
)

// An Attempt is the secret of one sign-in. Its state, its nonce and its PKCE verifier all follow from it.
type Attempt string

func (a Attempt) derive(purpose string) string {
	digest := sha256.Sum256([]byte(purpose + ":" + string(a)))
	return base64.RawURLEncoding.EncodeToString(digest[:])
}

func (a Attempt) matches(purpose, value string) bool {
	return a != "" && subtle.ConstantTimeCompare([]byte(a.derive(purpose)), []byte(value)) == 1
}

// Client talks to the provider. Its zero value is ready, and it is safe for concurrent use.
type Client struct{ latest atomic.Pointer[provider] }

// A provider is what discovery found for one loading of the settings.
type provider struct {
	*oidc.Provider
	settings *config.SSO
	http     *http.Client
	oauth    oauth2.Config
}

// discover remembers only a success, so a provider that comes back is used at once.
func (c *Client) discover(ctx context.Context, s *config.SSO) (*provider, error) {
	if p := c.latest.Load(); p != nil && p.settings == s {
		return p, nil
	}
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: s.Roots},
	}
	p := &provider{settings: s, http: &http.Client{Transport: transport, Timeout: answerWithin}}
	var err error
	if p.Provider, err = oidc.NewProvider(oidc.ClientContext(ctx, p.http), s.Issuer); err != nil {
		return nil, fmt.Errorf("reading the provider's discovery document: %w", err)
	}
	p.oauth = oauth2.Config{
		ClientID: s.ClientID, ClientSecret: string(s.ClientSecret), Endpoint: p.Endpoint(), RedirectURL: s.RedirectURL, Scopes: []string{oidc.ScopeOpenID},
	}
	for _, scope := range s.Scopes {
		if scope != oidc.ScopeOpenID {
			p.oauth.Scopes = append(p.oauth.Scopes, scope)
		}
	}
	c.latest.Store(p)
	return p, nil
}

// Start returns a new attempt, and the provider's address to which the browser must go.
func (c *Client) Start(ctx context.Context, s *config.SSO) (a Attempt, address string, err error) {
	p, err := c.discover(ctx, s)
	if err != nil {
		return "", "", err
	}
	a = Attempt(rand.Text())
	return a, p.oauth.AuthCodeURL(a.derive("state"), oidc.Nonce(a.derive("nonce")), oauth2.S256ChallengeOption(a.derive("verifier"))), nil
}

// Finish checks the query with which the browser came back, and returns who it is.
func (c *Client) Finish(ctx context.Context, s *config.SSO, a Attempt, answer url.Values) (Person, error) {
	if !a.matches("state", answer.Get("state")) {
		return Person{}, ErrStale
	}
	if code := answer.Get("error"); code != "" {
		return Person{}, fmt.Errorf("%w: %.64s %.256s", ErrDenied, code, answer.Get("error_description"))
	}
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	p, err := c.discover(ctx, s)
	if err != nil {
		return Person{}, err
	}
	ctx = oidc.ClientContext(ctx, p.http)
	token, err := p.oauth.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(a.derive("verifier")))
	if err != nil {
		return Person{}, fmt.Errorf("exchanging the code: %w", err)
	}
	signed, _ := token.Extra("id_token").(string) // without one, the check fails
	id, err := p.Verifier(&oidc.Config{ClientID: s.ClientID}).Verify(ctx, signed)
	if err != nil {
		return Person{}, fmt.Errorf("checking the ID token: %w", err)
	}
	if !a.matches("nonce", id.Nonce) {
		return Person{}, ErrStale
	}
	all, err := p.claims(ctx, id, token)
	if err != nil {
		return Person{}, err
	}
	return all.person(s)
}

// claims returns those of the ID token. Many providers keep the person's details out of it, and then it adds the user info's.
func (p *provider) claims(ctx context.Context, id *oidc.IDToken, token *oauth2.Token) (claims, error) {
	var all claims
	if err := id.Claims(&all); err != nil {
		return nil, fmt.Errorf("reading the ID token: %w", err)
	}
	if all.suffice(p.settings) || p.UserInfoEndpoint() == "" {
		return all, nil
	}
	info, err := p.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return nil, fmt.Errorf("asking for the user info: %w", err)
	}
	if info.Subject != id.Subject { // OpenID Connect Core 1.0 §5.3.2
		return nil, errors.New("the user info is about another person than the ID token")
	}
	if err := info.Claims(&all); err != nil {
		return nil, fmt.Errorf("reading the user info: %w", err)
	}
	return all, nil
}
