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
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
)

// The nodes speak HTTP to each other, over NATS. A request's host is the run of a node, and a header names the journal.
const (
	journalHeader = "Smsgw-Journal"
	storePath     = "/cluster/store"
	enactPath     = "/cluster/enact"

	// patience outlasts a takeover.
	patience = 20 * time.Second
)

var errNotSent = errors.New("the node could not be reached")

func (n *Node) address(run, service string) mesh.Address {
	return mesh.Address(n.subject("node." + run + "." + service))
}

func (n *Node) newTransport() *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			run, _, _ := strings.Cut(address, ":")
			conn, err := mesh.Dial(ctx, n.talk.Conn(), n.subject("conn"), n.address(strings.ToUpper(run), "http"))
			if err != nil {
				return nil, errors.Join(errNotSent, err)
			}
			return conn, nil
		},
		DisableCompression: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: 20 * time.Second, ReadBufferSize: 64 << 10, WriteBufferSize: 64 << 10,
	}
}

// listen serves the other nodes for as long as the term lasts. It returns what hangs up on them.
func (t *term) listen() (hangUp func(), err error) {
	conn := t.talk.Conn()
	news, newsErr := conn.Subscribe(t.subject("news"), func(*nats.Msg) { t.hurry() })
	reports, reportsErr := conn.Subscribe(t.subject("report"), t.hear)
	requests, requestsErr := mesh.Listen(conn, t.subject("conn"), t.address(t.run, "http"))
	lines, linesErr := mesh.Listen(conn, t.subject("conn"), t.address(t.run, "relay"))
	server := &http.Server{Handler: http.HandlerFunc(t.servePeer), ReadHeaderTimeout: time.Minute, ErrorLog: slog.NewLogLogger(t.Log.Handler(), slog.LevelDebug)}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	hangUp = func() {
		cancel()
		_ = errors.Join(news.Unsubscribe(), reports.Unsubscribe(), requests.Close(), lines.Close(), server.Close()) // a peer finds out either way
		serving.Wait()
	}
	if err := errors.Join(newsErr, reportsErr, requestsErr, linesErr); err != nil {
		hangUp()
		return nil, err
	}
	serving.Go(func() { _ = server.Serve(requests) }) // it ends when it is closed
	serving.Go(func() { t.Board.Run(ctx) })
	serving.Go(func() {
		for line, err := lines.Accept(); err == nil; line, err = lines.Accept() {
			serving.Go(func() { t.Board.Serve(ctx, line) })
		}
	})
	return hangUp, nil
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
	case enactPath:
		if h.enact(r.Context()) != nil {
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
		} else if (r.Method != http.MethodGet && !errors.Is(err, errNotSent)) || time.Since(waiting) > patience || !sleep.For(ctx, beatEvery/5) {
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
	if to == nil || to.Run == "" {
		return nil, errNotSent
	}
	r = r.Clone(ctx)
	r.URL.Scheme, r.URL.Host, r.Host, r.RequestURI = "http", to.Run, "", ""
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
