package engine

import (
	"context"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
)

// Hold is an operator's stop on sending. It is a record, so it outlasts a restart.
type Hold string

// The holds.
const (
	NoHold Hold = ""
	// Paused sends nothing. A carrier's messages wait for it, or for another of its tier.
	Paused Hold = "paused"
	// Draining takes a carrier out of its routes, as if it were down, but lets it finish what it has begun.
	Draining Hold = "draining"
)

// A Subject is a carrier or an account.
type Subject struct {
	Carrier bool   `json:"carrier,omitempty"`
	Name    string `json:"name"`
}

func (s Subject) String() string {
	if s.Carrier {
		return "carrier " + s.Name
	}
	return "account " + s.Name
}

// loadHolds reads the holds on what is configured.
func (e *Engine) loadHolds() {
	e.holds = make(map[Subject]Hold)
	load := func(s Subject) {
		if r := e.book.First(timeline.HoldHandle(s.String())); r != nil {
			e.holds[s] = Hold(r.Origin.Reason)
		}
	}
	for name := range e.carriers {
		load(Subject{true, name})
	}
	for name := range e.accounts {
		load(Subject{false, name})
	}
}

// SetHold puts a hold on a carrier or an account, or lifts it.
func (e *Engine) SetHold(ctx context.Context, s Subject, hold Hold) error {
	return e.commit(ctx, func(now timeline.Time) error {
		if (s.Carrier && e.carriers[s.Name] == nil) || (!s.Carrier && e.accounts[s.Name] == nil) {
			return ErrNotFound
		}
		e.decree(Decree{Subject: s, Hold: hold}, now)
		return nil
	})
}

func (e *Engine) setHold(s Subject, hold Hold, now timeline.Time) {
	if r := e.book.First(timeline.HoldHandle(s.String())); r != nil && r.Origin.Reason == string(hold) {
		return
	} else if r != nil {
		e.record(r, now, &timeline.Event{Kind: timeline.KindClosed, State: timeline.Closed})
	}
	if delete(e.holds, s); hold != NoHold {
		e.holds[s] = hold
		e.record(e.book.New(now), now, &timeline.Event{Kind: timeline.KindHeld, Envelope: new(timeline.Envelope), Name: s.String(), Reason: string(hold)})
	}
}

// heldHealth is how a carrier stands for a message that has not begun to leave.
func (e *Engine) heldHealth(t *turn, name, node string) route.Health {
	switch e.holds[Subject{true, name}] {
	case Paused:
		return route.Slowed
	case Draining:
		return route.Down
	default:
		return e.carriers[name].health(t, node)
	}
}
