package admit

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// suspicionFrom is the first format in which a message keeps what the pumping guard said of it.
const suspicionFrom = 2

// Guards are the accounts' pumping guards.
type Guards interface {
	Of(*settings.Account) *pumping.Guard
	Learn(*db.Tx, *settings.Account, *timeline.Envelope, pumping.Sighting)
}

// pumpingGuard refuses the messages that an account's guard suspects or, under monitor, only marks them.
type pumpingGuard struct{ guards Guards }

func (p pumpingGuard) Check(tx *db.Tx, r *Request) *refusal.Refusal {
	a := r.Account
	if !a.HasGuard() || !r.bringsMessages() {
		return nil
	}
	guard := p.guards.Of(a)
	several := len(r.Messages) > 1
	if several { // a whole attack may come in one request
		guard = guard.Trial()
	}
	for _, m := range r.Open {
		to := r.destination(m)
		if a.Ranges.Decide(to).Action == pumping.Allow {
			continue
		}
		m.suspicion = guard.Judge(to, tx.Now())
		if several {
			guard.Learn(to, tx.Now(), m.suspicion)
		}
		if m.suspicion != nil && a.Pumping == settings.BlockPumping {
			r.Refuse(m, refusal.New(refusal.Pumping, "the pumping guard saw "+m.suspicion.Reason))
		}
	}
	return nil
}

func (p pumpingGuard) Charge(tx *db.Tx, r *Request) {
	if !r.Account.HasGuard() || !r.bringsMessages() {
		return
	}
	for i := range r.Messages {
		m := &r.Messages[i]
		blocked := m.Refusal != nil
		if blocked && m.Refusal.Code != refusal.Pumping {
			continue
		}
		if tx.Format() >= suspicionFrom {
			m.Suspicion = m.suspicion
		}
		p.guards.Learn(tx, r.Account, m.Envelope, pumping.Sighting{To: r.destination(m), At: tx.Now(), Suspicion: m.suspicion, Blocked: blocked})
	}
}
