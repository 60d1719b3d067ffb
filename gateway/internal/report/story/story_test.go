package story

import (
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/index"
)

// outbound returns a message whose events are a second apart.
func outbound(state, owner string, events ...index.Event) index.Message {
	m := index.Message{Direction: "outbound", Account: "app", Carrier: "a", State: state, Owner: owner, AcceptedAt: time.Unix(0, 0)}
	for i, e := range append([]index.Event{{Event: "accepted"}}, events...) {
		e.At = time.Unix(int64(i), 0)
		m.Timeline = append(m.Timeline, e)
	}
	return m
}

func TestStoryBlamesNobodyElseThanWhoDecided(t *testing.T) {
	type e = index.Event
	sent := e{Event: "sent", Carrier: "a"}
	receipt := func(state, code string) e { return e{Event: "receipt", Carrier: "a", State: state, Error: code} }
	partial := outbound("undeliverable", "none", sent, receipt("undeliverable", "000"), receipt("delivered", "000"))
	partial.Parts = []index.Part{{State: "undeliverable"}, {State: "delivered"}}
	for _, c := range []struct {
		m             index.Message
		summary, next string
	}{
		{outbound("queued", "gateway"), "It is stored, and waits for a carrier.", "The gateway acts next"},
		{outbound("scheduled", "gateway"), "It is stored, and waits for its scheduled time.", "The gateway acts next, at the scheduled time"},
		{outbound("queued", "gateway", e{Event: "deferred", Carrier: "a", Status: 0x58}),
			"Carrier a asked for it to be sent later. Status 0x58 is ESME_RTHROTTLED: sending too fast.", "The gateway acts next"},
		{outbound("sent", "carrier", sent),
			"Carrier a took it 1.0 s after it was accepted, and has not reported an outcome.", "Carrier a must act next: the gateway waits for its delivery receipt."},
		{outbound("delivered", "application", sent, receipt("delivered", "000"), e{Event: "not_notified", Reason: "the endpoint answered 500"}),
			"Carrier a reported that it reached the handset, 2.0 s after it was accepted.",
			"The application of account app must act next: it did not take the outcome: the endpoint answered 500."},
		{partial, "Carrier a reported that it could not be delivered (1 of 2 parts arrived), 2.0 s after it was accepted.", "Nobody needs to act. The gateway does not try again"},
		{outbound("rejected", "none", e{Event: "failed", Carrier: "a", Status: 0x0B, Error: "011"}),
			"Carrier a refused it. Status 0x0B is ESME_RINVDSTADR: invalid destination address.", "Nobody"},
		{outbound("expired", "none", e{Event: "closed", State: "expired", Reason: "its validity ended"}),
			"The gateway closed it as expired: its validity ended.", "Nobody"},
		{outbound("unknown", "none", sent, e{Event: "closed", State: "unknown", Reason: "no receipt came"}),
			"The gateway closed it as unknown: no receipt came.", "Nobody needs to act. Only carrier a can say"},
		{outbound("refused", "none", e{Event: "refused", Reason: "no route"}), "The gateway turned it away: no route.", "The gateway does not try again"},
		{outbound("delivered", "none", e{Event: "assigned", Carrier: "b"}, e{Event: "failed", Carrier: "b", Status: 0x45, Rerouted: true},
			e{Event: "assigned", Carrier: "a"}, e{Event: "failed", Carrier: "b", Rerouted: true}, sent, receipt("delivered", ""), e{Event: "suppressed", State: "expired"}),
			"Carrier a reported that it reached the handset, 6.0 s after it was accepted. Before that, it was moved away from carrier b. " +
				"A later receipt said expired, and was not passed on.", "Nobody"},
		{outbound("sent", "carrier", e{Event: "in_doubt", Carrier: "a", State: "sent"}),
			"Carrier a left a submit unanswered, and may have it. It is not sent again.", "Carrier a must act next"},
		{outbound("queued", "gateway", e{Event: "in_doubt", Carrier: "a"}),
			"It is stored, and waits for a carrier. Carrier a left a submit unanswered; if it took that one too, the handset gets the message twice.", "The gateway"},
		{index.Message{Direction: "inbound", Carrier: "a", State: "received", Owner: "application"},
			"A handset sent it through carrier a. No account has this number or keyword.", "An operator must act next"},
		{index.Message{Direction: "inbound", Carrier: "a", Account: "app", ReplyTo: "1", State: "received", Owner: "application"},
			"A handset sent it through carrier a. It answers message 1.", "The application of account app must act next: it has not yet taken the message"},
		{index.Message{Direction: "receipt", Carrier: "a", State: "parked", Owner: "gateway", Timeline: []e{{Event: "parked", Reason: "no message has this id"}}},
			"This receipt from carrier a fits no message: no message has this id.", "The gateway acts next: it looks"},
	} {
		if Tell(&c.m, time.UTC); c.m.Summary != c.summary || !strings.HasPrefix(c.m.NextStep, c.next) {
			t.Errorf("got  %s | %s\nwant %s | %s", c.m.Summary, c.m.NextStep, c.summary, c.next)
		}
	}
}

func TestCodeIsNotReadInTheWrongTable(t *testing.T) {
	for want, e := range map[string]index.Event{
		"In GSM networks, error 011 means that the subscription does not include SMS. Carriers differ": {Event: "receipt", Error: "011"},

		"Status 0x0B is ESME_RINVDSTADR":        {Event: "failed", Error: "011", Status: 0x0B},
		"Status 0x401 is not one of SMPP 3.4's": {Event: "failed", Status: 0x401},
		"Error 0B is the carrier's own":         {Event: "receipt", Error: "0B"},
		"It also gave error 001":                {Event: "receipt", Error: "001", State: "delivered"},
	} {
		if got := meaning(e); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := meaning(index.Event{Event: "receipt", State: "undeliverable", Error: "000"}); got != "" {
		t.Errorf("a code of zero is explained as %q", got)
	}
}

func TestSpanNeverRoundsUpIntoTheNextUnit(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second: "0 ms", time.Second - 1: "999 ms", time.Minute - 1: "59.9 s", time.Hour - 1: "59 min 59 s", 24*time.Hour - 1: "23 h 59 min", 49 * time.Hour: "2 d 1 h",
	} {
		if got := Span(d); got != want {
			t.Errorf("%v is written %q, want %q", d, got, want)
		}
	}
}

func TestLateReceiptIsNotTakenForTheGatewaysOwnWord(t *testing.T) {
	m := outbound("delivered", "none", index.Event{Event: "sent", Carrier: "a"}, index.Event{Event: "closed", State: "unknown", Reason: "no receipt came"},
		index.Event{Event: "suppressed", Carrier: "a", State: "delivered", Corrected: true})
	Tell(&m, time.UTC)
	want := "The gateway gave up 2.0 s after it was accepted, and closed it as unknown: no receipt came. Carrier a reported that it reached the handset, " +
		"3.0 s after it was accepted. That came late, so the application is told only of the first outcome."
	if m.Summary != want {
		t.Errorf("got  %s\nwant %s", m.Summary, want)
	}
}

func TestEachPartHasItsOwnOutcome(t *testing.T) {
	receipt := func(event string, part int, state string) index.Event {
		return index.Event{Event: event, Carrier: "a", Part: part, State: state}
	}
	m := outbound("undeliverable", "none", receipt("receipt", 1, "undeliverable"), receipt("suppressed", 2, "delivered"), receipt("suppressed", 3, "delivered"))
	m.Parts = []index.Part{{State: "undeliverable", Error: "027"}, {State: "delivered"}, {State: "delivered"}, {State: "sent"}}
	m.FinalAt = m.Timeline[1].At
	Tell(&m, time.UTC)
	if want := "Part 1: undeliverable, with error 027. Parts 2 and 3: delivered. Part 4: no receipt."; !strings.HasSuffix(m.Summary, want) {
		t.Errorf("got %s, which does not end in %s", m.Summary, want)
	}
	m.Timeline = append(m.Timeline, receipt("suppressed", 1, "delivered"))
	Tell(&m, time.UTC)
	if want := "A later receipt for part 1 said delivered, and was not passed on."; !strings.HasSuffix(m.Summary, want) {
		t.Errorf("got %s, which does not end in %s", m.Summary, want)
	}
}

func TestNextStepNamesWhoReallyMustAct(t *testing.T) {
	at := time.Date(2027, 1, 5, 9, 14, 0, 0, time.UTC)
	paused := index.Obstacle{Carrier: "a", State: "paused", By: "ops", Since: at}
	queued := func(obstacles ...index.Obstacle) index.Message {
		return index.Message{State: "queued", Owner: "gateway", Obstacles: obstacles}
	}
	for want, m := range map[string]index.Message{
		"An operator must act next: carrier a was paused by ops at 2027-01-05 10:14:00 CET, and the message waits until an operator resumes it.": queued(paused),

		"An operator must act next: account app was paused by an operator at": queued(index.Obstacle{Account: "app", State: "paused", Since: at}),
		"CET and carrier b is down. The message waits until one of them":      queued(paused, index.Obstacle{Carrier: "b", State: "down"}),
		"It cannot leave while carrier b is failing.":                         queued(index.Obstacle{Carrier: "b", State: "failing"}),

		"The handset must act next: its answer is due by 2027-01-05 10:14:00 CET. Only a reply that begins with YES or OK accepts.": {
			State: "delivered", Owner: "none", RespondBy: at, AnswerDue: &index.AnswerDue{Accept: []string{"YES", "OK"}},
		},
		"the gateway waits for its delivery receipt. The handset's answer is due by": {State: "sent", Owner: "carrier", RespondBy: at, AnswerDue: new(index.AnswerDue)},
		"The handset lifts it by texting a start word":                               {State: "refused", Owner: "none", Code: "opted_out"},
	} {
		m.Direction = "outbound"
		Tell(&m, time.FixedZone("CET", 3600))
		if !strings.Contains(m.NextStep, want) {
			t.Errorf("got %s, which lacks %s", m.NextStep, want)
		}
	}
}
