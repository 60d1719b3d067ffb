package twilio

import (
	"net/url"
	"time"
)

// The directions of a message.
const (
	OutboundAPI   = "outbound-api"
	OutboundReply = "outbound-reply"
	Inbound       = "inbound"
)

// Message is the JSON of a message. Typed SDKs depend on which fields are strings, and on null for what is not known.
type Message struct {
	SID          string       `json:"sid"`
	AccountSID   string       `json:"account_sid"`
	ServiceSID   *string      `json:"messaging_service_sid"`
	APIVersion   string       `json:"api_version"`
	Direction    string       `json:"direction"`
	From         *string      `json:"from"`
	To           string       `json:"to"`
	Body         string       `json:"body"`
	Status       Status       `json:"status"`
	NumSegments  string       `json:"num_segments"`
	NumMedia     string       `json:"num_media"`
	Price        *string      `json:"price"` // negative, such as "-0.00750"
	PriceUnit    *string      `json:"price_unit"`
	ErrorCode    *Code        `json:"error_code"`
	ErrorMessage *string      `json:"error_message"`
	DateCreated  *string      `json:"date_created"`
	DateUpdated  *string      `json:"date_updated"`
	DateSent     *string      `json:"date_sent"`
	URI          string       `json:"uri"`
	Subresources Subresources `json:"subresource_uris"`
}

// Subresources are the paths of what belongs to a message.
type Subresources struct {
	Media    string `json:"media"`
	Feedback string `json:"feedback"`
}

// NewMessage returns a message with the fields that follow from its sid.
func NewMessage(accountSID, sid string) Message {
	path := accountPath(accountSID) + "/Messages/" + sid
	return Message{
		SID: sid, AccountSID: accountSID, APIVersion: Version, NumMedia: "0", URI: path + ".json",
		Subresources: Subresources{Media: path + "/Media.json", Feedback: path + "/Feedback.json"},
	}
}

// SetStatus sets the status and, if the code is not zero, the error.
func (m *Message) SetStatus(status Status, code Code) {
	m.Status = status
	if code != 0 {
		m.ErrorCode = &code
		m.ErrorMessage = new(code.Text())
	}
}

// Date writes a time as a message has it. The zero time is null.
func Date(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(time.RFC1123Z))
}

// Page is one page of a list. It must have no other key: some SDKs take the one key that they do not know for the list.
type Page struct {
	Messages []Message `json:"messages"`
	Page     int       `json:"page"`
	PageSize int       `json:"page_size"`
	Start    int       `json:"start"`
	End      int       `json:"end"`
	URI      string    `json:"uri"`
	First    string    `json:"first_page_uri"`
	Previous *string   `json:"previous_page_uri"`
	Next     *string   `json:"next_page_uri"`
}

// Callback is what every callback says of its message.
type Callback struct {
	AccountSID, SID string
	ServiceSID      string // if it has one
	From, To        string
}

// StatusForm returns the fields of a status callback.
func (c Callback) StatusForm(status Status, code Code) url.Values {
	form := c.form(status)
	form.Set("MessageStatus", string(status))
	if code != 0 {
		form.Set("ErrorCode", code.String())
	}
	return form
}

// InboundForm returns the fields of the webhook for a handset's message.
func (c Callback) InboundForm(body, segments string) url.Values {
	form := c.form(Received)
	form.Set("SmsMessageSid", c.SID)
	form.Set("Body", body)
	form.Set("NumSegments", segments)
	form.Set("NumMedia", "0")
	return form
}

func (c Callback) form(status Status) url.Values {
	form := url.Values{
		"AccountSid": {c.AccountSID}, "MessageSid": {c.SID}, "SmsSid": {c.SID}, "SmsStatus": {string(status)},
		"From": {c.From}, "To": {c.To}, "ApiVersion": {Version},
	}
	if c.ServiceSID != "" {
		form.Set("MessagingServiceSid", c.ServiceSID)
	}
	return form
}
