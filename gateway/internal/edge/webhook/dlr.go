package webhook

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/compat"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/smpp"
)

// The values of Kannel's %d.
const (
	eventDelivered = 1
	eventFailed    = 2
	eventPending   = 4
	eventTaken     = 8
	eventRefused   = 16
	eventExpired   = 34
)

// neverTaken reports whether the notice is the end of a message that no carrier took whole.
func (n *notice) neverTaken() bool {
	return n.State.Final() && n.State != timeline.Delivered && n.message.NeverTaken()
}

// carrierID returns the id of the first part, which is the only one that Kannel reports on.
func (n *notice) carrierID() string {
	attempt := n.message.Current()
	if n.cause.Kind == timeline.KindReceipt {
		attempt = &n.message.Attempts[n.cause.Attempt]
	}
	if attempt == nil || len(attempt.Parts) == 0 {
		return ""
	}
	return attempt.Parts[0].CarrierID
}

func dlrRequest(ctx context.Context, n *notice) (*http.Request, error) {
	m := n.message
	d := compat.ParseDetail(n.message.Hook.Detail)
	c := codes{
		handset: d.Lead + m.To.Addr, own: d.From, id: compat.UUID(m.ID, n.index+1), carrier: m.Carrier(), carrierID: n.carrierID(), name: d.Name,
		account: m.ClientReference, binfo: d.BInfo, metaData: d.MetaData, dlrURL: m.Hook.URL,
		coding: unset, class: unset, waiting: unset, at: n.At.UTC(),
	}
	if m.OwnValidity {
		c.validity = minutesLeft(m.Expires, n.At)
	}
	if m.SendAt != 0 {
		c.deferred = minutesLeft(m.SendAt, n.At)
	}
	switch {
	case n.State == timeline.Sent:
		c.event, c.text = eventTaken, "ACK/"
	case n.neverTaken() && n.cause.Status != 0:
		c.event = eventRefused
		c.text = fmt.Sprintf("NACK/0x%08x/%s", n.cause.Status, smpp.Status(n.cause.Status).Meaning())
	case n.neverTaken():
		c.event = eventRefused
		c.text = "NACK/" + cmp.Or(n.cause.Reason, n.State.String())
	default:
		c.readReceipt(n)
	}
	return c.request(ctx, http.MethodGet, cmp.Or(m.Hook.URL, string(n.account.Sendsms.DLRURL)), nil)
}

func minutesLeft(until, now timeline.Time) string {
	return strconv.Itoa(int(max(until.UTC().Sub(now.UTC()), 0) / time.Minute))
}

func (c *codes) readReceipt(n *notice) {
	tlvs := smpp.DecodeTLVs(n.cause.RawTLVs)
	switch _, stateInTLV := tlvs.Get(smpp.TagMessageState); {
	case n.State == timeline.Delivered:
		c.event = eventDelivered
	case !n.State.Final():
		c.event = eventPending
	case n.State == timeline.Expired && stateInTLV:
		c.event = eventExpired
	default:
		c.event = eventFailed
	}
	const gsm = 3 // the network type, which a receipt's text does not give
	networkError, ok := tlvs.Get(smpp.TagNetworkErrorCode)
	if !ok {
		code, _ := strconv.Atoi(n.Error)
		networkError = []byte{gsm, byte(code >> 8), byte(code)}
	}
	c.text, c.account = string(n.cause.Raw), n.account.Sendsms.SystemIDs[c.carrier]
	c.metaData = metaData("dlr_err="+escape(string(networkError))+"&", n.cause.RawTLVs, n.account.Sendsms.TLVs)
}

func judgeKannel(_ *notice, status int, _ http.Header, _ []byte) link.CallResult {
	return link.CallResult{Taken: status == http.StatusOK || status == http.StatusAccepted}
}
