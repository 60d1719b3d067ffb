package twilioin

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp/text"
)

func (e *Edge) fetch(w http.ResponseWriter, r *http.Request, a *config.Account) *twilio.Error {
	return e.answerWithMessage(w, r, a, http.MethodGet, "")
}

func (e *Edge) update(w http.ResponseWriter, r *http.Request, a *config.Account) *twilio.Error {
	switch form, failure := readForm(w, r); {
	case failure != nil:
		return failure
	case form.Has("Body"):
		return twilio.Errorf(twilio.InvalidParameter, "This gateway cannot redact one message. Its operator can set drop_text for the account.")
	case form.Get("Status") != string(twilio.Canceled):
		return twilio.Errorf(twilio.InvalidParameter, "Status must be 'canceled'.")
	}
	return e.answerWithMessage(w, r, a, http.MethodPost, "/cancel")
}

// answerWithMessage asks the JSON API about the message of the path.
func (e *Edge) answerWithMessage(w http.ResponseWriter, r *http.Request, a *config.Account, method, action string) *twilio.Error {
	id, _, ours := timeline.ParseID(r.PathValue("sid"))
	missing := twilio.Errorf(twilio.NotFound, "The requested resource %s was not found", r.URL.Path)
	if !ours {
		return missing
	}
	switch m, failure := ask[index.Message](e, r, method, "/v1/messages/"+id.String()+action); {
	case failure != nil && failure.Code == twilio.NotFound:
		return missing
	case failure != nil:
		return failure
	default:
		writeJSON(w, http.StatusOK, e.describe(a, &m))
		return nil
	}
}

func (e *Edge) describe(a *config.Account, m *index.Message) twilio.Message {
	return describe(a.Twilio.SID, e.Engine.Settings().Currency, m)
}

// describe returns one of an account's messages as Twilio would show it.
func describe(accountSID, currency string, m *index.Message) twilio.Message {
	id, _, _ := timeline.ParseID(m.ID)
	d := twilio.NewMessage(accountSID, id.SID())
	d.To = twilio.Address(m.To)
	d.Body = m.Text
	d.NumSegments = strconv.Itoa(max(len(m.Parts), 1))
	if m.Text != "" {
		d.NumSegments = segments(m.Text)
	}
	if m.From != "" {
		d.From = new(twilio.Address(m.From))
	}
	if service := serviceOf(m.Reference); service != "" {
		d.ServiceSID = &service
	}
	if currency != "" {
		d.PriceUnit = &currency
	}
	if m.Price != "" {
		d.Price = new(debit(m.Price))
	}
	d.DateCreated = twilio.Date(m.AcceptedAt)
	d.DateUpdated = twilio.Date(m.AcceptedAt)
	if m.Direction == timeline.Inbound.String() {
		d.Direction, d.Status, d.DateSent = twilio.Inbound, twilio.Received, d.DateCreated
		return d
	}
	if i := slices.IndexFunc(m.Timeline, func(e index.Event) bool { return e.Event == timeline.KindSent.String() }); i >= 0 {
		d.DateSent = twilio.Date(m.Timeline[i].At)
		d.DateUpdated = d.DateSent
	}
	if !m.FinalAt.IsZero() {
		d.DateUpdated = twilio.Date(m.FinalAt)
	}
	state, _ := timeline.ParseState(m.State)
	d.Direction = twilio.OutboundAPI
	d.SetStatus(outcome{state: state, refusal: refusal.Code(m.Code), carrierError: m.Error, sent: d.DateSent != nil}.status())
	return d
}

// debit writes a price as Twilio does, which is as a change of the balance.
func debit(price string) string {
	if strings.Trim(price, "0.") == "" {
		return price
	}
	return "-" + price
}

// serviceOf returns the messaging service that a message was sent through, which is kept as its reference, or "".
func serviceOf(reference string) string {
	if twilio.IsSID("MG", reference) {
		return reference
	}
	return ""
}

func segments(words string) string {
	parts, err := text.New(words).Split(text.UDH8)
	if err != nil {
		return strconv.Itoa(text.MaxParts)
	}
	return strconv.Itoa(len(parts))
}

// An outcome is what decides an outbound message's status.
type outcome struct {
	state        timeline.State
	refusal      refusal.Code
	carrierError string
	sent         bool // a carrier has taken it
}

func (o outcome) status() (twilio.Status, twilio.Code) {
	status, code := twilio.StatusOf(o.state)
	if status == twilio.Undelivered && !o.sent {
		status = twilio.Failed
	}
	if code == 0 {
		return status, 0
	}
	if refused := codeOf(o.refusal); refused != 0 {
		return status, refused
	}
	// Where Twilio is the carrier, its code is passed on, unless that is about the gateway's own account there.
	if n, err := strconv.Atoi(o.carrierError); err == nil && twilio.Code(n).IsAboutHandset() {
		return status, twilio.Code(n)
	}
	return status, code
}
