package dispatch

import (
	"iter"
	"maps"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Holds are the operators' stops on carriers and accounts. Each is a record, so it outlasts a restart. The zero value has none.
type Holds struct {
	inForce map[shared.Subject]Held
}

// Held is a hold, and how it came about.
type Held struct {
	Hold  shared.Hold
	By    string // empty if the first release set it
	Since timeline.Time
}

// On returns the hold on a carrier or an account.
func (h *Holds) On(s shared.Subject) shared.Hold { return h.inForce[s].Hold }

// Describe also says who set it, and when.
func (h *Holds) Describe(s shared.Subject) Held { return h.inForce[s] }

// All yields the holds that are in force.
func (h *Holds) All() iter.Seq2[shared.Subject, Held] { return maps.All(h.inForce) }

// FindHold returns the record of the hold on a carrier or an account, or nil.
func FindHold(from db.Reader, s shared.Subject) *db.Record {
	return db.First(from, timeline.HoldHandle(s.String()))
}

// Load reads the hold on a carrier or an account that is new to this run.
func (h *Holds) Load(tx *db.Tx, s shared.Subject) { h.note(s, FindHold(tx, s)) }

// Set puts a hold on a carrier or an account, or lifts it, unless it is so already.
func (h *Holds) Set(tx *db.Tx, s shared.Subject, hold shared.Hold, by string) {
	r := FindHold(tx, s)
	if r != nil && r.Origin.Reason != string(hold) {
		tx.Record(r, timeline.Event{Kind: timeline.KindClosed, State: timeline.Closed})
		r = nil
	}
	if r == nil && hold != shared.NoHold {
		r = tx.New()
		tx.Record(r, timeline.Event{Kind: timeline.KindHeld, Envelope: new(timeline.Envelope), Name: s.String(), Reason: string(hold), Raw: []byte(by)})
	}
	h.note(s, r)
}

// note takes the record of the hold that is in force, or nil.
func (h *Holds) note(s shared.Subject, r *db.Record) {
	if r == nil || r.Origin == nil { // a record stays empty if the database has failed
		delete(h.inForce, s)
		return
	}
	if h.inForce == nil {
		h.inForce = make(map[shared.Subject]Held)
	}
	h.inForce[s] = Held{Hold: shared.Hold(r.Origin.Reason), By: string(r.Origin.Raw), Since: r.AcceptedAt}
}
