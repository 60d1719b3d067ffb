package story

import (
	"cmp"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/index"
)

// nextStep says who must act next.
func nextStep(m *index.Message, zone *time.Location) string {
	switch due := m.AnswerDue; {
	case due == nil:
		return forMessage(m, zone)
	case m.Owner == "none":
		return "The handset must act next: its answer is due by " + moment(m.RespondBy, zone) + ". " + AnswerRule(due.Accept, due.Decline)
	default:
		return forMessage(m, zone) + " The handset's answer is due by " + moment(m.RespondBy, zone) + "."
	}
}

func forMessage(m *index.Message, zone *time.Location) string {
	switch {
	case m.Owner == "application" && m.Account != "":
		return "The application of account " + m.Account + " must act next: " + awaited(m)
	case m.Direction == "inbound" && m.Account == "" && m.FinalAt.IsZero():
		return "An operator must act next: add the number to an account's numbers."
	case len(m.Obstacles) > 0:
		return obstructed(m.Obstacles, zone)
	case m.Owner == "carrier":
		return carrierAtStart(m.Carrier) + " must act next: the gateway waits for " + owed(m) + "."
	case m.State == "scheduled":
		return "The gateway acts next, at the scheduled time. Until then it can be cancelled."
	case m.State == "parked":
		return "The gateway acts next: it looks for the message again."
	case m.Owner != "none" && m.Direction == "inbound":
		return "The gateway acts next: it passes the message on once it is whole."
	case m.Owner != "none" && m.Node != "":
		return "The gateway acts next: it sends the message as soon as node " + m.Node + " has a bind that can take it."
	case m.Owner != "none":
		return "The gateway acts next: it sends the message as soon as a carrier can take it."
	case m.State == "unknown" && m.Carrier == "":
		return "Nobody needs to act. Only the carrier can say whether it arrived; the operator can ask it."
	case m.State == "unknown":
		return "Nobody needs to act. Only carrier " + m.Carrier + " can say whether it arrived; give it the carrier id."
	case cures[refusal.Code(m.Code)] != "":
		return cures[refusal.Code(m.Code)]
	case m.State == "refused":
		return "The gateway does not try again. Once the cause is mended, the application can send it as a new message."
	case m.Direction == "outbound" && m.State != "delivered":
		return "Nobody needs to act. The gateway does not try again; that takes a new message."
	default:
		return "Nobody needs to act."
	}
}

// cures are for the refusals that a new message would meet too.
var cures = map[refusal.Code]string{
	refusal.OptedOut: "Messages to this handset are refused until its opt-out is lifted. The handset lifts it by texting a start word, such as START. " +
		"If its owner asks in another way, lift it with smsgw opt-outs --remove NUMBER, or with DELETE /v1/opt-outs/NUMBER.",
	refusal.DestinationBlocked: "Messages to this number are refused until an operator allows its country or prefix.",
	refusal.Pumping:            "Messages to this range may be refused while the incident lasts. If they are honest, an operator can allow the range with smsgw pumping allow.",
	refusal.NoPrice:            "Messages to this number are refused until an operator gives it a price that the route can serve.",
	refusal.NoRoute:            "Messages to this number are refused until an operator adds a route for it.",
	refusal.NoCredit:           "The account's messages are refused until an operator adds credit.",
	refusal.CapReached:         "The account's messages are refused until its cap begins again, at midnight UTC or with the month, or until an operator raises it.",
	refusal.RecipientLimit:     "A new message to this handset is taken once the earlier ones are older than the account's recipient_period.",
	refusal.Repeated:           "The same text is taken again once the account's repeat_period has passed. Another text is taken at once.",
}

// obstructed names the operator first, since a hold does not end by itself.
func obstructed(obstacles []index.Obstacle, zone *time.Location) string {
	var held, failed []string
	for _, o := range obstacles {
		name := carrier(o.Carrier)
		if o.Account != "" {
			name = "account " + o.Account
		}
		if verb := map[string]string{"paused": "paused", "draining": "drained"}[o.State]; verb != "" {
			held = append(held, name+" was "+verb+" by "+cmp.Or(o.By, "an operator")+" at "+moment(o.Since, zone))
		} else {
			failed = append(failed, name+" is "+o.State)
		}
	}
	switch {
	case held == nil:
		return "It cannot leave while " + list(failed, "and") + ". The gateway keeps trying, and sends it once a carrier works again."
	case len(obstacles) == 1:
		return "An operator must act next: " + held[0] + ", and the message waits until an operator resumes it."
	default:
		return "An operator must act next: " + list(append(held, failed...), "and") + ". The message waits until one of them is resumed or works again."
	}
}

func awaited(m *index.Message) string {
	what := "the outcome"
	if m.Direction == "inbound" {
		what = "the message"
	}
	if try := last(m, "not_notified", "notified"); try.Event == "not_notified" {
		return "it did not take " + what + because(try.Reason) + ". The gateway tries again."
	}
	return "it has not yet taken " + what + ", which waits for its bind or its webhook."
}

func owed(m *index.Message) string {
	if m.State == "sent" {
		return "its delivery receipt"
	}
	return "its answer to the submit"
}
