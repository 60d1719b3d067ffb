package admit

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// OptOuts are the handsets that want no more from an account.
type OptOuts interface {
	Blocks(db.Reader, *settings.Account, timeline.Address) bool
}

var errOptedOut = refusal.New(refusal.OptedOut, "the recipient has opted out")

// optOuts refuses the messages to those handsets. One that is replaced is checked again as it leaves.
type optOuts struct {
	free
	list OptOuts
}

func (p optOuts) Prefetch(from db.Reader, r *Request) {
	for _, m := range r.Open {
		p.list.Blocks(from, r.Account, m.To)
	}
}

func (p optOuts) Check(tx *db.Tx, r *Request) *refusal.Refusal {
	for _, m := range r.Open {
		if r.Replaces == nil && p.list.Blocks(tx, r.Account, m.To) {
			r.Refuse(m, errOptedOut)
		}
	}
	return nil
}
