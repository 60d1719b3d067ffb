package twilioin

import (
	"encoding/hex"
	"net/url"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
)

// StatusForm returns the fields of the callback for a notice, given its message as it stood then.
func StatusForm(t *config.Twilio, m *timeline.Message, n *timeline.Notice) url.Values {
	sent := slices.ContainsFunc(m.Attempts, func(a timeline.Attempt) bool {
		return slices.ContainsFunc(a.Parts, func(p timeline.Part) bool { return p.SentAt != 0 })
	})
	return about(t, m).StatusForm(outcome{state: n.State, refusal: refusal.Code(m.Refusal), carrierError: n.Error, sent: sent}.status())
}

// InboundForm returns the fields of the webhook for a handset's message. Twilio has no field for binary content, so we add one.
func InboundForm(t *config.Twilio, m *timeline.Message) url.Values {
	words, binary := m.Text(content.Decode)
	form := about(t, m).InboundForm(words, segments(words))
	if len(binary) > 0 {
		form.Set("BodyHex", hex.EncodeToString(binary))
	}
	return form
}

func about(t *config.Twilio, m *timeline.Message) twilio.Callback {
	return twilio.Callback{
		AccountSID: t.SID, SID: m.ID.SID(), ServiceSID: serviceOf(m.ClientReference),
		From: twilio.Address(m.From.String()), To: twilio.Address(m.To.String()),
	}
}
