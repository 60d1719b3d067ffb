package traffic

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Observe counts an event that has been applied to m.
func (s *Series) Observe(m *timeline.Message, e *timeline.Event, change db.Change) {
	ended := change.BecameFinal
	switch {
	case m.Direction != timeline.Outbound && (!ended || m.State != timeline.Unmatched):
		return
	case ended, e.Kind == timeline.KindAccepted, e.Kind == timeline.KindSent, e.Kind == timeline.KindFailed, change.PartWasTaken:
	case e.Kind == timeline.KindAssigned && len(m.Attempts) > 1:
	default:
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.began == 0 {
		s.began = e.At
		s.totals = make(map[string]*Totals)
	}
	if m.Direction == timeline.Stray {
		s.totalsOf(m.Carrier()).Unmatched++
		return
	}
	k := key{account: m.Account, country: number.Country(m.To, number.SentAs(m))}
	s.step(m, e, change, k)
	k.carrier = m.Carrier()
	if ended && m.State != timeline.Cancelled && m.State != timeline.Refused {
		if c := s.cell(e.At, k); m.State == timeline.Delivered {
			c.delivered, c.totals.Delivered = c.delivered+1, c.totals.Delivered+1
		} else {
			c.failed, c.totals.Failed = c.failed+1, c.totals.Failed+1
		}
	}
}

// step counts what happened on a message's way.
func (s *Series) step(m *timeline.Message, e *timeline.Event, change db.Change, k key) {
	switch {
	case e.Kind == timeline.KindAccepted:
		s.cell(e.At, k).accepted++
	case e.Kind == timeline.KindAssigned:
		k.carrier = m.Attempts[len(m.Attempts)-2].Carrier
		if k.carrier != e.Carrier && timeline.Avoids(m.Avoid, k.carrier) {
			c := s.cell(e.At, k)
			c.rerouted, c.totals.Rerouted = c.rerouted+1, c.totals.Rerouted+1
		}
	case e.Kind == timeline.KindSent, e.Kind == timeline.KindFailed:
		k.carrier = m.Attempts[e.Attempt].Carrier
		c := s.cell(e.At, k)
		if e.Part == 0 {
			c.offered++
		}
		if e.Kind == timeline.KindSent {
			c.sent, c.totals.Sent = c.sent+1, c.totals.Sent+1
		}
	case change.PartWasTaken && e.State.Final():
		k.carrier = m.Attempts[e.Attempt].Carrier
		s.receipt(k, m.Attempts[e.Attempt].Parts[e.Part].SentAt, e.At)
	}
}

func (s *Series) receipt(k key, sent, now timeline.Time) {
	c := s.cell(now, k)
	delay := max(now-sent, 0)
	bucket := bucketOf(delay)
	c.delays[bucket]++
	c.totals.Delays[bucket]++
	c.totals.DelaySeconds += float64(delay) / 1000
	if sent/minuteLength != now/minuteLength {
		i, found := s.find(sent)
		if !found {
			return
		}
		c = s.minutes[i].cells[k]
	}
	if c != nil && sent >= s.began && c.receipted < c.sent { // else it was sent before the start, and never counted
		c.receipted++
	}
}
