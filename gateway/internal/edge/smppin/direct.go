package smppin

import (
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
)

// Direct is the [Core] that one engine makes.
type Direct struct{ Inquiries }

// Submit implements [Core].
func (d Direct) Submit(account string, messages []admit.Message, done func(error)) {
	d.Engine.Intake.Submit(account, messages, done)
}

// Listen implements [Core].
func (d Direct) Listen(account string, sender pdu.Sender, tlvs bool) (detach func()) {
	return d.Engine.Listen(account, NewReceiver(sender, tlvs))
}
