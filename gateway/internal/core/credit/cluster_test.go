package credit_test

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/credit"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/core/sharing"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const (
	cent           = price.Unit / 100
	uk, france     = "447700900123", "33639981234"
	toUK, toFrance = 4 * cent, 7 * cent
)

var errAway = errors.New("it is away")

// A cluster is real engines on journals and a shared log that are in memory. No carrier is attached, so messages stay queued.
// It keeps its own books of what is on the disks, and fails the test at the very write that overdraws the account.
type cluster struct {
	t     *testing.T
	nodes []*node
	ahead atomic.Int64 // of its clock

	mu        sync.Mutex
	settings  *settings.Snapshot
	log       []shared.Change
	documents *shared.Documents
	messages  map[timeline.ID]*timeline.Message
	used      price.Amount // charged for those, and reserved
	flaky     *rand.Rand   // if it is set, some writes to the shared log fail, before or after they are made
}

func newCluster(t *testing.T, journals int, accountKeys string) *cluster {
	c := &cluster{t: t, documents: new(shared.Documents), messages: make(map[timeline.ID]*timeline.Message)}
	c.configure(accountKeys)
	for i := range journals {
		c.nodes = append(c.nodes, &node{cluster: c, number: uint16(i + 1), dir: t.TempDir()})
	}
	for _, n := range c.nodes {
		n.start()
		t.Cleanup(n.crash)
	}
	return c
}

func (c *cluster) configure(accountKeys string) {
	s := settingstest.New(c.t, settingstest.Tables{
		Account: "price_list = \"retail\"\n" + accountKeys, Rest: settingstest.PriceList(c.t, "retail", "Country,Price\nGB,0.04\nFR,0.07\n"),
	})
	c.with(func() { c.settings = s })
	for _, n := range c.nodes {
		n.engine().Configure(s)
	}
}

func (c *cluster) with(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *cluster) account() (a *settings.Account) {
	c.with(func() { a = c.settings.Account("app") })
	return a
}

func (c *cluster) now() time.Time { return dbtest.Start.Add(time.Duration(c.ahead.Load())) }

// left returns what the account can still spend, by the cluster's own books. It is called with the lock held.
func (c *cluster) left() price.Amount {
	left := c.settings.Account("app").Overdraft - c.used
	for e, err := range credit.Entries(c.documents, "app", 0) {
		if err != nil {
			c.t.Error(err)
		}
		left += e.Amount
	}
	return left
}

func (c *cluster) available() (left price.Amount) {
	c.with(func() { left = c.left() })
	return left
}

// write makes a change to the books, with the lock held, and checks that it has not overdrawn the account.
func (c *cluster) write(change func()) {
	before := c.left()
	change()
	if after := c.left(); c.settings.Account("app").Prepaid && after < min(before, 0) {
		c.t.Errorf("a write takes what the account has left from %v to %v", before, after)
	}
}

func (c *cluster) book(entry journal.Entry) {
	if entry.Message == 0 || len(entry.Event) == 0 {
		return
	}
	m := c.messages[entry.Message]
	if m == nil {
		m = &timeline.Message{ID: entry.Message}
		c.messages[m.ID] = m
	}
	c.used -= price.Amount(m.Charge + store.ContributionOf(m).Credit)
	if err := m.Fold(entry.Event); err != nil {
		c.t.Error(err)
	}
	c.used += price.Amount(m.Charge + store.ContributionOf(m).Credit)
}

// A node hosts one journal.
type node struct {
	*cluster
	number uint16
	dir    string
	frames [][]journal.Entry // guarded by the cluster's lock
	life   atomic.Pointer[life]
}

// A life is a node's from one start to the next crash. It is its engine's journal, shared log and peers.
type life struct {
	*node
	running *engine.Engine
	db      *db.DB
	dead    atomic.Bool
	applied atomic.Uint64
	stop    func()
	users   sync.RWMutex // each holds it for reading, so that the store is not closed under one
}

func (n *node) start() {
	n.t.Helper()
	l, logger := &life{node: n}, slog.New(slog.DiscardHandler)
	s, err := store.Open(n.dir, store.Options{Log: logger, DiskFull: func() {}})
	rig.Must(n.t, err)
	l.db, err = db.Open(context.Background(), db.Options{Journal: l, Store: s, Logger: logger, Number: n.number, Clock: n.now})
	rig.Must(n.t, err)
	documents, err := sharing.LoadDocuments(context.Background(), l.db)
	rig.Must(n.t, err)
	o := engine.Options{
		DB: l.db, Room: func() disk.Room { return disk.Ample }, SharedLog: sharedLog{l}, Documents: documents, DocumentsChanged: func(*shared.Documents) {},
		RefusalStatus: func(refusal.Code) uint32 { return 0 }, Observe: func(*timeline.Message, *timeline.Event, db.Change) {},
	}
	if len(n.nodes) > 1 {
		o.Peers = l
	}
	l.running = engine.New(o, n.currentSettings())
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = l.running.Run(ctx) }) // it ends with the crash
	l.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		l.users.Lock() // for good
		rig.Must(n.t, s.Close())
	})
	n.life.Store(l)
}

func (c *cluster) currentSettings() (s *settings.Snapshot) {
	c.with(func() { s = c.settings })
	return s
}

// crash loses what the journal does not have, and what the store has not flushed.
func (n *node) crash() {
	l := n.life.Load()
	l.dead.Store(true)
	l.stop()
}

func (n *node) restart() {
	n.crash()
	n.start()
}

func (n *node) engine() *engine.Engine { return n.life.Load().running }

// call gives the engine to use, unless the node is down.
func (n *node) call(use func(*engine.Engine) error) error {
	l := n.life.Load()
	if l.dead.Load() || !l.users.TryRLock() {
		return errAway
	}
	defer l.users.RUnlock()
	return use(l.running)
}

// send returns the ids of a request's messages. It repeats a key's earlier request as the first one's id alone.
func (n *node) send(key, body string) (ids []timeline.ID, err error) {
	err = n.call(func(e *engine.Engine) error {
		reader, _ := e.Intake.Reader("app")
		d, refused := request.Parse[request.Draft]([]byte(body))
		if refused != nil {
			return refused
		}
		o, refused := reader.Read(d)
		o.Message.RequestKey = key
		ticket, err := e.Intake.Send(context.Background(), o, refused)
		if ids = ticket.IDs; ticket.Earlier != 0 {
			ids = []timeline.ID{ticket.Earlier}
		}
		return err
	})
	return ids, err
}

func (n *node) add(amount price.Amount, key string) error {
	return n.call(func(e *engine.Engine) error {
		_, _, err := e.Credit.Add(context.Background(), n.account(), credit.Entry{Amount: amount}, key)
		return err
	})
}

func (c *cluster) cancel(id timeline.ID) error {
	return c.nodes[id.Journal()-1].call(func(e *engine.Engine) error {
		return db.Wait(context.Background(), func(done func(error)) { e.Messages.Cancel("app", id, done) })
	})
}

func (n *node) balance() credit.Balance {
	n.t.Helper()
	b, err := n.engine().Credit.Balance(context.Background(), "app")
	rig.Must(n.t, err)
	return b
}

func codeOf(err error) refusal.Code {
	if refused, is := errors.AsType[*refusal.Refusal](err); is {
		return refused.Code
	} else if err != nil {
		return refusal.Unavailable
	}
	return ""
}

// The journal.

func (l *life) Next() (next uint64) {
	l.with(func() { next = uint64(len(l.frames)) + 1 })
	return next
}

func (*life) Span(*journal.Frame) uint64         { return 1 }
func (*life) Trim(context.Context, uint64) error { return nil }

func (l *life) Replay(_ context.Context, from uint64, visit journal.Visitor) error {
	for sequence := from; sequence < l.Next(); sequence++ {
		if err := visit(sequence, l.frames[sequence-1]); err != nil {
			return err
		}
	}
	return nil
}

func (l *life) Append(_ context.Context, frame *journal.Frame) error {
	entries, err := frame.Entries()
	time.Sleep(rand.N(200 * time.Microsecond)) // a sync, during which more is recorded
	if err != nil || l.dead.Load() {
		return errors.Join(err, journal.ErrFenced)
	}
	l.with(func() {
		l.frames = append(l.frames, entries)
		l.write(func() {
			for _, entry := range entries {
				l.book(entry)
			}
		})
	})
	if l.dead.Load() {
		return journal.ErrFenced
	}
	return nil
}

// The peers.

func (*life) Knows(string) bool                       { return true }
func (*life) Seek(string, link.Raw, func(link.Claim)) {}
func (l *life) CountJournals() int                    { return len(l.nodes) }

func (l *life) Journals() (numbers []uint16) {
	for _, n := range l.nodes {
		numbers = append(numbers, n.number)
	}
	return numbers
}

func (l *life) AskCredit(ctx context.Context, number uint16, q credit.Question) (uses credit.Uses, err error) {
	if l.nodes[number-1].life.Load() == nil {
		return nil, errAway
	}
	err = l.nodes[number-1].call(func(e *engine.Engine) error {
		uses, err = e.Credit.Answer(ctx, q)
		return err
	})
	return uses, err
}

// sharedLog tells no other journal of a change, and takes the writes of a node that has crashed, as a delayed packet would bring them.
type sharedLog struct{ *life }

func (sharedLog) Append(context.Context, []shared.Change) error { return errors.ErrUnsupported }
func (sharedLog) NotifyOthers(context.Context)                  {}
func (s sharedLog) Applied() uint64                             { return s.applied.Load() }
func (s sharedLog) SetApplied(position uint64)                  { s.applied.Store(position) }

func (s sharedLog) AppendAt(_ context.Context, changes []shared.Change, position uint64) (err error) {
	s.with(func() {
		fate := -1
		if s.flaky != nil {
			fate = s.flaky.IntN(40)
		}
		switch {
		case position != uint64(len(s.log)):
			err = shared.ErrOvertaken
			return
		case fate == 0:
			err = errAway
			return
		case fate == 1:
			err = errAway
		}
		s.log = append(s.log, changes...)
		s.write(func() {
			for _, change := range changes {
				s.documents = s.documents.With(*change.Document)
			}
		})
	})
	return err
}

func (s sharedLog) Read(_ context.Context, after uint64, visit func([]shared.Change, uint64) error) error {
	var changes []shared.Change
	s.with(func() { changes = slices.Clone(s.log[after:]) })
	if len(changes) == 0 {
		return nil
	}
	return visit(changes, after+uint64(len(changes)))
}
