package webhook

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/report/conceal"
)

// hideCarriers takes the carrier out of a notice before any style sees it.
// Applications parse the text of a receipt, so ours stands in for the carrier's.
func (n *notice) hideCarriers() {
	n.hiddenCarrier = n.message.Carrier()
	n.message = conceal.Record(n.message)
	n.Notice = conceal.Notice(&n.Notice)
	n.cause = conceal.Cause(&n.cause)
	if n.Kind == timeline.StatusNotice && n.cause.Kind == timeline.KindReceipt {
		n.cause.Raw = pdu.Notice(n.message, &n.Notice, pdu.Peer{})[0].ShortMessage
	}
}
