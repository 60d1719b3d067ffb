// Package story says in plain words what happened to a message, and who must act next.
//
// It reads only what [index.Message] shows, and never quotes a message's text, so
// its words can be given to anyone who may see the message at all.
package story

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/smsgw/smsgw/index"
)

// Tell fills in a message's Summary and NextStep, and the Meaning of each event that has a code. Times are given in the zone.
func Tell(m *index.Message, zone *time.Location) {
	for i := range m.Timeline {
		m.Timeline[i].Meaning = meaning(m.Timeline[i])
	}
	var happened []string
	switch m.Direction {
	case "outbound":
		happened = slices.Concat([]string{outcome(m)}, partOutcomes(m), troubles(m), afterwards(m))
	case "inbound":
		happened = inbound(m)
	case "receipt":
		happened = stray(m)
	default:
		return
	}
	m.Summary = strings.Join(happened, " ")
	m.NextStep = nextStep(m, zone)
}

func inbound(m *index.Message) []string {
	words := []string{"A handset sent it through " + carrier(m.Carrier) + "."}
	if m.ReplyTo != "" {
		words = append(words, "It answers message "+m.ReplyTo+".")
	}
	if word := last(m, "stop_word"); word.State == "opted_out" {
		words = append(words, "It opted the handset out.")
	} else if word.Event != "" {
		words = append(words, "It lifted the handset's opt-out.")
	}
	if count(m, "incomplete") > 0 {
		words = append(words, "Not all of its parts came, so it counts as neither an answer nor a stop word.")
	}
	switch {
	case m.Account == "":
		words = append(words, "No account has this number or keyword.")
	case m.State == "delivered":
		words = append(words, "The application of account "+m.Account+" took it "+since(m, m.FinalAt)+" later.")
	case !m.FinalAt.IsZero():
		words = append(words, "The application of account "+m.Account+" never took it.")
	}
	return words
}

func stray(m *index.Message) []string {
	if m.State == "matched" {
		return []string{"This receipt from carrier " + m.Carrier + " was kept until it found message " + last(m, "matched").Message + "."}
	}
	return []string{"This receipt from carrier " + m.Carrier + " fits no message" + because(last(m, "parked", "retried", "closed").Reason) + "."}
}

// last returns the latest event of any of the kinds, or the zero event.
func last(m *index.Message, kinds ...string) index.Event {
	for _, e := range slices.Backward(m.Timeline) {
		if slices.Contains(kinds, e.Event) {
			return e
		}
	}
	return index.Event{}
}

func count(m *index.Message, kind string) (n int) {
	for _, e := range m.Timeline {
		if e.Event == kind {
			n++
		}
	}
	return n
}

// carrier names one within a sentence. The name is empty for an account from which carriers are hidden.
func carrier(name string) string {
	if name == "" {
		return "the carrier"
	}
	return "carrier " + name
}

func carrierAtStart(name string) string { return sentence(carrier(name)) }

// sentence begins words of our own with a capital.
func sentence(words string) string { return strings.ToUpper(words[:1]) + words[1:] }

// list joins items as in "1, 2 and 3".
func list(items []string, conjunction string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

func moment(t time.Time, zone *time.Location) string {
	return t.In(zone).Format("2006-01-02 15:04:05 MST")
}

func because(reason string) string {
	if reason == "" {
		return ""
	}
	return ": " + reason
}

func since(m *index.Message, t time.Time) string { return Span(t.Sub(m.AcceptedAt)) }

// Span writes a length of time in its one or two largest units.
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	d = max(d, 0)
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Truncate(100*time.Millisecond).Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	case d < day:
		return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
	default:
		return fmt.Sprintf("%d d %d h", d/day, d%day/time.Hour)
	}
}
