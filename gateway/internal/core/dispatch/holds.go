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
	inForce map[shared.Subject]shared.Hold
}

// On returns the hold on a carrier or an account.
func (h *Holds) On(s shared.Subject) shared.Hold { return h.inForce[s] }

// All yields the holds that are in force.
func (h *Holds) All() iter.Seq2[shared.Subject, shared.Hold] { return maps.All(h.inForce) }

// FindHold returns the record of the hold on a carrier or an account, or nil.
func FindHold(from db.Reader, s shared.Subject) *db.Record {
	return db.First(from, timeline.HoldHandle(s.String()))
}

// Load reads the hold on a carrier or an account that is new to this run.
func (h *Holds) Load(tx *db.Tx, s shared.Subject) {
	if r := FindHold(tx, s); r != nil {
		h.note(s, shared.Hold(r.Origin.Reason))
	}
}

// Set puts a hold on a carrier or an account, or lifts it, unless it is so already.
func (h *Holds) Set(tx *db.Tx, s shared.Subject, hold shared.Hold) {
	h.note(s, hold)
	r := FindHold(tx, s)
	if r != nil && r.Origin.Reason == string(hold) {
		return
	}
	if r != nil {
		tx.Record(r, timeline.Event{Kind: timeline.KindClosed, State: timeline.Closed})
	}
	if hold != shared.NoHold {
		tx.Record(tx.New(), timeline.Event{Kind: timeline.KindHeld, Envelope: new(timeline.Envelope), Name: s.String(), Reason: string(hold)})
	}
}

func (h *Holds) note(s shared.Subject, hold shared.Hold) {
	if hold == shared.NoHold {
		delete(h.inForce, s)
		return
	}
	if h.inForce == nil {
		h.inForce = make(map[shared.Subject]shared.Hold)
	}
	h.inForce[s] = hold
}
