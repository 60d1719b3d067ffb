package story

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/index"
)

// outcome says where an outbound message stands, and on whose word.
func outcome(m *index.Message) string {
	holder := carrierAtStart(m.Carrier)
	switch decided := decision(m); {
	case m.State == "scheduled":
		return "It is stored, and waits for its scheduled time."
	case m.State == "queued":
		return waiting(m)
	case m.State == "sent" && last(m, "sent", "in_doubt").Event == "in_doubt":
		return holder + " left a submit unanswered, and may have it. It is not sent again."
	case m.State == "sent":
		return holder + " took it " + since(m, last(m, "sent").At) + " after it was accepted, and has not reported an outcome" + progress(m) + "."
	case m.State == "refused":
		return "The gateway turned it away" + because(decided.Reason) + "."
	case decided.Corrected:
		return corrected(m, decided)
	case m.State == "cancelled":
		return "It was cancelled before a carrier took it."
	case decided.Event == "failed" && decided.Status == 0: // over HTTP
		return carrierAtStart(decided.Carrier) + " refused it" + because(strings.TrimSuffix(decided.Reason, ".")) + "."
	case decided.Event == "failed":
		return strings.TrimSpace(carrierAtStart(decided.Carrier) + " refused it. " + decided.Meaning)
	case decided.Event != "receipt":
		return "The gateway closed it as " + m.State + because(decided.Reason) + "."
	default:
		return report(m, decided)
	}
}

func report(m *index.Message, receipt index.Event) string {
	return strings.TrimSpace(fmt.Sprintf("%s reported %s, %s after it was accepted. %s",
		carrierAtStart(receipt.Carrier), reported(m), since(m, receipt.At), receipt.Meaning))
}

// corrected tells of a message that the gateway had closed before its carrier spoke.
func corrected(m *index.Message, by index.Event) string {
	closed := last(m, "closed")
	return fmt.Sprintf("The gateway gave up %s after it was accepted, and closed it as %s%s. %s That came late, so the application is told only of the first outcome.",
		since(m, closed.At), closed.State, because(closed.Reason), report(m, by))
}

// partOutcomes gives each part's own, where they differ.
func partOutcomes(m *index.Message) (words []string) {
	var outcomes []string
	parts := make(map[string][]string)
	for i, p := range m.Parts {
		outcome := cmp.Or(map[string]string{"sent": "no receipt", "unsent": "not sent"}[p.State], p.State)
		if strings.Trim(p.Error, "0") != "" {
			outcome += ", with error " + p.Error
		}
		if parts[outcome] == nil {
			outcomes = append(outcomes, outcome)
		}
		parts[outcome] = append(parts[outcome], strconv.Itoa(i+1))
	}
	if len(outcomes) < 2 || m.FinalAt.IsZero() {
		return nil
	}
	for _, outcome := range outcomes {
		noun := "Part "
		if len(parts[outcome]) > 1 {
			noun = "Parts "
		}
		words = append(words, noun+list(parts[outcome], "and")+": "+outcome+".")
	}
	return words
}

// decision returns the event that gave a message its final state.
func decision(m *index.Message) index.Event {
	for _, e := range slices.Backward(m.Timeline) {
		failed := e.Event == "failed" && m.State == "rejected"
		stated := e.State == m.State && (e.Event == "receipt" || e.Event == "closed")
		if ((stated || failed) && !e.Rerouted) || e.Event == "refused" || e.Corrected {
			return e
		}
	}
	return index.Event{}
}

func reported(m *index.Message) string {
	switch m.State {
	case "delivered":
		if len(m.Parts) > 1 {
			return fmt.Sprintf("that all %d parts reached the handset", len(m.Parts))
		}
		return "that it reached the handset"
	case "undeliverable":
		return "that it could not be delivered" + progress(m)
	case "expired":
		return "that it expired before the handset could be reached" + progress(m)
	case "unknown":
		return "that it does not know the outcome" + progress(m)
	default:
		return "that it was " + m.State + progress(m)
	}
}

// progress tells of the parts that arrived, where not all did.
func progress(m *index.Message) string {
	arrived := 0
	for _, p := range m.Parts {
		if p.State == "delivered" {
			arrived++
		}
	}
	if arrived == 0 || arrived == len(m.Parts) {
		return ""
	}
	return fmt.Sprintf(" (%d of %d parts arrived)", arrived, len(m.Parts))
}

func waiting(m *index.Message) string {
	switch try := last(m, "deferred", "dispatched", "in_doubt", "failed", "rerouted", "receipt", "sent"); {
	case slices.ContainsFunc(m.Parts, func(p index.Part) bool { return p.State == "missing" }):
		return "The application has not yet submitted all of its parts."
	case try.Event == "deferred" && try.Status != 0:
		return carrierAtStart(try.Carrier) + " asked for it to be sent later. " + try.Meaning
	case try.Event == "dispatched" || try.Event == "sent":
		return "It is being submitted to " + carrier(try.Carrier) + "."
	case m.Node != "":
		return "It is stored, and waits for node " + m.Node + ", which it names. No other node sends it."
	case try.Event == "deferred" && try.Reason != "":
		return "It is stored, and waits for a carrier. The last try failed" + because(strings.TrimSuffix(try.Reason, ".")) + "."
	default:
		return "It is stored, and waits for a carrier."
	}
}

// troubles are those on the way to the outcome.
func troubles(m *index.Message) (words []string) {
	var left []string
	var current string
	for _, e := range m.Timeline {
		if e.Event == "assigned" {
			current = e.Carrier
		}
		// A part's refusal may come after the next attempt has begun.
		if from := cmp.Or(e.Carrier, current); (e.Rerouted || e.Event == "rerouted") && from != "" && !slices.Contains(left, from) {
			left = append(left, from)
		}
	}
	if left != nil {
		words = append(words, "Before that, it was moved away from carrier "+strings.Join(left, ", then ")+".")
	}
	if doubt := last(m, "in_doubt"); doubt.Event != "" && doubt.State == "" {
		words = append(words, carrierAtStart(doubt.Carrier)+" left a submit unanswered; if it took that one too, the handset gets the message twice.")
	}
	return words
}

func afterwards(m *index.Message) (words []string) {
	if late := last(m, "suppressed"); contradicts(m, late) {
		about := ""
		if late.Part > 0 {
			about = " for part " + strconv.Itoa(late.Part)
		}
		words = append(words, "A later receipt"+about+" said "+late.State+", and was not passed on.")
	}
	if len(m.Replies) > 0 {
		words = append(words, "The handset replied after "+since(m, m.Replies[0].At)+".")
	}
	if given := last(m, "given_up"); given.Event != "" {
		words = append(words, "A notification never reached the application"+because(given.Reason)+".")
	}
	return words
}

// contradicts reports whether a receipt says something else than the outcome of its own part.
func contradicts(m *index.Message, receipt index.Event) bool {
	outcome := m.State
	if receipt.Part > 0 && receipt.Part <= len(m.Parts) {
		outcome = m.Parts[receipt.Part-1].State
	}
	return receipt.State != "" && receipt.State != outcome
}
