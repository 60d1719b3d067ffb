// Package smppin is the edge where applications bind over SMPP.
package smppin

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// Core is what binds submit to and hear from: an engine or, in a cluster, what stands for them all.
type Core interface {
	Submit(account string, request []admit.Message, done func(error))
	Listen(account string, sender pdu.Sender, tlvs bool) (detach func())
	// Inquire has the [Inquiries] of the message's journal answer.
	Inquire(ctx context.Context, q Inquiry, done func(Answer))
}

// Server serves applications' binds.
type Server struct {
	smpp.Server
	core     Core
	verifier *auth.Verifier
	captures *capture.Store
	log      *slog.Logger

	mu    sync.Mutex
	binds map[string]map[*bind]struct{} // by account
}

var errMaxBinds = errors.New("the account holds its max_binds already")

// A bind is one bound session.
type bind struct {
	server  *Server
	session *smpp.Session
	login   auth.Login // without its password
	user    auth.User  // as it logged in
	node    string     // that its system_type pins it to, if any
	account atomic.Pointer[config.Account]
}

// New returns a server.
func New(c config.SMPP, core Core, verifier *auth.Verifier, captures *capture.Store, log *slog.Logger) *Server {
	s := &Server{core: core, verifier: verifier, captures: captures, log: log, binds: make(map[string]map[*bind]struct{})}
	s.SystemID, s.Accept = "smsgw", s.accept
	s.Trace = func(session *smpp.Session) smpp.Tap { return captures.Application(session).Tap }
	s.BindTimeout, s.MaxSessions = c.BindTimeout.Duration, c.MaxConnections
	// The engine keeps to the account's window, and overshoots it by one long message at most.
	s.Window = config.MaxAccountWindow + text.MaxParts
	return s
}

func (s *Server) accept(session *smpp.Session, request *smpp.Bind) (smpp.Handler, smpp.Status) {
	peer, _ := netip.ParseAddrPort(session.Conn().RemoteAddr().String())
	login := auth.Login{Name: request.SystemID, Password: request.Password, From: peer.Addr(), Need: needOf(request)}
	if conn, ok := session.Conn().(*tls.Conn); ok {
		login.TLS = new(conn.ConnectionState())
	}
	user, err := s.verifier.Check(session.Context(), login)
	if err == nil && user.Account == nil {
		err = auth.ErrPassword
	}
	if err != nil {
		// The name is left out: a wrong one is often a password in the wrong field.
		s.log.Warn("bind refused", "peer", peer, "reason", err)
		s.captures.Refuse(session, err)
		if errors.Is(err, auth.ErrUnavailable) {
			return nil, smpp.StatusBindFailed
		}
		return nil, smpp.StatusInvalidPassword
	}
	login.Password = ""
	b := &bind{server: s, session: session, login: login, user: user}
	if node, pinned := strings.CutPrefix(request.SystemType, "@"); pinned {
		b.node = node
	}
	b.account.Store(user.Account)
	log := s.log.With("account", login.Name, "peer", peer)
	if !s.enrol(b) {
		log.Warn("bind refused", "reason", errMaxBinds)
		s.captures.Refuse(session, errMaxBinds)
		return nil, smpp.StatusBindFailed
	}
	b.endWithKey()
	s.captures.Admit(session, login.Name)
	detach := func() {}
	if request.Mode != smpp.Transmitter {
		sender := &watchedSender{sender: session, drop: func() {
			log.Warn("a bind is dropped, because it does not acknowledge its deliver_sm")
			go b.end()
		}}
		detach = s.core.Listen(login.Name, sender, request.InterfaceVersion >= smpp.Version34)
	}
	log.Info("application bound", "mode", request.Mode)
	context.AfterFunc(session.Context(), func() {
		detach()
		s.mu.Lock()
		delete(s.binds[login.Name], b)
		s.mu.Unlock()
		log.Info("application gone", "reason", context.Cause(session.Context()))
	})
	return b.handle, smpp.StatusOK
}

func (s *Server) enrol(b *bind) bool {
	a := b.account.Load()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.binds[a.Name] == nil {
		s.binds[a.Name] = make(map[*bind]struct{})
	}
	if len(s.binds[a.Name]) >= a.MaxBinds {
		return false
	}
	s.binds[a.Name][b] = struct{}{}
	b.renewLogin() // in case the settings have changed since the check
	return true
}

// end unbinds, and gives the application a moment to answer.
func (b *bind) end() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	_ = b.session.Unbind(ctx) // it is closed either way
}

// Binds returns how many binds an account holds.
func (s *Server) Binds(account string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.binds[account])
}
