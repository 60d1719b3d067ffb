package engine

import (
	"cmp"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/smpp"
)

// In a cluster, what a carrier delivers is offered to the journals. Each grades
// its claim as it would choose among its own messages, so the best claim is the
// message that a single gateway would have picked.

// maxSeeking bounds the parked receipts that the other journals are asked about at a time.
const maxSeeking = 20_000

// Grade is how good a journal's claim to a PDU is. Nodes exchange these values, so they never change.
type Grade byte

// The grades of a receipt, and then those of a handset's message.
const (
	NoClaim    Grade = iota
	doubtful         // a part fits, but is closed or has an unusual id
	Overtaking       // it may be about a part whose response has not come
	likely
	Certain

	lastWrote // the journal has a message to the handset from this number
	asked     // one that awaits an answer
	answers   // one that this text answers
	quotesCode
	continues // it has the other parts

	// Bid is above any grade, so with it a journal only states its claim.
	Bid Grade = 255
)

// Terms say when a journal is to take a PDU.
type Terms struct {
	AtLeast Grade // a handset's message is taken only with NoClaim
	Table   bool  // look a receipt up in the correlation table too
	Park    bool  // some journal could not be asked, so park a receipt unless its match is certain
}

// Claim is a journal's answer to an offer.
type Claim struct {
	Taken     bool // it is on the disk
	Unable    bool // the journal cannot say, or cannot write
	Grade     Grade
	Message   timeline.ID // that the claim is about
	Elsewhere uint16      // another journal that the correlation table names
}

// Compare orders claims, the best last. Among equals the newest message wins.
func (c Claim) Compare(d Claim) int {
	return cmp.Or(cmp.Compare(c.Grade, d.Grade), cmp.Compare(c.Message, d.Message))
}

// claim grades a lookup. Only a bid needs the look through every part in flight.
func (l *lookup) claim(a *arrival) Claim {
	c := Claim{Elsewhere: l.elsewhere}
	if l.found.Message != nil {
		c.Message, c.Grade = l.found.Message.ID, doubtful
	}
	switch {
	case l.found.Certain:
		c.Grade = Certain
	case l.found.Message != nil && !l.found.Doubtful:
		c.Grade = likely
	case a.terms.AtLeast == Bid && l.receipt.Ack == 0 && l.carrier.awaitsAnswer(l.receipt, a.came):
		c.Grade = Overtaking
	}
	return c
}

// claimInbound judges a part of a long message without its text, so that all parts go to one journal.
func (e *Engine) claimInbound(c *carrier, m *timeline.Envelope, now timeline.Time) Claim {
	var words string
	if m.Total == 0 {
		words, _ = pdu.Decode([]timeline.Content{m.Content})
	} else if r := cmp.Or(e.joinable(m, timeline.Inbound, c.Name), e.repeated(m, c)); r != nil {
		return Claim{Grade: continues, Message: r.ID}
	}
	claimant := e.accounts[route.Inbound(e.config.Accounts, m.To.Key(), words)]
	if original, grade := e.original(m, config.Phrase(words), claimant, now); original != nil {
		return Claim{Grade: grade, Message: original.ID}
	}
	return Claim{}
}

func (e *Engine) sought(r *db.Record) bool {
	_, ok := e.seeking[r.ID]
	return ok
}

// seek asks the other journals about a parked receipt. It stays parked until one
// has stored it, which makes parking the outbox for a journal that is away.
func (e *Engine) seek(parked *db.Record, c *carrier, pdu *smpp.DeliverSM, now timeline.Time) {
	if len(e.seeking) >= maxSeeking {
		e.parkLonger(parked, now)
		return
	}
	id := parked.ID
	e.seeking[id] = struct{}{}
	e.peers.Seek(c.Name, pdu, func(claim Claim) {
		e.book.Lock()
		defer e.book.Unlock()
		if delete(e.seeking, id); e.book.Ended() {
			return
		}
		switch clock, r := time.Now(), e.book.Get(id); {
		case r == nil || r.State != timeline.Parked:
		case claim.Taken:
			e.record(r, timeline.At(clock), &timeline.Event{Kind: timeline.KindMatched, Other: claim.Message})
			receipt, _ := c.Receipts.Dialect.Read(pdu)
			c.unwatch(&receipt, id)
		case claim.Unable:
			e.parkLonger(r, timeline.At(clock))
		default:
			e.unpark(r, clock, noOtherClaim)
		}
	})
}
