package console

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/sending"
	"github.com/smsgw/smsgw/index"
)

// A step is an event as the timeline draws it.
type step struct {
	index.Event
	Title, Tone string
	After       time.Duration // since the first
	NewDay      bool
	Quote       string   // what a reply said
	FollowUps   []string // the groups that an escalation started
}

// messageSteps adds the end of the group's wait to a message's own events.
func messageSteps(m index.Message, g *sending.Group, zone *time.Location) []step {
	events := slices.Clone(m.Timeline)
	if g != nil && !g.ConcludedAt.IsZero() {
		at := slices.IndexFunc(events, func(e index.Event) bool { return e.At.After(g.ConcludedAt) })
		if at < 0 {
			at = len(events)
		}
		events = slices.Insert(events, at, index.Event{At: g.ConcludedAt, Event: "concluded", State: g.Outcome})
	}
	return steps(events, m, g, zone)
}

func steps(events []index.Event, m index.Message, g *sending.Group, zone *time.Location) (all []step) {
	var attempts int
	var day string
	for _, e := range events {
		e.At = e.At.In(zone)
		e.RetryAt = e.RetryAt.In(zone)
		s := step{Event: e, After: e.At.Sub(events[0].At), NewDay: e.At.Format(time.DateOnly) != day}
		day = e.At.Format(time.DateOnly)
		s.Title, s.Tone = headline(e, m)
		switch e.Event {
		case "assigned":
			attempts++
			if attempts > 1 {
				s.Title += fmt.Sprintf(", attempt %d", attempts)
			}
		case "replied":
			if i := slices.IndexFunc(m.Replies, func(r index.Reply) bool { return r.ID == e.Message }); i >= 0 {
				s.Quote = m.Replies[i].Text
			}
		case "concluded":
			if g != nil {
				s.FollowUps = g.FollowUps
			}
		case "answered":
			s.To = "" // the headline has it
		case "deferred", "failed":
			if e.Meaning != "" {
				s.Reason = "" // it names the status too
			}
		}
		all = append(all, s)
	}
	return all
}

func headline(e index.Event, m index.Message) (title, class string) {
	carrier := cmp.Or(e.Carrier, "the carrier") // it may be hidden
	switch e.Event {
	case "accepted":
		return "Accepted from " + m.Account + " and stored", "plain"
	case "refused":
		return "Turned away by the gateway", "bad"
	case "received":
		return "Received from " + carrier + " and stored", "plain"
	case "segment":
		return "Another part came", "plain"
	case "joining":
		return "Waiting for the other parts", "open"
	case "incomplete":
		return "Stopped waiting for the other parts", "warn"
	case "released":
		return "Its scheduled time came", "plain"
	case "routed":
		if m.Direction == "inbound" {
			return "Routed to " + cmp.Or(e.Account, "no account"), "plain"
		}
		return "Given another route", "plain"
	case "assigned":
		return "Assigned to " + carrier, "plain"
	case "dispatched":
		return "Submitted to " + carrier, "plain"
	case "sent":
		return "Taken by " + carrier, "open"
	case "deferred":
		return "Put off, to be submitted again", "warn"
	case "in_doubt":
		return "No answer from " + carrier + ": in doubt", "warn"
	case "failed":
		return "Refused by " + carrier, "bad"
	case "rerouted":
		return "Moved to another carrier", "warn"
	case "receipt", "parked":
		return "Receipt from " + carrier + ": " + cmp.Or(e.State, "unreadable"), tone(e.State)
	case "suppressed":
		return "Receipt from " + carrier + " after the outcome: " + cmp.Or(e.State, "unreadable"), "warn"
	case "acknowledged":
		return "The handset acknowledged it", "good"
	case "replaced":
		return "Its text or times were replaced", "plain"
	case "closed":
		return "Closed as " + e.State, tone(e.State)
	case "notified":
		return "The application acknowledged " + notice(e, m), "good"
	case "not_notified":
		return "The application did not take the notification", "warn"
	case "given_up":
		return "Stopped trying to tell the application", "bad"
	case "polled":
		return "Asked " + carrier + " for the status", "open"
	case "retried":
		return "Looked for its message again", "plain"
	case "matched":
		return "Found its message", "good"
	case "replied":
		return "The handset replied", "good"
	case "stop_word":
		if e.State == "opted_out" {
			return "The handset opted out", "warn"
		}
		return "The handset's opt-out was lifted", "good"
	case "asked":
		return "The wait for answers began", "plain"
	case "answered":
		return e.To + ": " + e.State, tone(e.State)
	case "concluded":
		return "The wait for answers ended: " + words(e.State), tone(e.State)
	}
	return capital(words(e.Event)), "plain"
}

func notice(e index.Event, m index.Message) string {
	switch {
	case m.Direction == "inbound":
		return "the message"
	case m.Direction == "outbound" && e.State != "":
		return "the notification: " + e.State
	}
	return "the notification"
}
