package relay

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/httpout"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppin"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppout"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/smpp"
)

// finishWithin bounds the wait for the last answers on a channel.
const finishWithin = 3 * time.Second

// Client is a journal's end of its channel to one node's server. It is used once.
type Client struct {
	Engine  *engine.Engine
	Journal uint16
	Node    string

	channel *channel
	remote  bool

	mu    sync.Mutex
	binds map[uint64]*remoteBind
}

// A remoteBind is one of the server's binds, as the engine sees it.
type remoteBind struct {
	client *Client
	info   bindInfo
	busy   atomic.Bool
	detach func() // nil while the engine's configuration lacks its carrier or account
}

// RunLocal runs until ctx ends, for the server of the node that hosts the journal.
func (cl *Client) RunLocal(ctx context.Context, s *Server) {
	var serving sync.WaitGroup
	defer serving.Wait()
	cl.run(ctx, func() {}, func() {
		client := &clientConn{channel: newChannel(), server: s, local: true}
		serving.Go(func() { client.channel.runAgainst(cl.channel, client.handle); client.disconnect() })
		cl.channel.runAgainst(client.channel, cl.handle)
	})
}

// RunRemote runs until ctx ends or the connection breaks, and closes it.
func (cl *Client) RunRemote(ctx context.Context, conn net.Conn) {
	cl.remote = true
	hangUp := func() { _ = conn.Close() } // the other end finds out either way
	cl.run(ctx, hangUp, func() { cl.channel.runOver(conn, cl.handle) })
}

// run still answers the offers that it has been made when ctx ends, by when the engine must
// take no more. A PDU that is stored without the server hearing of it would be stored again.
func (cl *Client) run(ctx context.Context, hangUp, exchange func()) {
	cl.channel = newChannel()
	cl.channel.send(message{Hello: cl.Journal}, nil)
	defer context.AfterFunc(ctx, func() {
		cl.channel.finish()
		time.AfterFunc(finishWithin, func() {
			cl.channel.close()
			hangUp()
		})
	})()
	exchange()
	cl.mu.Lock()
	for _, r := range cl.binds {
		if r.detach != nil {
			r.detach()
		}
	}
	cl.binds = nil
	cl.mu.Unlock()
	cl.channel.failCalls()
}

func (cl *Client) handle(m message) {
	switch {
	case m.Offer != nil:
		smppout.Direct{Engine: cl.Engine}.Offer(m.Offer.Carrier, &m.Offer.PDU, m.Offer.Terms, func(c link.Claim) { cl.channel.send(message{Reply: m.Call, Claim: &c}, nil) })
	case m.Bind != nil:
		cl.update(*m.Bind)
	}
}

func (cl *Client) update(b bindInfo) {
	cl.mu.Lock()
	defer cl.mu.Unlock()
	r := cl.binds[b.ID]
	switch {
	case b.Gone:
		delete(cl.binds, b.ID)
		if r != nil && r.detach != nil {
			r.detach()
		}
	case r != nil:
		r.busy.Store(b.Busy)
	default:
		if cl.binds == nil {
			cl.binds = make(map[uint64]*remoteBind)
		}
		r = &remoteBind{client: cl, info: b}
		r.busy.Store(b.Busy)
		cl.binds[b.ID] = r
		r.attach(cl.Engine.Settings())
	}
}

// Refresh follows a reload, which may have brought what another node's binds are for.
func (cl *Client) Refresh() {
	cl.mu.Lock()
	defer cl.mu.Unlock()
	s := cl.Engine.Settings()
	for _, r := range cl.binds {
		r.attach(s)
	}
}

func (r *remoteBind) attach(s *settings.Snapshot) {
	carrier := s.Carrier(r.info.Carrier) != nil
	account := s.Account(r.info.Account) != nil
	switch {
	case !carrier && !account:
		if r.detach != nil {
			r.detach()
		}
		r.detach = nil
	case r.detach != nil:
	case carrier && r.info.OverHTTP:
		r.detach = r.client.Engine.Attach(r.info.Carrier, r.info.Number, httpout.NewLink(r.info.Can, r))
	case carrier:
		r.detach = r.client.Engine.Attach(r.info.Carrier, r.info.Number, smppout.NewLink(r))
	default:
		r.detach = r.client.Engine.Listen(r.info.Account, smppin.NewReceiver(r, r.info.TLVs))
	}
}

func (r *remoteBind) Location() link.Location {
	return link.Location{Node: r.client.Node, Far: r.client.remote, Busy: r.busy.Load()}
}

func (r *remoteBind) Send(body smpp.Body, done func(smpp.Result)) error {
	return r.SendRanked(body, 0, done)
}

func (r *remoteBind) SendRanked(body smpp.Body, rank int, done func(smpp.Result)) error {
	s := &sendRequest{Bind: r.info.ID, Rank: rank}
	s.Submit, _ = body.(*smpp.SubmitSM)
	s.Deliver, _ = body.(*smpp.DeliverSM)
	if !r.client.channel.send(message{Send: s}, func(m message) { done(m.Result.unpack()) }) {
		return smpp.ErrClosed
	}
	return nil
}
