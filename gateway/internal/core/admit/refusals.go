package admit

import (
	"golang.org/x/time/rate"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// Refused submits are recorded at this rate for each account, so that a client in a loop cannot fill the disk.
	refusalsPerSecond = 10
	refusalsBurst     = 1000
	// keptOfRefused is how many octets of a refused message are recorded.
	keptOfRefused = 254
)

// refusals counts what is turned away, and makes it searchable.
type refusals struct {
	status   func(refusal.Code) uint32
	counts   map[refusal.Code]uint64
	limiters map[string]*rate.Limiter // by account
}

func newRefusals(status func(refusal.Code) uint32) refusals {
	return refusals{status: status, counts: make(map[refusal.Code]uint64), limiters: make(map[string]*rate.Limiter)}
}

// record makes r a message that was refused.
func (rs *refusals) record(tx *db.Tx, r *db.Record, m *timeline.Envelope, why *refusal.Refusal) {
	rs.counts[why.Code]++
	tx.Record(r, timeline.Event{Kind: timeline.KindRefused, Envelope: m, Refusal: string(why.Code), Status: rs.status(why.Code), Reason: why.Reason})
}

// sample records the start of a message whose sender gets no id, if the account's rate of those allows. Nobody waits for it to be stored.
func (rs *refusals) sample(tx *db.Tx, a *settings.Account, m timeline.Envelope, why *refusal.Refusal) {
	limiter := rs.limiters[a.Name]
	if limiter == nil {
		limiter = rate.NewLimiter(refusalsPerSecond, refusalsBurst)
		rs.limiters[a.Name] = limiter
	}
	if !limiter.AllowN(tx.Clock(), 1) {
		rs.counts[why.Code]++
		return
	}
	shorten(&m)
	m.DropText = a.DropText
	m.RequestKey = "" // the request may be made again
	rs.record(tx, tx.New(), &m, why)
}

func shorten(m *timeline.Envelope) {
	m.Content.Data = m.Content.Data[:min(len(m.Content.Data), keptOfRefused)]
	m.TLVs = nil
}
