package receipt

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/local"
)

const handset = "447700900123"

// A bench is a matcher on an in-memory journal. It plays the matcher's neighbours too.
type bench struct {
	*dbtest.DB
	matcher  *Matcher
	bucket   map[string][]timeline.ID
	inFlight bool
	inbound  int
	sought   []func(link.Claim)
}

func (b *bench) Put(_ context.Context, rows []correlate.Row) error {
	for _, row := range rows {
		b.bucket[row.Key] = row.Messages
	}
	return nil
}

func (b *bench) Get(_ context.Context, rows []*correlate.Row) error {
	for _, row := range rows {
		row.Messages = b.bucket[row.Key]
	}
	return nil
}

func (b *bench) AwaitsResponse(string, time.Time, func(from, to string) bool) bool { return b.inFlight }
func (*bench) FailsOver(*db.Tx, *db.Record, string, timeline.State, string) bool   { return false }
func (b *bench) Take(*db.Tx, *settings.Carrier, *timeline.Envelope)                { b.inbound++ }
func (b *bench) Seek(_ string, _ link.Raw, done func(link.Claim))                  { b.sought = append(b.sought, done) }

// read takes a receipt's text for its id and its state, and a coding for the lack of a flag.
func read(c *settings.Carrier, raw link.Raw) link.Delivery {
	id, word, _ := strings.Cut(string(raw.Text), " ")
	state, _ := timeline.ParseState(word)
	receipt := correlate.Receipt{TextID: id, State: state, From: raw.Handset.Addr, To: raw.Sender.Addr, Unflagged: raw.Coding != 0}
	return link.Delivery{Carrier: c.Name, IsReceipt: true, Receipt: receipt, Raw: raw}
}

func newBench(t *testing.T) *bench {
	b := &bench{DB: dbtest.New(t), bucket: make(map[string][]timeline.ID)}
	b.matcher = New(Options{
		DB: b.DB.DB, Settings: settings.NewCurrent(settingstest.New(t, settingstest.Tables{Carrier: `receipts.ids = "same"`})), Table: b, Flights: b, Failover: b, Inbox: b, Read: read,
	})
	b.Listen(func(tx *db.Tx, r *db.Record, e *timeline.Event, _ db.Change) {
		if e.Kind == timeline.KindSent {
			b.matcher.Sent(tx, r, e)
		}
	})
	b.OnTick = func(tick *db.Tick) {
		for q := range tick.Queues() {
			if r := q.Peek(tick.Now()); r != nil && r.State == timeline.Parked {
				b.matcher.OnTimer(tick.Tx, q, r)
			}
		}
	}
	return b
}

// offer returns where the claim will be.
func (b *bench) offer(raw link.Raw, terms link.Terms) *link.Claim {
	claim := new(link.Claim)
	raw.Handset.Addr, raw.Sender.Addr = handset, "15555550100"
	d := read(b.matcher.Settings.Load().Carrier("a"), raw)
	b.Do(func(tx *db.Tx) { b.matcher.Take(tx, &d, terms, func(c link.Claim) { *claim = c }) })
	return claim
}

func (b *bench) deliver(text string) *link.Claim {
	return b.offer(link.Raw{Text: []byte(text)}, link.Terms{Table: true})
}

// resolve lets time pass, looks up what waits, and writes a frame.
func (b *bench) resolve(after time.Duration) {
	b.Pass(after)
	if batch := b.matcher.readBatch(b.T.Context()); batch != nil {
		b.matcher.decideBatch(batch)
	}
	b.Sync()
}

func (b *bench) stray() *timeline.Message {
	b.T.Helper()
	stored := local.Index{DB: b.Store.Reader(), Source: b.DB.DB}
	for _, state := range []timeline.State{timeline.Parked, timeline.Matched, timeline.Unmatched} {
		for m, err := range stored.All(b.T.Context(), index.Query{State: state}) {
			rig.Must(b.T, err)
			return m
		}
	}
	b.T.Fatal("no receipt was parked")
	return nil
}

func TestReceiptIsMatchedFromMemoryBucketOrStoreWithoutLockedReads(t *testing.T) {
	b := newBench(t)
	shed, kept := b.Sent(handset, "a1"), b.Sent(handset, "b2")
	b.Evict()
	b.matcher.putDueRows(t.Context(), nil)
	delete(b.bucket, "a1")
	recent := b.Sent(handset, "c3")

	b.WithoutLockedReads(func() {
		claims := []*link.Claim{b.deliver("c3 delivered"), b.deliver("b2 delivered"), b.deliver("a1 delivered")}
		rig.Equal(t, "whether one is acknowledged before the sync", claims[0].Taken, false)
		b.resolve(0)
		for i, id := range []timeline.ID{recent, kept, shed} {
			rig.Equal(t, "the claim", *claims[i], link.Claim{Taken: true, Message: id})
			rig.Equal(t, "the state", b.Message(id).State, timeline.Delivered)
		}
	})
	rig.Equal(t, "matches by source", b.matcher.Stats.Matches, [sources]uint64{1, 1, 1})
}

func TestSingleGatewayPutsAPartIntoTheBucketOnlyWhenItLeavesMemory(t *testing.T) {
	b := newBench(t)
	b.Sent(handset, "a1")
	open := b.Sent(handset, "b2")
	b.Pass(db.Residence / 2)
	rig.Equal(t, "the rows that are put meanwhile", len(b.matcher.putDueRows(t.Context(), nil)), 0)
	b.deliver("a1 delivered")
	b.Pass(db.Residence / 2)
	b.matcher.putDueRows(t.Context(), nil)
	rig.Equal(t, "the bucket", b.bucket, map[string][]timeline.ID{"b2": {open}})
}

func TestRowOfAStoredMessageDoesNotWaitForOneThatIsStillInMemory(t *testing.T) {
	b := newBench(t)
	slow := b.Add(b.Accepted(handset), timeline.Event{Kind: timeline.KindAssigned, Carrier: "a", Plan: timeline.Plan{Parts: 1}}, timeline.Event{Kind: timeline.KindDispatched})
	b.Pass(db.Residence - putAfter)
	b.Sent(handset, "a1")
	b.Record(slow, timeline.Event{Kind: timeline.KindSent, CarrierID: "b2", Due: timeline.At(b.Now.Add(time.Hour))})
	b.Pass(putAfter)
	b.matcher.putDueRows(t.Context(), nil)
	rig.Equal(t, "the bucket", b.bucket, map[string][]timeline.ID{"b2": {slow}})
}

func TestClusterPutsPartsThatStayOpenForASecondIntoTheBucket(t *testing.T) {
	b := newBench(t)
	b.matcher.Peers = b
	b.Sent(handset, "a1")
	open := b.Sent(handset, "b2")
	b.deliver("a1 delivered")
	b.Pass(putAfter)
	b.matcher.putDueRows(t.Context(), nil)
	rig.Equal(t, "the bucket", b.bucket, map[string][]timeline.ID{"b2": {open}})
}

func TestReceiptDoesNotOvertakeOneThatIsBeingLookedUp(t *testing.T) {
	b := newBench(t)
	id := b.Sent(handset, "a1")
	b.Evict()
	b.deliver("a1 undeliverable")
	recent := b.Sent(handset, "b2")
	b.deliver("b2 delivered")
	b.deliver("a1 delivered")
	rig.Equal(t, "the later one's state meanwhile", b.Message(recent).State, timeline.Sent)
	b.resolve(0)
	rig.Equal(t, "the state", b.Message(id).State, timeline.Undeliverable)
}

func TestReceiptBeforeResponseIsParkedThenApplied(t *testing.T) {
	b := newBench(t)
	claim := b.deliver("a1 delivered")
	b.resolve(0)
	rig.Equal(t, "whether it is acknowledged", claim.Taken, true)
	id := b.Sent(handset, "a1")
	rig.Equal(t, "the message", b.Message(id).State, timeline.Delivered)
	rig.Equal(t, "the receipt", b.stray().State, timeline.Matched)
}

func TestParkedReceiptIsGivenUpAfterAMinuteUnlessAResponseIsAwaited(t *testing.T) {
	b := newBench(t)
	b.deliver("a1 delivered")
	b.inFlight = true
	b.WithoutLockedReads(func() {
		for range 5 {
			b.resolve(30 * time.Second)
		}
		rig.Equal(t, "while a response is awaited", b.stray().State, timeline.Parked)
		b.inFlight = false
		b.resolve(parkFor)
	})
	rig.Equal(t, "after that", b.stray().State, timeline.Unmatched)
	rig.Equal(t, "ids that are still watched for", len(b.matcher.carriers["a"].parked)+len(b.matcher.retrying), 0)
}

func TestTextThatOnlyLooksLikeAReceiptIsAHandsetsMessage(t *testing.T) {
	b := newBench(t)
	b.offer(link.Raw{Text: []byte("a1 delivered"), Coding: 1}, link.Terms{})
	b.resolve(0)
	rig.Equal(t, "inbound messages", b.inbound, 1)
}

func TestJournalOnlyStatesAClaimThatIsBelowTheTerms(t *testing.T) {
	b := newBench(t)
	id := b.Sent(handset, "a1")
	b.bucket["b2"] = []timeline.ID{id&^timeline.MaxJournal | 7}
	own := b.offer(link.Raw{Text: []byte("a1 delivered")}, link.Terms{AtLeast: link.ClaimOnly})
	other := b.offer(link.Raw{Text: []byte("b2 delivered")}, link.Terms{AtLeast: link.Certain, Table: true})
	b.resolve(0)
	rig.Equal(t, "the claim to its own", *own, link.Claim{Grade: link.Certain, Message: id})
	rig.Equal(t, "the claim to another's", *other, link.Claim{Elsewhere: 7})
	rig.Equal(t, "the state", b.Message(id).State, timeline.Sent)
}

func TestParkedReceiptStaysUntilAnotherJournalHasStoredIt(t *testing.T) {
	b := newBench(t)
	b.matcher.Peers = b
	b.deliver("a1 delivered")
	b.resolve(0)
	for i, c := range []struct {
		claim link.Claim
		want  timeline.State
	}{{link.Claim{Unable: true}, timeline.Parked}, {link.Claim{Taken: true, Message: 5}, timeline.Matched}} {
		b.resolve(time.Hour)
		b.resolve(time.Hour)
		rig.Equal(t, "times that the others were asked", len(b.sought), i+1)
		b.sought[i](c.claim)
		rig.Equal(t, "the receipt", b.stray().State, c.want)
	}
}
