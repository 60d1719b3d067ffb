package httpout

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// infobipKind is version 3 of Infobip's SMS API. It takes our own id for a message and, where that is turned on, drops a repeat of it.
type infobipKind struct{ *config.Connection }

// infobipDuplicate is the status REJECTED_DUPLICATE_MESSAGE_ID.
const infobipDuplicate = "23"

type infobipRequest struct {
	Messages [1]infobipMessage `json:"messages"`
}

type infobipMessage struct {
	Sender       string `json:"sender,omitempty"`
	Destinations [1]struct {
		To        string `json:"to"`
		MessageID string `json:"messageId"`
	} `json:"destinations"`
	Content struct {
		Text       *string `json:"text,omitempty"`
		Hex        string  `json:"hex,omitempty"`
		DataCoding byte    `json:"dataCoding,omitempty"`
		ESMClass   byte    `json:"esmClass,omitempty"`
	} `json:"content"`
	Options struct {
		Flash    bool `json:"flash,omitempty"`
		Validity struct {
			Amount   int    `json:"amount"`
			TimeUnit string `json:"timeUnit"`
		} `json:"validityPeriod,omitzero"`
	} `json:"options,omitzero"`
	Webhooks struct {
		Delivery struct {
			URL string `json:"url"`
		} `json:"delivery"`
		ContentType string `json:"contentType"`
	} `json:"webhooks,omitzero"`
}

func (infobipKind) abilities() Abilities { return Abilities{Binary: true, Flash: true} }

func (k infobipKind) submit(m *Message) request {
	out := infobipMessage{Sender: m.From.digits()}
	out.Destinations[0].To = m.To.digits()
	out.Destinations[0].MessageID = m.Reference
	if m.Binary {
		out.Content.Hex = fmt.Sprintf("% x", slices.Concat(m.Header, m.Data))
		out.Content.DataCoding = m.Coding
	} else {
		out.Content.Text = &m.Text
		out.Options.Flash = m.class() == flashClass
	}
	if m.Header != nil {
		out.Content.ESMClass = smpp.ESMUDH
	}
	if validity := m.validity(time.Second, 48*time.Hour); validity > 0 {
		out.Options.Validity.Amount = int(validity.Round(time.Second).Seconds())
		out.Options.Validity.TimeUnit = "SECONDS"
	}
	if k.CallbackURL != "" {
		out.Webhooks.Delivery.URL = string(k.CallbackURL)
		out.Webhooks.ContentType = jsonType
	}
	body, _ := json.Marshal(infobipRequest{Messages: [1]infobipMessage{out}}) // strings and numbers cannot fail
	return request{method: http.MethodPost, target: "/sms/3/messages", header: k.headers(jsonType), body: string(body)}
}

func (k infobipKind) headers(contentType string) http.Header {
	return headers("App "+string(k.Password), contentType)
}

func (infobipKind) judge(m *Message, a *answer) verdict {
	messages := a.all("messages")
	if !a.ok() || messages == nil || !messages[0].has("status") {
		return verdict{
			fault: faultOf(a.status), code: cmp.Or(a.get("errorCode"), a.get("requestError.serviceException.messageId")),
			words: strings.TrimSpace(cmp.Or(a.get("description"), a.get("requestError.serviceException.text")) + " " + a.get("violations.violation")),
		}
	}
	first := messages[0]
	switch code := first.get("status.id"); {
	case !infobipState(first).Failed():
		return taken(cmp.Or(first.get("messageId"), m.Reference))
	case code == infobipDuplicate: // it has the one that was in doubt
		return taken(m.Reference)
	default:
		return verdict{fault: infobipFault(code), code: code, words: cmp.Or(first.get("status.description"), first.get("status.name"))}
	}
}

func infobipFault(status string) fault {
	switch status {
	case "12", "17":
		return badAccount
	case "6", "11", "13", "18", "19", "25":
		return notServed
	case "21":
		return unavailable
	default:
		return badMessage
	}
}

// infobipState goes by the group of a message's status.
func infobipState(message field) timeline.State {
	switch strings.ToUpper(cmp.Or(message.get("status.groupName"), message.get("status.groupId"))) {
	case "UNDELIVERABLE", "2":
		return timeline.Undeliverable
	case "DELIVERED", "3":
		return timeline.Delivered
	case "EXPIRED", "4":
		return timeline.Expired
	case "REJECTED", "5":
		return timeline.Rejected
	default:
		return timeline.Enroute
	}
}

func (infobipKind) read(f field) (told notices) {
	for _, result := range f.all("results") {
		id := result.get("messageId")
		switch {
		case !result.has("status"):
			from := international(result.get("from"))
			to := international(result.get("to"))
			told.messages = append(told.messages, inbound{id: id, from: from, to: to, content: text.New(result.text("text"))})
		case result.get("status.id") != infobipDuplicate: // that is about a repeat, and not about the message
			told.statuses = append(told.statuses, infobipStatus(id, result))
		}
	}
	return told
}

func infobipStatus(id string, result field) status {
	s := status{
		id: id, handset: cmp.Or(result.get("to"), result.get("destination")), state: infobipState(result),
		word: cmp.Or(result.get("status.name"), result.get("status.groupName")), code: result.get("error.id"),
	}
	if s.code != "" && s.code != "0" {
		s.remark = result.get("error.name")
	} else if s.state.Failed() { // a rejection can have the error NO_ERROR
		s.code = result.get("status.id")
	}
	return s
}

// poll asks for the report, which is given only once. If a stop lost that one, the log still has the status.
func (k infobipKind) poll(id string, age time.Duration) []request {
	query := "?messageId=" + url.QueryEscape(id)
	requests := []request{{method: http.MethodGet, target: "/sms/3/reports" + query, header: k.headers("")}}
	if age >= infobipLogsAfter {
		requests = append(requests, request{method: http.MethodGet, target: "/sms/3/logs" + query, header: k.headers("")})
	}
	return requests
}

// infobipLogsAfter spares the logs, which have a lower rate limit, while most reports are yet to come.
const infobipLogsAfter = time.Minute

func (k infobipKind) readPoll(_ string, answer field) []status { return k.read(answer).statuses }
