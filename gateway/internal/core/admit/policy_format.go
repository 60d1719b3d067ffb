package admit

import (
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// firstToAcceptFrom is the first format in which one acceptance can end a watch.
const firstToAcceptFrom = 2

// formatInForce refuses an option that a node of an earlier release, were it to take the journal over, would not honour.
type formatInForce struct{ free }

func (formatInForce) Check(tx *db.Tx, r *Request) *refusal.Refusal {
	if r.firstToAccept && tx.Format() < firstToAcceptFrom {
		return refusal.New(refusal.InvalidRequest, "it can be used once every node of the cluster has been upgraded").In("first_to_accept")
	}
	if tx.Format() < settings.TwilioHooksFrom && slices.ContainsFunc(r.Messages, hasTwilioHook) {
		return refusal.New(refusal.InvalidRequest, "it can be used once every node of the cluster has been upgraded").In("callback_url")
	}
	return nil
}

func hasTwilioHook(m Message) bool { return m.Hook != nil && m.Hook.Style == timeline.TwilioHook }
