package smppin

import (
	"context"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/smpp"
)

// needOf returns the scope that a key needs for a bind. One that receives takes messages off the account's queue, which is more than reading.
func needOf(b *smpp.Bind) apikey.Scope {
	if b.Mode == smpp.Transmitter {
		return apikey.Send
	}
	return apikey.Full
}

// RenewLogins gives binds their account's new settings, and ends those that could no longer log in.
func (s *Server) RenewLogins() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, binds := range s.binds {
		for b := range binds {
			b.renewLogin()
		}
	}
}

// renewLogin is called with the server's lock.
func (b *bind) renewLogin() {
	if u, err := b.server.verifier.Renew(b.user, b.login); err == nil {
		b.account.Store(u.Account)
	} else {
		go b.end()
	}
}

// endWithKey ends the bind when the key that it was made with expires.
func (b *bind) endWithKey() {
	if k := b.user.Key; k != nil && !k.ExpiresAt.IsZero() {
		timer := time.AfterFunc(time.Until(k.ExpiresAt), b.end)
		context.AfterFunc(b.session.Context(), func() { timer.Stop() })
	}
}

// checkKey judges a request on a bind that was made with a key. So a revoked one sends nothing while the unbind is under way.
func (b *bind) checkKey(request smpp.Body) smpp.Status {
	l := b.login
	switch request.(type) {
	case *smpp.QuerySM, *smpp.CancelSM, *smpp.ReplaceSM:
		l.Need = apikey.Full
	}
	if _, err := b.server.verifier.Renew(b.user, l); err != nil {
		return smpp.StatusInvalidBindState
	}
	b.user.Key.Use(time.Now())
	return smpp.StatusOK
}
