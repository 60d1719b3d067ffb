package conceal

import (
	"time"

	"github.com/smsgw/smsgw/gateway/internal/report/story"
	"github.com/smsgw/smsgw/index"
)

// Message returns what the account sees of a message. If that has been put into words, they are written anew from what is left.
func Message(m index.Message) index.Message {
	shown := index.Message{
		ID: m.ID, Direction: m.Direction, Account: m.Account, From: m.From, To: m.To,
		Text: m.Text, TextDropped: m.TextDropped, Data: m.Data, MissingParts: m.MissingParts,
		State: m.State, Owner: m.Owner, Error: ErrorCode(m.Error), Code: m.Code, Pumping: m.Pumping,
		Group: m.Group, ReplyTo: m.ReplyTo, EscalatedFrom: m.EscalatedFrom,
		Priority: m.Priority, Node: m.Node, Reference: m.Reference, ReplyCode: m.ReplyCode,
		AcceptedAt: m.AcceptedAt, SendAt: m.SendAt, ExpiresAt: m.ExpiresAt, RespondBy: m.RespondBy, FinalAt: m.FinalAt,
		Price: m.Price, AnswerDue: m.AnswerDue, Timeline: events(m.Timeline),
	}
	for _, o := range m.Obstacles {
		if o.Account != "" { // the others would count the carriers
			shown.Obstacles = append(shown.Obstacles, index.Obstacle{Account: o.Account, State: o.State, Since: o.Since})
		}
	}
	for _, r := range m.Replies {
		shown.Replies = append(shown.Replies, index.Reply{ID: r.ID, At: r.At, Text: r.Text})
	}
	for _, p := range m.Parts {
		shown.Parts = append(shown.Parts, index.Part{ID: p.ID, State: p.State, Error: ErrorCode(p.Error)})
	}
	if m.Summary != "" {
		story.Tell(&shown, time.UTC)
	}
	return shown
}

// The events that the account sees. The others are about the choice of a carrier.
const (
	// ownEvents are between the gateway and the account or a handset, and are shown with their reasons.
	ownEvents = "accepted refused segment incomplete released replaced notified not_notified given_up replayed text_dropped " +
		"replied stop_word asked answered concluded"
	// carrierEvents involve a carrier, so their reasons may be in its words.
	carrierEvents = "received dispatched sent deferred in_doubt failed receipt suppressed acknowledged closed"
)

func events(timeline []index.Event) []index.Event {
	all := make([]index.Event, 0, len(timeline))
	for _, e := range timeline {
		shown := index.Event{
			At: e.At, Event: e.Event, Part: e.Part, Parts: e.Parts, Account: e.Account, Message: e.Message,
			State: e.State, Status: status(e.Status), Error: ErrorCode(e.Error), Code: e.Code,
			RetryAt: e.RetryAt, Rerouted: e.Rerouted, Corrected: e.Corrected, Price: e.Price, Refund: e.Refund,
		}
		if hasOwnReason(e.Event, e.State) {
			shown.Reason = e.Reason
		}
		if e.Event == "answered" {
			shown.To = e.To
		}
		routedToAccount := e.Event == "routed" && e.Account != ""
		if lists(ownEvents, e.Event) || lists(carrierEvents, e.Event) || routedToAccount {
			all = append(all, shown)
		}
	}
	return all
}

// hasOwnReason reports whether the reason of an event is about the account's side alone.
func hasOwnReason(event, state string) bool {
	return lists(ownEvents, event) || (event == "closed" && state == "refused")
}
