package engine

import (
	"iter"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Decree is a change that holds for every journal of a cluster: an opt-out, or else a hold.
// Each says how things now stand, so applying a run of them again does no harm. They are stored as JSON.
type Decree struct {
	Subject
	At timeline.Time `json:"at"`

	Handset string      `json:"handset,omitempty"`
	Out     bool        `json:"out,omitempty"`
	Message timeline.ID `json:"message,omitempty"` // that asked for it
	Reason  string      `json:"reason,omitempty"`

	Hold Hold `json:"hold,omitempty"`
}

func (e *Engine) decree(d Decree, now timeline.Time) {
	d.At = now
	if e.enact(d, now); e.peers != nil {
		e.decrees = append(e.decrees, d)
	}
}

func (e *Engine) enact(d Decree, now timeline.Time) {
	if d.Handset != "" {
		e.setOptOut(d, now)
	} else {
		e.setHold(d.Subject, d.Hold, now)
	}
}

// store calls done once what has been recorded is on the disk, and what has been decreed is spread.
func (e *Engine) store(done func(error)) {
	if len(e.decrees) == 0 {
		e.book.Answer(done)
		return
	}
	e.peers.Spread(e.decrees, func(err error) {
		if err != nil {
			done(ErrUnsure)
			return
		}
		e.book.Lock()
		defer e.book.Unlock()
		e.book.Answer(done)
	})
	e.decrees = nil
}

// Enact applies the cluster's decrees, and calls done once they are on the disk.
func (e *Engine) Enact(decrees []Decree, done func(error)) {
	e.book.Lock()
	defer e.book.Unlock()
	if !e.book.Ended() {
		for _, d := range decrees {
			e.enact(d, timeline.At(time.Now()))
		}
	}
	e.book.Answer(done)
}

// Decrees returns those that are in force, for a gateway that brings its data into a cluster.
func (e *Engine) Decrees(optOuts iter.Seq2[*timeline.Message, error]) (decrees []Decree, err error) {
	for m, err := range optOuts {
		if err != nil {
			return nil, err
		}
		decrees = append(decrees, Decree{Subject: Subject{Name: m.Account}, At: m.AcceptedAt, Handset: m.To.Key(), Out: true, Message: m.Origin.Other, Reason: m.Origin.Reason})
	}
	e.book.Lock()
	defer e.book.Unlock()
	for s, hold := range e.holds {
		decrees = append(decrees, Decree{Subject: s, Hold: hold})
	}
	return decrees, nil
}
