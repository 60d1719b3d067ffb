package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/smsgw/smsgw/gateway/internal/cluster/mesh"
	"github.com/smsgw/smsgw/gateway/internal/edge/stall"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
)

// The nodes speak HTTP to each other, over NATS. A request's host is the session of a node, and a header names the journal.
const (
	journalHeader   = "Smsgw-Journal"
	storePath       = "/cluster/store"
	applySharedPath = "/cluster/enact"

	// takeoverWait outlasts a takeover.
	takeoverWait = 20 * time.Second
)

var errNotSent = errors.New("the node could not be reached")

func (n *Node) address(sessionID, service string) mesh.Address {
	return mesh.Address(n.subject("node." + sessionID + "." + service))
}

func (n *Node) newTransport() *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			sessionID, _, _ := strings.Cut(address, ":")
			conn, err := mesh.Dial(ctx, n.peerJS.Conn(), n.subject("conn"), n.address(strings.ToUpper(sessionID), "http"))
			if err != nil {
				return nil, errors.Join(errNotSent, err)
			}
			return conn, nil
		},
		DisableCompression: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: 20 * time.Second, ReadBufferSize: 64 << 10, WriteBufferSize: 64 << 10,
	}
}

// listen serves the other nodes for as long as the session lasts. It returns the function that stops serving.
func (sess *session) listen() (stopListening func(), err error) {
	conn := sess.peerJS.Conn()
	news, newsErr := conn.Subscribe(sess.subject("news"), func(*nats.Msg) { sess.renewSoon() })
	reports, reportsErr := conn.Subscribe(sess.subject("report"), sess.receiveReport)
	requests, requestsErr := mesh.Listen(conn, sess.subject("conn"), sess.address(sess.sessionID, "http"))
	relays, relaysErr := mesh.Listen(conn, sess.subject("conn"), sess.address(sess.sessionID, "relay"))
	server := &http.Server{Handler: http.HandlerFunc(sess.servePeer), ReadHeaderTimeout: time.Minute, ErrorLog: slog.NewLogLogger(sess.Log.Handler(), slog.LevelDebug)}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	stopListening = func() {
		cancel()
		_ = errors.Join(news.Unsubscribe(), reports.Unsubscribe(), requests.Close(), relays.Close(), server.Close()) // a peer finds out either way
		serving.Wait()
	}
	if err := errors.Join(newsErr, reportsErr, requestsErr, relaysErr); err != nil {
		stopListening()
		return nil, err
	}
	serving.Go(func() { _ = server.Serve(stall.Listener(requests, stall.OperatorLimit)) }) // it ends when it is closed
	serving.Go(func() { sess.Relay.Run(ctx) })
	serving.Go(func() {
		for conn, err := relays.Accept(); err == nil; conn, err = relays.Accept() {
			serving.Go(func() { sess.Relay.Serve(ctx, conn) })
		}
	})
	return stopListening, nil
}

func (n *Node) servePeer(w http.ResponseWriter, r *http.Request) {
	number, _ := strconv.ParseUint(r.Header.Get(journalHeader), 10, 16)
	n.mu.Lock()
	h := n.hosted[uint16(number)]
	n.mu.Unlock()
	if h == nil || !n.Leased() || !h.requests.TryRLock() {
		w.WriteHeader(http.StatusMisdirectedRequest)
		return
	}
	defer h.requests.RUnlock()
	switch r.URL.Path {
	case storePath:
		control := http.NewResponseController(w)
		defer context.AfterFunc(h.ctx, func() { _ = control.SetWriteDeadline(time.Now()) })()
		h.serveStore(w, r)
	case creditPath:
		h.serveCredit(w, r)
	case applySharedPath:
		if h.Engine().Shared.CatchUp(r.Context()) != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	default:
		h.ServeHTTP(w, r)
	}
}

// Ask sends a request to a journal's [Service], wherever that is hosted, and waits out a
// takeover. It repeats a request that was cut off only if that is a GET.
func (n *Node) Ask(ctx context.Context, number uint16, r *http.Request) (*http.Response, error) {
	for waiting := (time.Time{}); ; {
		c := n.latest.Load()
		if c.Journals[number] == nil {
			return nil, nodes.ErrUnknown
		}
		response, err := n.send(ctx, c.Nodes[c.Journals[number].Host], number, r)
		if waiting.IsZero() {
			waiting = time.Now()
		}
		if err == nil {
			return response, nil
		} else if (r.Method != http.MethodGet && !errors.Is(err, errNotSent)) || time.Since(waiting) > takeoverWait || !sleep.For(ctx, renewEvery/5) {
			return nil, fmt.Errorf("journal %d: %w", number, nodes.ErrAway)
		}
	}
}

// AskNode sends a request to the service of a node's own journal on that very node, and does not wait for it.
func (n *Node) AskNode(ctx context.Context, node string, r *http.Request) (*http.Response, error) {
	c := n.latest.Load()
	if c.Nodes[node] == nil {
		return nil, nodes.ErrUnknown
	}
	response, err := n.send(ctx, c.Nodes[node], c.homeOf(node), r)
	if err != nil {
		return nil, fmt.Errorf("node %s: %w", node, nodes.ErrAway)
	}
	return response, nil
}

func (n *Node) send(ctx context.Context, to *member, number uint16, r *http.Request) (response *http.Response, err error) {
	if to == nil || to.Session == "" {
		return nil, errNotSent
	}
	r = r.Clone(ctx)
	r.URL.Scheme = "http"
	r.URL.Host = to.Session
	r.Host = ""
	r.RequestURI = ""
	r.Header.Set(journalHeader, strconv.Itoa(int(number)))
	if r.GetBody != nil {
		if r.Body, err = r.GetBody(); err != nil {
			return nil, err
		}
	}
	if response, err = n.transport.RoundTrip(r); err == nil && response.StatusCode == http.StatusMisdirectedRequest {
		return nil, errors.Join(errNotSent, response.Body.Close())
	}
	return response, err
}
