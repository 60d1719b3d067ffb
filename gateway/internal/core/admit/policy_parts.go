package admit

import (
	"fmt"

	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// maxParts refuses a message that takes more parts than its account allows. One that was
// accepted before the limit was lowered may still be replaced, as long as it does not grow.
type maxParts struct{ free }

func (maxParts) Check(_ *db.Tx, r *Request) *refusal.Refusal {
	limit := r.Account.MaxParts
	if limit == 0 {
		return nil
	}
	for _, m := range r.Open {
		if m.Units > limit && (r.Replaces == nil || m.Units > r.Replaces.Units) {
			r.Refuse(m, refusal.New(refusal.TooManyParts, fmt.Sprintf("it takes %d parts, and the account's max_parts is %d", m.Units, limit)).In("text"))
		}
	}
	return nil
}
