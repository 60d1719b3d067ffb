package httpsim

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// infobipTime has no colon in its zone, so it is not RFC 3339.
const infobipTime = "2006-01-02T15:04:05.000-0700"

type infobipPrice struct {
	Amount   json.Number `json:"pricePerMessage"`
	Currency string      `json:"currency"`
}

type infobipReport struct {
	BulkID       string        `json:"bulkId"`
	ID           string        `json:"messageId"`
	To           string        `json:"to"`
	Sender       string        `json:"sender,omitempty"`
	MessageCount int           `json:"messageCount,omitempty"`
	From         string        `json:"from,omitempty"`     // version 2
	SMSCount     int           `json:"smsCount,omitempty"` // version 2
	SentAt       string        `json:"sentAt"`
	DoneAt       string        `json:"doneAt"`
	Network      string        `json:"mccMnc"`
	CallbackData string        `json:"callbackData,omitempty"`
	Price        infobipPrice  `json:"price"`
	Status       infobipStatus `json:"status"`
	Error        infobipStatus `json:"error"`
}

type infobipInbound struct {
	ID         string       `json:"messageId"`
	From       string       `json:"from"`
	To         string       `json:"to"`
	Text       string       `json:"text"`
	CleanText  string       `json:"cleanText"`
	Keyword    string       `json:"keyword"`
	ReceivedAt string       `json:"receivedAt"`
	SMSCount   int          `json:"smsCount"`
	Price      infobipPrice `json:"price"`
}

type infobipInbox struct {
	Results []infobipInbound `json:"results"`
	Count   int              `json:"messageCount"`
	Pending int              `json:"pendingMessageCount"`
}

func newInfobipReport(m *Message, o outcome, version int) infobipReport {
	r := infobipReport{
		BulkID: m.bulkID, ID: m.IDs[0], To: m.To, Network: "23410", CallbackData: m.Reference,
		SentAt: m.takenAt.UTC().Format(infobipTime), DoneAt: o.at.UTC().Format(infobipTime),
		Price: infobipPrice{"0.04", "EUR"},
		Error: infobipStatus{GroupName: "OK", Name: "NO_ERROR", Description: "No Error", Permanent: new(false)},
	}
	if version == 3 {
		r.Sender, r.MessageCount = m.From, m.Parts
	} else {
		r.From, r.SMSCount = m.From, m.Parts
	}
	switch o.state {
	case Delivered:
		r.Status = infobipStatus{GroupID: 3, GroupName: "DELIVERED", ID: 5, Name: "DELIVERED_TO_HANDSET", Description: "Message delivered to handset"}
	case Undeliverable:
		r.Status = infobipStatus{GroupID: 2, GroupName: "UNDELIVERABLE", ID: 9, Name: "UNDELIVERABLE_NOT_DELIVERED", Description: "Message sent not delivered"}
		r.Error = infobipStatus{GroupID: 1, GroupName: "HANDSET_ERRORS", ID: 1, Name: "EC_UNKNOWN_SUBSCRIBER", Description: "Unknown Subscriber", Permanent: new(true)}
	case Expired:
		r.Status = infobipStatus{GroupID: 4, GroupName: "EXPIRED", ID: 15, Name: "EXPIRED_EXPIRED", Description: "Message expired"}
	case Rejected:
		r.Status = infobipRejected(6, "REJECTED_NETWORK", "Network is forbidden")
	case Pending:
		r.Status = infobipStatus{GroupID: 1, GroupName: "PENDING", ID: 3, Name: "PENDING_WAITING_DELIVERY", Description: "Message sent, waiting for delivery report"}
	}
	return r
}

func (b *infobip) status(m *Message, _ int, state State) (callback, bool) {
	report := newInfobipReport(m, outcome{state, time.Now()}, m.version)
	return callback{url: m.CallbackURL, contentType: jsonType, body: toJSON(report), isReport: true}, true
}

// reports gives each final report once.
func (b *infobip) reports(w http.ResponseWriter, r *http.Request, version int) {
	b.answerPoll(w, r, version, func(m *Message) bool { return m.state().state != Pending && !m.fetched.Swap(true) })
}

func (b *infobip) logs(w http.ResponseWriter, r *http.Request, version int) {
	b.answerPoll(w, r, version, func(*Message) bool { return true })
}

func (b *infobip) answerPoll(w http.ResponseWriter, r *http.Request, version int, shown func(*Message) bool) {
	b.polls.Add(1)
	var found []*Message
	ids := r.URL.Query()["messageId"]
	if ids == nil {
		found = b.history.filter(infobipLimit(r), shown)
	}
	for id := range strings.SplitSeq(strings.Join(ids, ","), ",") {
		if m := b.history.find(id); m != nil && len(found) < infobipLimit(r) && shown(m) {
			found = append(found, m)
		}
	}
	results := make([]infobipReport, len(found))
	for i, m := range found {
		results[i] = newInfobipReport(m, m.state(), version)
	}
	writeJSON(w, http.StatusOK, struct {
		Results []infobipReport `json:"results"`
	}{results})
}

func infobipLimit(r *http.Request) int {
	if limit, err := strconv.Atoi(r.URL.Query().Get("limit")); err == nil && limit > 0 {
		return min(limit, 1000)
	}
	return 50
}

func (b *infobip) inbound(address string, m *Message) []callback {
	keyword, rest, _ := strings.Cut(m.Text, " ")
	result := infobipInbound{
		ID: b.newUUID(), From: m.From, To: m.To, Text: m.Text, CleanText: rest, Keyword: strings.ToUpper(keyword),
		ReceivedAt: m.takenAt.UTC().Format(infobipTime), SMSCount: m.Parts, Price: infobipPrice{"0", "EUR"},
	}
	if address != "" {
		return []callback{{url: address, contentType: jsonType, body: toJSON(infobipInbox{Results: []infobipInbound{result}, Count: 1})}}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.inbox) < maxHistory {
		b.inbox = append(b.inbox, result)
	}
	return nil
}

// fetchInbox gives each inbound message once.
func (b *infobip) fetchInbox(w http.ResponseWriter, r *http.Request, _ int) {
	b.mu.Lock()
	n := min(infobipLimit(r), len(b.inbox))
	page := infobipInbox{Results: append([]infobipInbound{}, b.inbox[:n]...), Count: n, Pending: len(b.inbox) - n}
	b.inbox = b.inbox[n:]
	b.mu.Unlock()
	writeJSON(w, http.StatusOK, page)
}
