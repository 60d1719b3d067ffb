package gateway

import (
	"context"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/core/sharing"
	"github.com/smsgw/smsgw/gateway/internal/edge/api"
	"github.com/smsgw/smsgw/gateway/internal/edge/compat"
	"github.com/smsgw/smsgw/gateway/internal/edge/console"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppin"
	"github.com/smsgw/smsgw/gateway/internal/edge/webhook"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/gateway/internal/report/traffic"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/index/local"
)

// answerGrace is how long a request has to finish its answer once its journal has left the node.
const answerGrace = time.Second

// A shard is one journal at work: its engine, and the handlers that serve it.
// A gateway has one. A node of a cluster has its own, and those that it has taken over.
type shard struct {
	*Gateway
	db        *db.DB
	engine    *engine.Engine
	local     *local.Index
	inquiries smppin.Inquiries
	api       *api.API
	traffic   traffic.Series

	network, control, peers http.Handler

	ended context.Context
	end   context.CancelFunc
	users sync.RWMutex // each holds it for reading, so that the store is not closed under one
}

// newShard and addHandlers are apart because a single gateway's edges need the engine, and its handlers the edges.
func (g *Gateway) newShard(b *db.DB, table *correlate.Table, sharedLog sharing.Log, peers engine.Peers) (*shard, error) {
	documents, err := sharing.LoadDocuments(context.Background(), b)
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.startFrom(documents.InForce()) // before the engine, which would take accounts for removed and move their routes' messages
	s := &shard{Gateway: g, db: b, local: &local.Index{DB: b.Store.Reader(), Source: b, Decode: content.Decode}}
	s.engine = engine.New(engine.Options{
		DB: b, Table: table, Room: g.storage.folder.Room, SharedLog: sharedLog, Peers: peers, Observe: s.traffic.Observe,
		Documents: documents, DocumentsChanged: g.follow,
		Poll: func(p link.Poll) time.Duration { return g.suppliers.Poll(p) }, // a single gateway has its edges after its engine
		Call: new(webhook.Caller).Call, ReadReceipt: pdu.ReadRaw, RefusalStatus: func(code refusal.Code) uint32 { return uint32(pdu.Status(code)) },
	}, g.settings)
	s.local.Awaited = s.engine.Awaited
	s.inquiries = smppin.Inquiries{Engine: s.engine, Local: s.local}
	s.ended, s.end = context.WithCancel(context.Background())
	g.shards[s] = struct{}{}
	if g.stopping {
		s.engine.Drain()
	}
	return s, nil
}

func (g *Gateway) addHandlers(s *shard) (err error) {
	log := s.db.Logger
	s.api = &api.API{
		Engine: s.engine, DB: s.db, Traffic: &s.traffic, Search: &search.Service{Local: s.local, Settings: s.engine.Settings}, Journal: s.db.Number,
		Verifier: g.verifier, Folder: g.storage.folder, Integrity: g.storage.integrity, Log: log, Apps: g.apps, Carriers: g.carriers, Captures: g.captures,
	}
	if c := s.engine.Settings().Config.Elasticsearch; c != nil {
		s.api.Search.Exporter, err = search.NewExporter(c, s.db.Store, log)
	}
	if g.node != nil {
		s.api.Cluster = g.node
		peers := http.NewServeMux()
		peers.Handle("/", s.api.Peer())
		peers.HandleFunc("GET /backup", s.serveBackup)
		peers.HandleFunc("POST "+inquiryPath, s.serveInquiry)
		s.peers = peers
	}
	network, control := s.api.Handlers()
	control.HandleFunc("POST /reload", s.api.Audited(g.serveReload))
	control.HandleFunc("GET /backup", s.api.Audited(s.serveBackup))
	addProfiles(control)
	s.network = &compat.Edge{Engine: s.engine, Verifier: g.verifier, Log: log, Next: console.Mount(network, g.verifier, log)}
	s.control = control
	return err
}

// Run works until ctx ends or the database fails, and returns once nothing uses the store.
func (s *shard) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.engine.Run(ctx) })
	group.Go(func() error { s.keepBudget(ctx); return nil })
	if x := s.api.Search.Exporter; x != nil {
		group.Go(func() error { return x.Run(ctx) })
	}
	err := group.Wait()
	s.end()
	s.engine.FinishCalls(s.ended)
	s.users.Lock() // for good
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.shards, s)
	return err
}

// serve reports false if the shard has ended. If it does meanwhile, so does the request's context.
func (s *shard) serve(handler http.Handler, w http.ResponseWriter, r *http.Request) bool {
	if !s.users.TryRLock() {
		return false
	}
	defer s.users.RUnlock()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	cut := make(chan struct{})
	stop := context.AfterFunc(s.ended, func() {
		defer close(cut)
		cancel()
		control := http.NewResponseController(w)
		last := time.Now().Add(answerGrace)
		_ = control.SetReadDeadline(last)
		_ = control.SetWriteDeadline(last) // they fail only if the caller has gone
	})
	defer func() {
		if !stop() {
			<-cut
		}
	}()
	handler.ServeHTTP(w, r.WithContext(ctx))
	return true
}

// The rest implements the cluster's Service.

func (s *shard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.serve(s.peers, w, r) {
		w.WriteHeader(http.StatusMisdirectedRequest)
	}
}

func (s *shard) Engine() *engine.Engine { return s.engine }

func (s *shard) Drain(ctx context.Context) {
	for s.engine.Drain(); ctx.Err() == nil && !s.engine.Idle(); {
		time.Sleep(5 * time.Millisecond)
	}
}

func (s *shard) Exported() time.Time {
	if x := s.api.Search.Exporter; x != nil {
		return x.Horizon()
	}
	return time.Time{}
}
