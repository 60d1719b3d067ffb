package smppin

import (
	"errors"
	"sync/atomic"

	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/smpp"
)

// maxUnanswered is how many notices in a row a bind may leave unanswered, once it has shown that it answers at all.
const maxUnanswered = 10

// A watchedSender drops a bind that reads its notices and does not acknowledge them, so that the account's other binds get them.
type watchedSender struct {
	sender pdu.Sender
	drop   func() // it is called once, and must not block

	answers    atomic.Bool
	unanswered atomic.Int32 // since the last answer
	dropped    atomic.Bool
}

func (w *watchedSender) Send(body smpp.Body, done func(smpp.Result)) error {
	if w.dropped.Load() {
		return smpp.ErrClosed
	}
	return w.sender.Send(body, func(r smpp.Result) {
		w.note(r)
		done(r)
	})
}

func (w *watchedSender) note(r smpp.Result) {
	if r.Outcome == smpp.Accepted || r.Outcome == smpp.Refused {
		w.answers.Store(true)
		w.unanswered.Store(0)
		return
	}
	if !errors.Is(r.Err, smpp.ErrTimeout) {
		return
	}
	silent := w.unanswered.Add(1) >= maxUnanswered || !w.answers.Load()
	if silent && !w.dropped.Swap(true) {
		w.drop()
	}
}
