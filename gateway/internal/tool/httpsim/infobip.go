package httpsim

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// infobip plays Infobip's SMS API, in versions 3 and 2. It refuses a recipient inside a 200.
type infobip struct {
	*Supplier
	mu    sync.Mutex
	inbox []infobipInbound // what has no address to go to
}

// An infobipStatus is a status, or with Permanent an error.
type infobipStatus struct {
	GroupID     int    `json:"groupId"`
	GroupName   string `json:"groupName"`
	ID          int    `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Permanent   *bool  `json:"permanent,omitempty"`
}

func infobipRejected(id int, name, description string) infobipStatus {
	return infobipStatus{GroupID: 5, GroupName: "REJECTED", ID: id, Name: name, Description: description}
}

// An infobipAnswer is the answer for one recipient.
type infobipAnswer struct {
	ID          string          `json:"messageId"`
	Status      infobipStatus   `json:"status"`
	Destination string          `json:"destination,omitempty"`
	Details     *infobipDetails `json:"details,omitempty"`
	To          string          `json:"to,omitempty"`       // version 2
	SMSCount    int             `json:"smsCount,omitempty"` // version 2
}

type infobipDetails struct {
	MessageCount int `json:"messageCount"`
}

func (b *infobip) route(mux *http.ServeMux) {
	handle := func(pattern string, version int, serve func(http.ResponseWriter, *http.Request, int)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			key, isKey := strings.CutPrefix(r.Header.Get("Authorization"), "App ")
			if !isKey || !b.admitsKey(key) {
				b.invalid.Add(1)
				failInfobip(w, version, http.StatusUnauthorized, "Invalid login details")
				return
			}
			serve(w, r, version)
		})
	}
	handle("POST /sms/3/messages", 3, b.send)
	handle("GET /sms/3/reports", 3, b.reports)
	handle("GET /sms/3/logs", 3, b.logs)
	handle("POST /sms/2/text/advanced", 2, b.send)
	handle("GET /sms/1/reports", 2, b.reports)
	handle("GET /sms/1/logs", 2, b.logs)
	handle("GET /sms/1/inbox/reports", 2, b.fetchInbox)
}

// failInfobip answers with an HTTP error, in the form of a version.
func failInfobip(w http.ResponseWriter, version, status int, description string) {
	if version == 3 {
		writeJSON(w, status, struct {
			Code        string `json:"errorCode"`
			Description string `json:"description"`
			Action      string `json:"action"`
		}{"E" + strconv.Itoa(status), description, "Check the request and try again."})
		return
	}
	var body struct {
		RequestError struct {
			Exception struct {
				ID   string `json:"messageId"`
				Text string `json:"text"`
			} `json:"serviceException"`
		} `json:"requestError"`
	}
	body.RequestError.Exception.ID = strings.ToUpper(strings.ReplaceAll(http.StatusText(status), " ", "_"))
	body.RequestError.Exception.Text = description
	writeJSON(w, status, body)
}

func (b *infobip) send(w http.ResponseWriter, r *http.Request, version int) {
	request, err := readInfobip(r, version)
	var messages []*Message
	if err == nil {
		messages, err = request.messages()
	}
	if err != nil {
		b.invalid.Add(1)
		failInfobip(w, version, http.StatusBadRequest, "Bad request: "+err.Error())
		return
	}
	bulkID := b.newID()
	answers := make([]infobipAnswer, len(messages))
	for i, m := range messages {
		m.bulkID, m.version = bulkID, version
		m.IDs[0] = cmp.Or(m.IDs[0], b.newUUID())
		status, httpStatus := b.sendOne(w, m)
		if httpStatus != http.StatusOK {
			failInfobip(w, version, httpStatus, http.StatusText(httpStatus))
			return
		}
		answers[i] = infobipAnswer{ID: m.IDs[0], Status: status, Destination: m.To}
		if version == 2 {
			answers[i].Destination, answers[i].To, answers[i].SMSCount = "", m.To, m.Parts
		} else if request.Options.IncludeCount {
			answers[i].Details = &infobipDetails{m.Parts}
		}
	}
	writeJSON(w, http.StatusOK, struct {
		BulkID   string          `json:"bulkId"`
		Messages []infobipAnswer `json:"messages"`
	}{bulkID, answers})
}

// sendOne returns a recipient's status, or the HTTP status of a failure of the whole request.
func (b *infobip) sendOne(w http.ResponseWriter, m *Message) (infobipStatus, int) {
	badNumber := infobipRejected(52, "REJECTED_DESTINATION", "Invalid destination address")
	switch {
	case !isNumber(m.To, 7):
		b.invalid.Add(1)
		return badNumber, http.StatusOK
	case m.Parts > 25:
		return infobipRejected(25, "REJECTED_MESSAGE_TOO_LONG", "Message too long"), http.StatusOK
	case b.options.Idempotent && b.history.find(m.IDs[0]) != nil:
		return infobipRejected(23, "REJECTED_DUPLICATE_MESSAGE_ID", "Duplicate message ID"), http.StatusOK
	}
	switch b.submit(w, m).Refusal {
	case BadNumber:
		return badNumber, http.StatusOK
	case OptedOut:
		return infobipRejected(14, "REJECTED_DESTINATION_BLOCKLISTED", "Destination is blocklisted"), http.StatusOK
	case BadSender:
		return infobipRejected(11, "REJECTED_SOURCE", "Invalid source address"), http.StatusOK
	case NoFunds:
		return infobipRejected(12, "REJECTED_NOT_ENOUGH_CREDITS", "Not enough credits"), http.StatusOK
	case Throttled:
		return infobipStatus{}, http.StatusTooManyRequests
	case Unavailable:
		return infobipStatus{}, http.StatusServiceUnavailable
	case InternalError:
		return infobipStatus{}, http.StatusInternalServerError
	}
	return infobipStatus{GroupID: 1, GroupName: "PENDING", ID: 26, Name: "PENDING_ACCEPTED", Description: "Message sent to next instance"}, http.StatusOK
}
